/*
 * journal_table.c
 *		Reads and writes the rows of any of the journals.
 *
 * We use them as PostgreSQL uses its catalogs, without the executor, so no
 * role needs any privilege on them.  They are materialized views, whose rows
 * are written to the WAL but never published.  Until ALTER EXTENSION UPDATE
 * has run they are plain tables with the same columns, and this code works on
 * either.
 *
 * A reader holds no lock once it has its rows.  VACUUM FULL or REFRESH may
 * then move them, so a row is looked up again before it is deleted.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "warehouse/journal_table.h"

Oid
find_journal_relation(const char *name)
{
	return get_relname_relid(name, get_namespace_oid("hivefdw", true));
}

Relation
open_journal(const char *name, LOCKMODE mode)
{
	Oid relid;

	while (OidIsValid(relid = find_journal_relation(name)))
	{
		Relation rel = try_table_open(relid, mode);

		if (rel != NULL)
			return rel;
	}
	return NULL;
}

List *
read_journal_rows(const char *table, const char *index, ScanKey keys,
				  int nkeys, int limit, RowReader reader)
{
	Relation rel = open_journal(table, AccessShareLock);
	Oid indexid = nkeys > 0 ? find_journal_relation(index) : InvalidOid;
	List *rows = NIL;
	SysScanDesc scan;
	HeapTuple tuple;

	if (rel == NULL)
		return NIL;
	scan = systable_beginscan(rel, indexid, OidIsValid(indexid), SnapshotSelf,
							  nkeys, keys);
	while (list_length(rows) < limit &&
		   (tuple = systable_getnext(scan)) != NULL)
		rows = lappend(rows, reader(tuple, RelationGetDescr(rel)));
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
	return rows;
}

char *
journal_text(HeapTuple tuple, TupleDesc tupdesc, int column)
{
	bool isnull;
	Datum value = heap_getattr(tuple, column, tupdesc, &isnull);

	return isnull ? "" : TextDatumGetCString(value);
}

void
insert_journal_row(const char *table, Datum *values, int nvalues)
{
	Relation rel = open_journal(table, RowExclusiveLock);
	bool *nulls = palloc0(nvalues * sizeof(bool));

	if (rel == NULL && !OidIsValid(get_extension_oid("hivefdw", true)))
		return;
	if (rel == NULL || RelationGetNumberOfAttributes(rel) != nvalues)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_TABLE),
				 errmsg("table \"hivefdw.%s\" is missing or has been altered",
						table)));

	CatalogTupleInsert(rel,
					   heap_form_tuple(RelationGetDescr(rel), values, nulls));
	table_close(rel, NoLock);
	CommandCounterIncrement();
}

bool
delete_journal_row(Relation rel, ItemPointer tid)
{
	TM_FailureData failure;

	return table_tuple_delete(rel, tid, GetCurrentCommandId(true),
							  InvalidSnapshot, InvalidSnapshot, false,
							  &failure, false) == TM_Ok;
}
