/*
 * journal.c
 *		The extension's two journals: what committed, and what is in the trash.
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
#include "access/tupconvert.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/namespace.h"
#include "commands/extension.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "warehouse/journal.h"
#include "warehouse/lock.h"

#define COMMIT_TABLE "commit_journal"
#define COMMIT_HASH_INDEX "commit_journal_hash"
#define TRASH_TABLE "trash_journal"
#define TRASH_HASH_INDEX "trash_journal_hash"
#define TRASH_DUE_INDEX "trash_journal_due"

#define HASH_COLUMN 1 /* of both tables */

#define COMMIT_LOCATION_COLUMN 2
#define COMMIT_STAGING_COLUMN 3
#define COMMIT_SERVER_COLUMN 4

#define TRASH_DUE_COLUMN 2
#define TRASH_NOTE_COLUMN 3

typedef void *(*RowReader)(HeapTuple tuple, TupleDesc tupdesc);

PG_FUNCTION_INFO_V1(hivefdw_journal_rows);

static Oid
find_relation(const char *name)
{
	return get_relname_relid(name, get_namespace_oid("hivefdw", true));
}

/*
 * Returns NULL if there is no such journal.  ALTER EXTENSION UPDATE may
 * replace it while we wait for the lock.  We must then find the new one, since
 * taking a journal for empty would discard committed work.
 */
static Relation
open_journal(const char *name, LOCKMODE mode)
{
	Oid relid;

	while (OidIsValid(relid = find_relation(name)))
	{
		Relation rel = try_table_open(relid, mode);

		if (rel != NULL)
			return rel;
	}
	return NULL;
}

bool
journal_exists(void)
{
	return OidIsValid(find_relation(COMMIT_TABLE));
}

bool
journal_is_commit_table(Oid relid)
{
	return relid == find_relation(COMMIT_TABLE);
}

/*
 * Returns what "reader" makes of each row, or of those that match "key" if it
 * is not NULL.  The index may be missing, since DROP EXTENSION drops it first.
 */
static List *
read_rows(const char *table, const char *index, ScanKey key, int limit,
		  RowReader reader)
{
	Relation rel = open_journal(table, AccessShareLock);
	Oid indexid = key != NULL ? find_relation(index) : InvalidOid;
	List *rows = NIL;
	SysScanDesc scan;
	HeapTuple tuple;

	if (rel == NULL)
		return NIL;
	scan = systable_beginscan(rel, indexid, OidIsValid(indexid), SnapshotSelf,
							  key != NULL ? 1 : 0, key);
	while (list_length(rows) < limit &&
		   (tuple = systable_getnext(scan)) != NULL)
		rows = lappend(rows, reader(tuple, RelationGetDescr(rel)));
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
	return rows;
}

static ScanKey
hash_key(ScanKey key, const char *name)
{
	if (name == NULL)
		return NULL;
	ScanKeyInit(key, HASH_COLUMN, BTEqualStrategyNumber, F_INT8EQ,
				Int64GetDatum(name_hash(name)));
	return key;
}

static char *
text_column(HeapTuple tuple, TupleDesc tupdesc, int column)
{
	bool isnull;
	Datum value = heap_getattr(tuple, column, tupdesc, &isnull);

	return isnull ? "" : TextDatumGetCString(value);
}

static void
insert_row(const char *table, Datum *values, int nvalues)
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

/* Returns false if another transaction has deleted the row, or is doing so. */
static bool
delete_row(Relation rel, ItemPointer tid)
{
	TM_FailureData failure;

	return table_tuple_delete(rel, tid, GetCurrentCommandId(true),
							  InvalidSnapshot, InvalidSnapshot, false,
							  &failure, false) == TM_Ok;
}

static void *
read_commit(HeapTuple tuple, TupleDesc tupdesc)
{
	CommitRow *row = palloc(sizeof(CommitRow));

	row->tid = tuple->t_self;
	row->location = text_column(tuple, tupdesc, COMMIT_LOCATION_COLUMN);
	row->staging = text_column(tuple, tupdesc, COMMIT_STAGING_COLUMN);
	row->server = text_column(tuple, tupdesc, COMMIT_SERVER_COLUMN);
	return row;
}

List *
journal_commits(const char *location)
{
	ScanKeyData key;
	List *rows =
		read_rows(COMMIT_TABLE, COMMIT_HASH_INDEX, hash_key(&key, location),
				  PG_INT32_MAX, read_commit);
	ListCell *cell;

	foreach(cell, rows)
	{
		if (location != NULL &&
			strcmp(((CommitRow *) lfirst(cell))->location, location) != 0)
			rows = foreach_delete_current(rows, cell);
	}
	return rows;
}

