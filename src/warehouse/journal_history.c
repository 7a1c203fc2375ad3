/*
 * journal_history.c
 *		The journal of the commits in each managed table's history.
 *
 * A row has its transaction's id as a column.  Its xmin would not do, because
 * REFRESH MATERIALIZED VIEW and undrop() write the rows anew.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "storage/procarray.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/xid8.h"

#include "warehouse/journal.h"
#include "warehouse/journal_table.h"
#include "warehouse/lock.h"

#define NUMBER_INDEX "history_journal_number"
#define DUE_INDEX "history_journal_due"

/* These count from 0, so an attribute's number is one more. */
typedef enum HistoryColumn
{
	HISTORY_HASH,
	HISTORY_NUMBER,
	HISTORY_QUEUE,
	HISTORY_EXPIRES, /* infinity once the commit is purged */
	HISTORY_COMMITTED,
	HISTORY_XID,
	HISTORY_FILES_ADDED,
	HISTORY_BYTES_ADDED,
	HISTORY_FILES_REMOVED,
	HISTORY_BYTES_REMOVED,
	HISTORY_ROLE,
	HISTORY_CLOSES,
	HISTORY_OPERATION,
	HISTORY_TABLE_ID,
	HISTORY_LOCATION,
	HISTORY_SERVER,
	HISTORY_TOKEN,
	HISTORY_RECORD,
	HISTORY_COLUMNS
} HistoryColumn;

bool
journal_has_history(void)
{
	return OidIsValid(find_journal_relation(NUMBER_INDEX));
}

const char *
history_queue(const char *location, const char *server)
{
	return store_needs_server(location) ? server : "";
}

bool
history_row_is_ancient(const HistoryRow *row)
{
	return U64FromFullTransactionId(row->xid) + PG_INT32_MAX <
		   U64FromFullTransactionId(ReadNextFullTransactionId());
}

TransactionId
history_horizon(void)
{
	Relation rel = open_journal(HISTORY_TABLE, AccessShareLock);
	TransactionId horizon = GetOldestNonRemovableTransactionId(rel);

	if (rel != NULL)
		table_close(rel, AccessShareLock);
	return horizon;
}

static Datum
table_hash(const char *table_id, const char *location)
{
	return Int64GetDatum(name_hash(table_id) ^ name_hash(location));
}

static void *
read_history(HeapTuple tuple, TupleDesc tupdesc)
{
	HistoryRow *row = palloc(sizeof(HistoryRow));
	Datum values[HISTORY_COLUMNS];
	bool nulls[HISTORY_COLUMNS];

	if (tupdesc->natts != HISTORY_COLUMNS)
		elog(ERROR, "journal \"%s\" has been altered", HISTORY_TABLE);
	heap_deform_tuple(tuple, tupdesc, values, nulls);
	row->tid = tuple->t_self;
	row->number = DatumGetInt64(values[HISTORY_NUMBER]);
	row->expires = DatumGetTimestampTz(values[HISTORY_EXPIRES]);
	row->is_purged = TIMESTAMP_IS_NOEND(row->expires);
	row->committed = DatumGetTimestampTz(values[HISTORY_COMMITTED]);
	row->xid = DatumGetFullTransactionId(values[HISTORY_XID]);
	row->files_added = DatumGetInt64(values[HISTORY_FILES_ADDED]);
	row->bytes_added = DatumGetInt64(values[HISTORY_BYTES_ADDED]);
	row->files_removed = DatumGetInt64(values[HISTORY_FILES_REMOVED]);
	row->bytes_removed = DatumGetInt64(values[HISTORY_BYTES_REMOVED]);
	row->role = DatumGetObjectId(values[HISTORY_ROLE]);
	row->closes_history = DatumGetBool(values[HISTORY_CLOSES]);
	row->operation = TextDatumGetCString(values[HISTORY_OPERATION]);
	row->table_id = TextDatumGetCString(values[HISTORY_TABLE_ID]);
	row->location = TextDatumGetCString(values[HISTORY_LOCATION]);
	row->server = TextDatumGetCString(values[HISTORY_SERVER]);
	row->token = TextDatumGetCString(values[HISTORY_TOKEN]);
	row->record = TextDatumGetCString(values[HISTORY_RECORD]);
	if (row->record[0] == '\0')
		row->record = NULL;
	return row;
}

void
journal_add_history(const HistoryRow *row)
{
	Datum values[HISTORY_COLUMNS] = {
		[HISTORY_HASH] = table_hash(row->table_id, row->location),
		[HISTORY_NUMBER] = Int64GetDatum(row->number),
		[HISTORY_QUEUE] = Int64GetDatum(
			name_hash(history_queue(row->location, row->server))),
		[HISTORY_EXPIRES] =
			TimestampTzGetDatum(row->is_purged ? DT_NOEND : row->expires),
		[HISTORY_COMMITTED] = TimestampTzGetDatum(row->committed),
		[HISTORY_XID] = FullTransactionIdGetDatum(row->xid),
		[HISTORY_FILES_ADDED] = Int64GetDatum(row->files_added),
		[HISTORY_BYTES_ADDED] = Int64GetDatum(row->bytes_added),
		[HISTORY_FILES_REMOVED] = Int64GetDatum(row->files_removed),
		[HISTORY_BYTES_REMOVED] = Int64GetDatum(row->bytes_removed),
		[HISTORY_ROLE] = ObjectIdGetDatum(row->role),
		[HISTORY_CLOSES] = BoolGetDatum(row->closes_history),
		[HISTORY_OPERATION] = CStringGetTextDatum(row->operation),
		[HISTORY_TABLE_ID] = CStringGetTextDatum(row->table_id),
		[HISTORY_LOCATION] = CStringGetTextDatum(row->location),
		[HISTORY_SERVER] = CStringGetTextDatum(row->server),
		[HISTORY_TOKEN] = CStringGetTextDatum(row->token),
		[HISTORY_RECORD] =
			CStringGetTextDatum(row->record != NULL ? row->record : "")};

	insert_journal_row(HISTORY_TABLE, values, HISTORY_COLUMNS);
}

