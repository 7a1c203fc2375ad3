/*
 * journal.c
 *		The journals of what committed, and of what is in the trash.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tupconvert.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "warehouse/journal.h"
#include "warehouse/journal_table.h"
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

PG_FUNCTION_INFO_V1(hivefdw_journal_rows);

bool
journal_exists(void)
{
	return OidIsValid(find_journal_relation(COMMIT_TABLE));
}

bool
journal_is_commit_table(Oid relid)
{
	return relid == find_journal_relation(COMMIT_TABLE);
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

static void *
read_commit(HeapTuple tuple, TupleDesc tupdesc)
{
	CommitRow *row = palloc(sizeof(CommitRow));

	row->tid = tuple->t_self;
	row->location = journal_text(tuple, tupdesc, COMMIT_LOCATION_COLUMN);
	row->staging = journal_text(tuple, tupdesc, COMMIT_STAGING_COLUMN);
	row->server = journal_text(tuple, tupdesc, COMMIT_SERVER_COLUMN);
	return row;
}

List *
journal_commits(const char *location)
{
	ScanKeyData key;
	List *rows = read_journal_rows(COMMIT_TABLE, COMMIT_HASH_INDEX,
								   hash_key(&key, location), location != NULL,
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

	insert_journal_row(COMMIT_TABLE, values, lengthof(values));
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
			(void) delete_journal_row(rel, &current->tid);
	}
	table_close(rel, NoLock);
}

static void *
read_trash(HeapTuple tuple, TupleDesc tupdesc)
{
	TrashRow *row = palloc(sizeof(TrashRow));

	row->tid = tuple->t_self;
	row->note = note_parse(journal_text(tuple, tupdesc, TRASH_NOTE_COLUMN));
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
	List *rows = read_journal_rows(TRASH_TABLE, TRASH_HASH_INDEX,
								   hash_key(&key, table_id), table_id != NULL,
								   PG_INT32_MAX, read_trash);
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
	return read_journal_rows(TRASH_TABLE, TRASH_DUE_INDEX, &key, 1, limit,
							 read_trash);
}

static void
insert_trash(const TrashNote *note, TimestampTz due)
{
	Datum values[] = {Int64GetDatum(name_hash(note->table_id)),
					  TimestampTzGetDatum(due),
					  CStringGetTextDatum(note_format(note)->data)};

	insert_journal_row(TRASH_TABLE, values, lengthof(values));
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
			deleted |= delete_journal_row(rel, &current->tid);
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
 * The query of the materialized views: the rows that the journal has now.  A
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

	if (strcmp(name, COMMIT_TABLE) == 0 || strcmp(name, TRASH_TABLE) == 0 ||
		strcmp(name, HISTORY_TABLE) == 0)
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