void
journal_add_commit(const char *location, const char *staging,
				   const char *server)
{
	Datum values[] = {
		Int64GetDatum(name_hash(location)), CStringGetTextDatum(location),
		CStringGetTextDatum(staging), CStringGetTextDatum(server)};

	insert_row(COMMIT_TABLE, values, lengthof(values));
}

void
journal_remove_commit(CommitRow *row)
{
	Relation rel = open_journal(COMMIT_TABLE, RowExclusiveLock);
	ListCell *cell;

	if (rel == NULL)
		return;
	foreach(cell, journal_commits(row->location))
	{
		CommitRow *current = lfirst(cell);

		if (strcmp(current->staging, row->staging) == 0)
			(void) delete_row(rel, &current->tid);
	}
	table_close(rel, NoLock);
}

static void *
read_trash(HeapTuple tuple, TupleDesc tupdesc)
{
	TrashRow *row = palloc(sizeof(TrashRow));

	row->tid = tuple->t_self;
	row->note = note_parse(text_column(tuple, tupdesc, TRASH_NOTE_COLUMN));
	if (row->note == NULL)
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
						errmsg("table \"hivefdw.%s\" has a damaged row",
							   TRASH_TABLE)));
	return row;
}

List *
journal_trash(const char *table_id)
{
	ScanKeyData key;
	List *rows = read_rows(TRASH_TABLE, TRASH_HASH_INDEX,
						   hash_key(&key, table_id), PG_INT32_MAX, read_trash);
	ListCell *cell;

	foreach(cell, rows)
	{
		if (table_id != NULL &&
			strcmp(((TrashRow *) lfirst(cell))->note->table_id, table_id) != 0)
			rows = foreach_delete_current(rows, cell);
	}
	return rows;
}

List *
journal_due_trash(int limit)
{
	ScanKeyData key;

	ScanKeyInit(&key, TRASH_DUE_COLUMN, BTLessEqualStrategyNumber,
				F_TIMESTAMPTZ_LE, TimestampTzGetDatum(GetCurrentTimestamp()));
	return read_rows(TRASH_TABLE, TRASH_DUE_INDEX, &key, limit, read_trash);
}

static void
insert_trash(const TrashNote *note, TimestampTz due)
{
	Datum values[] = {Int64GetDatum(name_hash(note->table_id)),
					  TimestampTzGetDatum(due),
					  CStringGetTextDatum(note_format(note)->data)};

	insert_row(TRASH_TABLE, values, lengthof(values));
}

void
journal_add_trash(const TrashNote *note)
{
	insert_trash(note, note->expires);
}

static bool
delete_trash(const TrashRow *row)
{
	Relation rel = open_journal(TRASH_TABLE, RowExclusiveLock);
	bool deleted = false;
	ListCell *cell;

	if (rel == NULL)
		return false;
	foreach(cell, journal_trash(row->note->table_id))
	{
		TrashRow *current = lfirst(cell);

		if (current->note->dropped == row->note->dropped)
			deleted |= delete_row(rel, &current->tid);
	}
	table_close(rel, NoLock);
	return deleted;
}

void
journal_postpone_trash(TrashRow *row, TimestampTz due)
{
	if (delete_trash(row))
		insert_trash(row->note, due);
}

void
journal_remove_trash(TrashRow *row)
{
	(void) delete_trash(row);
}

/*
 * The query of both materialized views: the rows that the journal has now.  A
 * SELECT would not do, because under REPEATABLE READ a REFRESH would then lose
 * the rows that committed after its snapshot was taken.
 */
Datum
hivefdw_journal_rows(PG_FUNCTION_ARGS)
{
	const char *name = NameStr(*PG_GETARG_NAME(0));
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Relation rel = NULL;
	SysScanDesc scan;
	HeapTuple tuple;

	if (strcmp(name, COMMIT_TABLE) == 0 || strcmp(name, TRASH_TABLE) == 0)
		rel = open_journal(name, AccessShareLock);
	if (rel == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("journal \"%s\" does not exist", name));
	if (pg_class_aclcheck(RelationGetRelid(rel), GetUserId(), ACL_SELECT) !=
		ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_MATVIEW, name);

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	if (convert_tuples_by_position(
			RelationGetDescr(rel), result->setDesc,
			"the column list does not match the journal") != NULL)
		elog(ERROR, "journal \"%s\" has been altered", name);

	scan = systable_beginscan(rel, InvalidOid, false, SnapshotSelf, 0, NULL);
	while ((tuple = systable_getnext(scan)) != NULL)
		tuplestore_puttuple(result->setResult, tuple);
	systable_endscan(scan);
	table_close(rel, NoLock);
	return (Datum) 0;
}
