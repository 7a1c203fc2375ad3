/*
 * scan.c
 *		Files in, batches of rows out.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "format/delimited/batch.h"
#include "listing/file_values.h"
#include "format/delimited/reader.h"

struct Scan
{
	const TableDesc *table;
	Store *store;
	MemoryContext memory;
	Reporter *reporter;
	FileValues *file_values;
	bool converts_all; /* every value, before any row is handed out */

	SplitPlan *plan; /* NULL unless started */
	SplitPurpose purpose;
	bool is_finished;

	/*
	 * These exist only while there is something to read, because a query on a
	 * partitioned table keeps the scans of all its partitions until it ends.
	 */
	MemoryContext reading_memory;
	Reader *reader;
	Batch *batch;
	bool in_split;

	bool is_worker;
	dsa_pointer shared_plan;

	/* A rescan meets the same faults again, so keep the worst pass. */
	Tally tally;
	const TableFile *tally_file;
};

Scan *
scan_begin(const TableDesc *table, Store *store)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw scan", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	Scan *scan = palloc0(sizeof(Scan));

	scan->table = table;
	scan->store = store;
	scan->memory = memory;
	scan->reporter = reporter_create(table, store);
	scan->file_values = file_values_create(table);
	scan->converts_all = table->on_error == ON_ERROR_IGNORE;
	MemoryContextSwitchTo(outer);
	return scan;
}

static void
keep_tally(Scan *scan, SplitPlan *plan)
{
	Tally *live = split_plan_tally(plan);
	Tally tally;

	SpinLockAcquire(&live->mutex);
	tally = *live;
	SpinLockRelease(&live->mutex);

	tally.doubts |= scan->tally.doubts;
	scan->tally.doubts = tally.doubts;
	if (tally.count > scan->tally.count && !scan->is_worker)
	{
		MemoryContext outer = MemoryContextSwitchTo(scan->memory);
		TableFile file = split_plan_file(plan, tally.first_file);

		scan->tally = tally;
		scan->tally_file = table_file_copy(&file);
		MemoryContextSwitchTo(outer);
	}
}

