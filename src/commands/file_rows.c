/*
 * file_rows.c
 *		Reads one file a row at a time, for the commands that check it.
 */
#include "postgres.h"

#include "commands/file_rows.h"
#include "commands/subtransaction.h"

FileRows *
file_rows_open(const TableDesc *table, Store *store, TableFile *file,
			   const Bitmapset *columns)
{
	FileRows *rows = palloc0(sizeof(FileRows));
	Size count = (Size) BATCH_ROWS * table->ncolumns;

	rows->table = table;
	rows->columns = columns;
	rows->batch_values = palloc(count * sizeof(Datum));
	rows->batch_nulls = palloc(count * sizeof(bool));
	rows->scan = scan_begin(table, store, columns);
	if (table->on_error != ON_ERROR_STOP)
		scan_divert_bad_input(rows->scan, NULL, NULL);
	scan_start(rows->scan, list_make1(file));
	return rows;
}

static bool
fetch_batch(FileRows *rows)
{
	int width = rows->table->ncolumns;
	Batch *batch = scan_next(rows->scan, &rows->selection);

	rows->next = 0;
	if (batch == NULL)
		return false;
	memset(rows->batch_nulls, false, (Size) rows->selection.count * width);
	for (int attnum = -1;
		 (attnum = bms_next_member(rows->columns, attnum)) >= 0;)
		batch_datums(batch, (AttrNumber) attnum, &rows->selection,
					 rows->batch_values + attnum - 1,
					 rows->batch_nulls + attnum - 1, width);
	return true;
}

bool
file_rows_next(FileRows *rows)
{
	Size offset;

	if (rows->next >= rows->selection.count && !fetch_batch(rows))
		return false;
	offset = (Size) rows->next++ * rows->table->ncolumns;
	rows->values = rows->batch_values + offset;
	rows->nulls = rows->batch_nulls + offset;
	return true;
}

void
file_rows_close(FileRows *rows)
{
	scan_end(rows->scan);
	pfree(rows->batch_values);
	pfree(rows->batch_nulls);
	pfree(rows);
}

void
file_rows_read(const TableDesc *table, Store *store, TableFile *file,
			   const Bitmapset *columns, int64 limit)
{
	FileRows *rows = file_rows_open(table, store, file, columns);

	while (limit-- > 0 && file_rows_next(rows))
		continue;
	file_rows_close(rows);
}

static bool
is_about_input(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_DATA_EXCEPTION:
		case ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION:
		case ERRCODE_FEATURE_NOT_SUPPORTED:
			return true;
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
			return sqlstate != ERRCODE_INSUFFICIENT_PRIVILEGE;
		default:
			return sqlstate == ERRCODE_DATA_CORRUPTED ||
				   sqlstate == ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE;
	}
}

ErrorData *
catch_bad_input(void (*function)(void *arg), void *arg)
{
	ErrorData *error = run_in_subtransaction(function, arg);

	if (error != NULL && !is_about_input(error->sqlerrcode))
		ReThrowError(error);
	return error;
}