static bool
is_of_table(const HistoryRow *row, const char *table_id, const char *location)
{
	return strcmp(row->table_id, table_id) == 0 &&
		   strcmp(row->location, location) == 0;
}

static int
compare_numbers(const ListCell *a, const ListCell *b)
{
	int64 left = ((const HistoryRow *) lfirst(a))->number;
	int64 right = ((const HistoryRow *) lfirst(b))->number;

	return (left > right) - (left < right);
}

static List *
read_backwards(Relation rel, Relation index, const char *table_id,
			   const char *location, HistoryTest test, void *arg,
			   HistoryRow **found)
{
	List *rows = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, HISTORY_HASH + 1, BTEqualStrategyNumber, F_INT8EQ,
				table_hash(table_id, location));
	scan = systable_beginscan_ordered(rel, index, SnapshotSelf, 1, &key);
	while (*found == NULL && (tuple = systable_getnext_ordered(
								  scan, BackwardScanDirection)) != NULL)
	{
		HistoryRow *row = read_history(tuple, RelationGetDescr(rel));

		if (!is_of_table(row, table_id, location))
			continue;
		if (test != NULL && test(row, arg))
			*found = row;
		else
			rows = lappend(rows, row);
	}
	systable_endscan_ordered(scan);
	return rows;
}

List *
journal_history(const char *table_id, const char *location, HistoryTest test,
				void *arg, HistoryRow **found)
{
	Relation rel = open_journal(HISTORY_TABLE, AccessShareLock);
	Oid indexid = find_journal_relation(NUMBER_INDEX);
	List *rows = NIL;

	*found = NULL;
	if (rel != NULL && OidIsValid(indexid))
	{
		Relation index = index_open(indexid, AccessShareLock);

		/*
		 * A purge replaces a row.  If it commits during our scan, we can miss
		 * both versions, and then run to the end.  A second scan has the new
		 * one.
		 */
		rows =
			read_backwards(rel, index, table_id, location, test, arg, found);
		if (*found == NULL && test != NULL)
			rows = read_backwards(rel, index, table_id, location, test, arg,
								  found);
		index_close(index, AccessShareLock);
	}
	if (rel != NULL)
		table_close(rel, AccessShareLock);
	list_sort(rows, compare_numbers);
	return rows;
}

static List *
read_through(const char *table_id, const char *location, int64 number)
{
	ScanKeyData keys[2];
	List *rows;
	ListCell *cell;

	ScanKeyInit(&keys[0], HISTORY_HASH + 1, BTEqualStrategyNumber, F_INT8EQ,
				table_hash(table_id, location));
	ScanKeyInit(&keys[1], HISTORY_NUMBER + 1, BTLessEqualStrategyNumber,
				F_INT8LE, Int64GetDatum(number));
	rows = read_journal_rows(HISTORY_TABLE, NUMBER_INDEX, keys, 2,
							 PG_INT32_MAX, read_history);
	foreach(cell, rows)
	{
		if (!is_of_table(lfirst(cell), table_id, location))
			rows = foreach_delete_current(rows, cell);
	}
	return rows;
}

List *
journal_history_through(const HistoryRow *last)
{
	return read_through(last->table_id, last->location, last->number);
}

List *
journal_due_history(const char *queue, int limit)
{
	ScanKeyData keys[2];
	int nkeys = 0;

	if (queue != NULL)
		ScanKeyInit(&keys[nkeys++], HISTORY_QUEUE + 1, BTEqualStrategyNumber,
					F_INT8EQ, Int64GetDatum(name_hash(queue)));
	ScanKeyInit(&keys[nkeys++], HISTORY_EXPIRES + 1, BTLessEqualStrategyNumber,
				F_TIMESTAMPTZ_LE, TimestampTzGetDatum(GetCurrentTimestamp()));
	return read_journal_rows(HISTORY_TABLE, DUE_INDEX, keys, nkeys, limit,
							 read_history);
}

/* Deletes a table's rows up to a number, and returns those that it could. */
static List *
delete_through(const char *table_id, const char *location, int64 number)
{
	Relation rel = open_journal(HISTORY_TABLE, RowExclusiveLock);
	List *rows;
	ListCell *cell;

	if (rel == NULL)
		return NIL;
	rows = read_through(table_id, location, number);
	foreach(cell, rows)
	{
		if (!delete_journal_row(rel, &((HistoryRow *) lfirst(cell))->tid))
			rows = foreach_delete_current(rows, cell);
	}
	table_close(rel, NoLock);
	CommandCounterIncrement();
	return rows;
}

void
journal_purge_history(const HistoryRow *last, bool leave_mark)
{
	ListCell *cell;

	foreach(cell, delete_through(last->table_id, last->location, last->number))
	{
		HistoryRow *row = lfirst(cell);

		if (!leave_mark || row->number != last->number)
			continue;
		row->is_purged = true;
		row->record = NULL;
		journal_add_history(row);
	}
}

void
journal_move_history(const char *table_id, const char *from, const char *to)
{
	List *rows = delete_through(table_id, from, PG_INT64_MAX);
	ListCell *cell;

	foreach(cell, to != NULL ? rows : NIL)
	{
		HistoryRow *row = lfirst(cell);

		row->location = pstrdup(to);
		journal_add_history(row);
	}
}