static void
begin_reading(Scan *scan)
{
	MemoryContext outer;

	scan->reading_memory = AllocSetContextCreate(
		scan->memory, "hivefdw reading", ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(scan->reading_memory);
	scan->reader =
		reader_create(scan->table, scan->store, scan->reporter, scan->plan,
					  scan->purpose == SPLIT_FOR_SAMPLING);
	scan->batch = batch_create(&scan->reader->window, &scan->reader->layout);
	scan->in_split = false;
	MemoryContextSwitchTo(outer);
}

static void
end_reading(Scan *scan)
{
	if (scan->reader == NULL)
		return;
	reporter_flush(scan->reporter);
	MemoryContextDelete(scan->reading_memory);
	scan->reader = NULL;
	scan->batch = NULL;
}

static bool
is_shared(const Scan *scan)
{
	return scan->plan != NULL && scan->purpose == SPLIT_FOR_WORKERS;
}

/* A shared plan stays allocated, for workers may still be reading it. */
static void
drop_plan(Scan *scan)
{
	if (scan->plan == NULL)
		return;
	end_reading(scan);
	keep_tally(scan, scan->plan);
	if (!is_shared(scan))
		pfree(scan->plan);
	scan->plan = NULL;
}

static void
adopt_plan(Scan *scan, SplitPlan *plan, SplitPurpose purpose)
{
	reporter_use_tally(scan->reporter, split_plan_tally(plan));
	scan->plan = plan;
	scan->purpose = purpose;
	scan->is_finished = false;
}

static SplitPlan *
start_plan(Scan *scan, void *memory, SplitRules rules, List *files,
		   SplitPurpose purpose)
{
	SplitPlan *plan = split_plan_init(memory, rules, files);

	split_plan_tally(plan)->doubts = scan->tally.doubts;
	adopt_plan(scan, plan, purpose);
	return plan;
}

static SplitPlan *
start_alone(Scan *scan, List *files, SplitPurpose purpose)
{
	SplitRules rules = split_rules(scan->table, scan->store, purpose);

	drop_plan(scan);
	return start_plan(
		scan,
		MemoryContextAllocHuge(scan->memory, split_plan_size(rules, files)),
		rules, files, purpose);
}

void
scan_start(Scan *scan, List *files)
{
	start_alone(scan, files, SPLIT_FOR_ONE_PROCESS);
}

double
scan_start_sample(Scan *scan, List *files, int64 bytes)
{
	reporter_divert(scan->reporter, NULL, NULL);
	return split_plan_thin(start_alone(scan, files, SPLIT_FOR_SAMPLING),
						   bytes);
}

dsa_pointer
scan_start_shared(Scan *scan, List *files, dsa_area *area)
{
	SplitRules rules =
		split_rules(scan->table, scan->store, SPLIT_FOR_WORKERS);

	/* If this is a rescan, the workers of the last pass have gone. */
	bool reusing_area = is_shared(scan);

	drop_plan(scan);
	if (reusing_area)
		dsa_free(area, scan->shared_plan);

	scan->shared_plan = dsa_allocate_extended(
		area, split_plan_size(rules, files), DSA_ALLOC_HUGE);
	start_plan(scan, dsa_get_address(area, scan->shared_plan), rules, files,
			   SPLIT_FOR_WORKERS);
	return scan->shared_plan;
}

void
scan_join_shared(Scan *scan, dsa_area *area, dsa_pointer shared)
{
	scan->is_worker = true;
	adopt_plan(scan, dsa_get_address(area, shared), SPLIT_FOR_WORKERS);
}

void
scan_leave_shared(Scan *scan)
{
	if (is_shared(scan))
		drop_plan(scan);
}

static bool
enter_next_split(Scan *scan)
{
	Reader *reader = scan->reader;
	Batch *batch = scan->batch;
	int last_file = reader->file_number;

	if (!reader_next_split(reader))
		return false;
	if (reader->file_number != last_file)
	{
		MemoryContextSwitchTo(reader->file_memory);
		read_partition_values(scan->file_values, reader->file.partition,
							  batch->file_values, batch->file_nulls);
		read_filename_value(scan->file_values, &reader->file,
							batch->file_values, batch->file_nulls);
		MemoryContextSwitchTo(batch->memory);
	}
	return true;
}

/* Convert every column, and leave out the rows that have a bad value. */
static void
drop_faulty_rows(Batch *batch, Selection *rows)
{
	const TableDesc *table = batch->table;

	for (int i = 0; i < table->ndata; i++)
		batch_column(batch, table->data[i]->attnum, rows);
	if (!batch->any_faulty)
		return;

	rows->count = 0;
	for (int row = 0; row < batch->nrows; row++)
	{
		rows->rows[rows->count] = (uint16) row;
		rows->count += !batch->faulty[row];
	}
}

static bool
next_batch(Scan *scan, Selection *rows)
{
	Batch *batch = scan->batch;
	MemoryContext outer = MemoryContextSwitchTo(batch->memory);

	for (rows->count = 0; rows->count == 0;)
	{
		CHECK_FOR_INTERRUPTS();
		reporter_flush(scan->reporter);
		batch_reset(batch);

		scan->in_split = scan->in_split && batch_fill(batch);
		if (scan->in_split)
		{
			reader_claim_ahead(scan->reader);
			select_first(rows, batch->nrows);
			if (scan->converts_all)
				drop_faulty_rows(batch, rows);
		}
		else if (enter_next_split(scan))
			scan->in_split = true;
		else
			break;
	}

	MemoryContextSwitchTo(outer);
	return rows->count > 0;
}

Batch *
scan_next(Scan *scan, Selection *rows)
{
	if (scan->plan == NULL || scan->is_finished)
		return NULL;
	if (scan->reader == NULL)
		begin_reading(scan);

	scan->is_finished = !next_batch(scan, rows);
	if (scan->is_finished)
		end_reading(scan);
	return scan->batch;
}

void
scan_divert_bad_input(Scan *scan, BadInputCallback callback, void *arg)
{
	reporter_divert(scan->reporter, callback, arg);
}

void
scan_find_bad_input(Scan *scan, BadInputCallback callback, void *arg)
{
	Selection rows;

	scan_divert_bad_input(scan, callback, arg);
	scan->converts_all = true;
	while (scan_next(scan, &rows) != NULL)
		continue;
}

void
scan_end(Scan *scan)
{
	drop_plan(scan);
	if (scan->tally.count > 0)
		report_tally(scan->reporter, &scan->tally, scan->tally_file);
	MemoryContextDelete(scan->memory);
}
