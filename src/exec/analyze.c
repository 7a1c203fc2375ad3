/*
 * analyze.c
 *		ANALYZE, from a sample of the table's bytes.
 *
 * As for a heap there are two stages: pieces from all over the files are read,
 * and a reservoir picks rows from them.  Only rows that it picks are
 * converted.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "executor/tuptable.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "exec/analyze.h"
#include "exec/emit.h"
#include "format/describe.h"
#include "scan/scan.h"
#include "table/run_as.h"

/* This many bytes are read for each row that ANALYZE wants. */
#define SAMPLE_BYTES_PER_ROW 1024

typedef struct Reservoir
{
	ReservoirStateData random;
	HeapTuple *tuples;
	int size;
	int count;
	double seen;
	double to_skip; /* rows before the next pick; negative if not drawn yet */
} Reservoir;

static Store *
open_as_owner(Relation relation, const TableDesc *table)
{
	return store_open(table->location, table->serverid,
					  relation->rd_rel->relowner);
}

/* Leaves in "rows" only those that are to go into the reservoir. */
static void
pick_rows(Reservoir *reservoir, Selection *rows)
{
	int npicked = 0;

	for (int i = 0; i < rows->count; i++)
	{
		if (reservoir->seen >= reservoir->size && reservoir->to_skip < 0)
			reservoir->to_skip = reservoir_get_next_S(
				&reservoir->random, reservoir->seen, reservoir->size);
		if (reservoir->seen < reservoir->size || --reservoir->to_skip < 0)
			rows->rows[npicked++] = rows->rows[i];
		reservoir->seen++;
	}
	rows->count = npicked;
}

static void
keep_row(Reservoir *reservoir, TupleTableSlot *slot)
{
	int place = reservoir->count;

	Assert(place <= reservoir->size);
	if (place < reservoir->size)
		reservoir->count++;
	else
	{
		place = (int) (reservoir->size *
					   sampler_random_fract(&reservoir->random.randstate));
		heap_freetuple(reservoir->tuples[place]);
	}
	reservoir->tuples[place] = ExecCopySlotHeapTuple(slot);
}

static List *
live_columns(const TableDesc *table)
{
	List *attnums = NIL;

	for (int i = 0; i < table->ncolumns; i++)
	{
		if (table->columns[i].role != COLUMN_DROPPED)
			attnums = lappend_int(attnums, i + 1);
	}
	return attnums;
}

static int
acquire_sample_rows(Relation relation, int elevel, HeapTuple *tuples,
					int wanted, double *totalrows, double *totaldeadrows)
{
	SavedRole caller = run_as_role(relation->rd_rel->relowner);
	const TableDesc *table = describe_table(relation);
	Store *store = open_as_owner(relation, table);
	FileScan *scan = scan_begin(table, store, all_columns(table));
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(RelationGetDescr(relation), &TTSOpsVirtual);
	Emitter *emitter = emitter_create(slot, live_columns(table));
	Reservoir reservoir = {.tuples = tuples, .size = wanted, .to_skip = -1};
	double fraction =
		scan_start_sample(scan, list_table(table, store, NULL)->files,
						  (int64) wanted * SAMPLE_BYTES_PER_ROW);
	Selection rows;
	Batch *batch;

	reservoir_init_selection_state(&reservoir.random, wanted);
	while ((batch = scan_next(scan, &rows)) != NULL)
	{
		pick_rows(&reservoir, &rows);
		emitter_load(emitter, batch, &rows);
		while (emitter_next(emitter))
			keep_row(&reservoir, slot);
	}
	ExecDropSingleTupleTableSlot(slot);
	scan_end(scan);
	restore_role(caller);

	*totalrows = floor(reservoir.seen / fraction + 0.5);
	*totaldeadrows = 0;
	ereport(
		elevel,
		(errmsg(
			"\"%s\": read %.1f%% of the files, containing %.0f rows; %d rows in sample, %.0f estimated total rows",
			table->name, fraction * 100, reservoir.seen, reservoir.count,
			*totalrows)));
	return reservoir.count;
}

/*
 * Listing converts partition values, which may run the owner's domain checks.
 * ANALYZE has not switched to the owner yet, and for a child table it will
 * switch to the parent's owner, so both callbacks switch for themselves.
 */
bool
hiveAnalyzeForeignTable(Relation relation, AcquireSampleRowsFunc *func,
						BlockNumber *totalpages)
{
	const TableDesc *table = describe_table(relation);
	SavedRole caller = run_as_role(relation->rd_rel->relowner);
	Listing *listing = list_table(table, open_as_owner(relation, table), NULL);

	restore_role(caller);
	*func = acquire_sample_rows;

	/* The planner scales the row count by how far this size has changed. */
	*totalpages = (BlockNumber) Min((listing->bytes + BLCKSZ - 1) / BLCKSZ,
									MaxBlockNumber);
	return true;
}
