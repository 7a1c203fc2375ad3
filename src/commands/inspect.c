/*
 * inspect.c
 *		files(), partitions() and errors(): what a scan of a table would meet.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "commands/arguments.h"
#include "commands/partition_spec.h"
#include "scan/scan.h"
#include "table/run_as.h"
#include "value/printable.h"

typedef struct Inspection
{
	TableDesc *table;
	Store *store;
	Listing *listing;
	SavedRole caller;

	ReturnSetInfo *result;
	MemoryContext row_memory;
	MemoryContext outer_memory;
} Inspection;

typedef struct PartitionTotal
{
	const Partition *partition; /* must be first, for bsearch() */
	int64 files;
	int64 size;
} PartitionTotal;

PG_FUNCTION_INFO_V1(hivefdw_files);
PG_FUNCTION_INFO_V1(hivefdw_partitions);
PG_FUNCTION_INFO_V1(hivefdw_errors);

/* Lists the table's files.  The caller must end with restore_role(). */
static Inspection
begin_inspection(FunctionCallInfo fcinfo)
{
	Inspection inspection = {0};
	TableDesc *table =
		table_argument(PG_GETARG_OID(0), ACL_SELECT, AccessShareLock);

	InitMaterializedSRF(fcinfo, 0);
	inspection.result = (ReturnSetInfo *) fcinfo->resultinfo;
	inspection.row_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw result row", ALLOCSET_DEFAULT_SIZES);

	inspection.table = table;
	inspection.store =
		store_open(table->location, table->serverid, GetUserId());
	inspection.caller = run_as_table_owner(table->relid);
	inspection.listing =
		list_table_at(table, inspection.store, NULL,
					  table_snapshot_create(GetActiveSnapshot()));
	return inspection;
}

/* What is allocated from here to end_row() is freed there. */
static void
begin_row(Inspection *inspection)
{
	CHECK_FOR_INTERRUPTS();
	inspection->outer_memory = MemoryContextSwitchTo(inspection->row_memory);
}

static void
end_row(Inspection *inspection, Datum *values, bool *nulls)
{
	MemoryContextSwitchTo(inspection->outer_memory);
	tuplestore_putvalues(inspection->result->setResult,
						 inspection->result->setDesc, values, nulls);
	MemoryContextReset(inspection->row_memory);
}

Datum
hivefdw_files(PG_FUNCTION_ARGS)
{
	Inspection inspection = begin_inspection(fcinfo);
	ListCell *cell;

	foreach(cell, inspection.listing->files)
	{
		const TableFile *file = lfirst(cell);
		Datum values[5];
		bool nulls[5] = {[4] = inspection.table->npartitions == 0};

		begin_row(&inspection);
		values[0] = CStringGetTextDatum(printable_path(file->path));
		values[1] = Int64GetDatum(file->entry.size);
		values[2] = TimestampTzGetDatum(file->entry.modified);
		values[3] = CStringGetTextDatum(codec_name(file->codec));
		values[4] = JsonbPGetDatum(partition_jsonb(file->partition));
		end_row(&inspection, values, nulls);
	}
	restore_role(inspection.caller);
	return (Datum) 0;
}

static int
compare_totals(const void *a, const void *b)
{
	return partition_compare(*(const Partition *const *) a,
							 *(const Partition *const *) b);
}

Datum
hivefdw_partitions(PG_FUNCTION_ARGS)
{
	Inspection inspection = begin_inspection(fcinfo);
	List *partitions = inspection.listing->partitions;
	int count = list_length(partitions);
	PartitionTotal *totals = palloc0(sizeof(PartitionTotal) * count);
	ListCell *cell;

	/* The listing has them in order of location. */
	for (int i = 0; i < count; i++)
		totals[i].partition = list_nth(partitions, i);

	foreach(cell, inspection.listing->files)
	{
		const TableFile *file = lfirst(cell);
		PartitionTotal *total =
			bsearch(&file->partition, totals, count, sizeof(PartitionTotal),
					compare_totals);

		if (total != NULL)
		{
			total->files++;
			total->size += file->entry.size;
		}
	}

	for (int i = 0; i < count; i++)
	{
		Datum values[4];
		bool nulls[4] = {false};

		begin_row(&inspection);
		values[0] = JsonbPGetDatum(partition_jsonb(totals[i].partition));
		values[1] =
			CStringGetTextDatum(printable_path(totals[i].partition->location));
		values[2] = Int64GetDatum(totals[i].files);
		values[3] = Int64GetDatum(totals[i].size);
		end_row(&inspection, values, nulls);
	}
	restore_role(inspection.caller);
	return (Datum) 0;
}

static void
add_error(void *arg, const BadInput *bad)
{
	Datum values[5] = {0};
	bool nulls[5] = {[2] = bad->column == NULL, [3] = bad->value == NULL};

	begin_row(arg);
	values[0] = CStringGetTextDatum(printable_path(bad->path));
	values[1] = Int64GetDatum(bad->line);
	if (bad->column != NULL)
		values[2] = CStringGetTextDatum(bad->column->name);
	if (bad->value != NULL)
		values[3] = CStringGetTextDatum(bad->value);
	values[4] = CStringGetTextDatum(bad->reason);
	end_row(arg, values, nulls);
}

Datum
hivefdw_errors(PG_FUNCTION_ARGS)
{
	Inspection inspection = begin_inspection(fcinfo);
	FileScan *scan = scan_begin(inspection.table, inspection.store, NULL);

	scan_start(scan, inspection.listing->files);
	scan_find_bad_input(scan, add_error, &inspection);
	scan_end(scan);
	restore_role(inspection.caller);
	return (Datum) 0;
}
