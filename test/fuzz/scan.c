/*
 * scan.c
 *		Any file must give the same rows whole as in splits, or an error.
 */
#include "fuzz.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/datum.h"

#include "format/describe.h"
#include "scan/scan.h"
#include "format/settings.h"

#define NUM_TABLES 11 /* in scan.sql */

static TableFile *
write_file(Store *store, const uint8_t *data, size_t size)
{
	TableFile *file = palloc0(sizeof(TableFile));
	FILE *stream;

	file->path = psprintf("%s/fuzzed_scan_%d", DataDir, MyProcPid);
	file->partition = partition_create(0);
	stream = AllocateFile(file->path, PG_BINARY_W);
	if (stream == NULL || fwrite(data, 1, size, stream) != size ||
		FreeFile(stream) != 0)
		abort();
	file->entry = *store_stat(store, file->path);
	return file;
}

/* The sum of a hash of every value. */
static uint64
read_all(const TableDesc *table, Store *store, TableFile *file, int split_size)
{
	FileScan *scan = scan_begin(table, store, all_columns(table));
	Datum values[BATCH_ROWS];
	bool nulls[BATCH_ROWS];
	Selection rows;
	Batch *batch;
	uint64 sum = 0;

	scan_split_size = split_size;
	scan_start(scan, list_make1(file));
	while ((batch = scan_next(scan, &rows)) != NULL)
	{
		for (int column = 0; column < table->ncolumns; column++)
		{
			const TypeDesc *type = table->columns[column].type;

			memset(nulls, false, sizeof(nulls));
			batch_datums(batch, (AttrNumber) (column + 1), &rows, values,
						 nulls, 1);
			for (int i = 0; i < rows.count; i++)
				sum += nulls[i] ? 1 :
								  datum_image_hash(values[i], type->typbyval,
												   type->typlen);
		}
	}
	scan_end(scan);
	return sum;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Relation relation;
	TableDesc *table;
	TableFile *file;
	Store *store;

	if (size < 2)
		return 0;
	relation =
		table_open(RelnameGetRelid(psprintf("scan_%d", data[0] % NUM_TABLES)),
				   AccessShareLock);
	table = describe_table(relation);
	table_close(relation, NoLock);

	store = store_open(table->location, table->serverid, GetUserId());
	file = write_file(store, data + 2, size - 2);
	if (read_all(table, store, file, 0) !=
		read_all(table, store, file, 1 + data[1] + (int) size / 16))
		abort();
	return 0;
}
