/*
 * estimate.c
 *		How much there is to read in a table, and what reading it costs.
 *
 * Autovacuum never analyzes a foreign table, and other programs add files, so
 * the estimates come from the sizes of the files as they are now.
 */
#include "postgres.h"

#include <math.h>

#include "access/table.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "format/describe.h"
#include "plan/estimate.h"
#include "exec/prune.h"
#include "format/format.h"

/* Costs in units of cpu_operator_cost, which we take for about 7 ns. */
#define TOKENIZE_BYTE_COST 0.015
#define DECOMPRESS_BYTE_COST 0.15
#define FAST_VALUE_COST 0.4
#define SLOW_VALUE_COST 20
#define LIST_FILE_COST 500
#define OPEN_FILE_COST 1500

/* In units of parallel_setup_cost. */
#define WORKER_LOAD_FACTOR 1.5

#define COMPRESSION_RATIO 4

static int
useful_workers(RelOptInfo *rel, const TableEstimate *estimate, bool splittable)
{
	double work = estimate->read_cost /
				  (TOKENIZE_BYTE_COST * Max(cpu_operator_cost, 1e-9));
	int workers = compute_parallel_worker(rel, ceil(work / BLCKSZ), -1,
										  max_parallel_workers_per_gather);

	/*
	 * A partition keeps a worker, or its siblings could not be read in
	 * parallel.
	 */
	if (!splittable && workers >= estimate->nfiles)
		workers =
			Max((int) estimate->nfiles - 1, Min(workers, IS_OTHER_REL(rel)));
	return workers;
}

static void
measure_table(TableEstimate *estimate, RelOptInfo *rel, Relation relation)
{
	const TableDesc *table = estimate->table;
	Store *store =
		store_open(table->location, table->serverid,
				   OidIsValid(rel->userid) ? rel->userid : GetUserId());
	Pruner *pruner = NULL;
	ListingEstimate files;
	double inflated;

	if (estimate->prune_conditions != NIL)
		pruner = pruner_create(table, RelationGetDescr(relation),
							   estimate->prune_conditions, PARAMS_NONE,
							   CreateStandaloneExprContext());
	files =
		estimate_listing(table, store, pruner ? pruner_accepts : NULL, pruner,
						 likely_partition(table, estimate->prune_conditions));

	inflated = files.compressed_bytes * COMPRESSION_RATIO;
	estimate->nfiles = files.nfiles;
	estimate->text_bytes = files.bytes - files.compressed_bytes + inflated;

	/* ANALYZE left the size of the files in relpages. */
	if (rel->tuples >= 0 && rel->pages > 0)
		estimate->rows = rel->tuples * ceil(files.bytes / BLCKSZ) / rel->pages;
	else
		estimate->rows =
			estimate->text_bytes /
			table->format->estimate_row_size(table, store, files.largest);
	estimate->rows = clamp_row_est(estimate->rows);

	estimate->list_cost = cpu_operator_cost * LIST_FILE_COST * files.nfiles;
	estimate->read_cost =
		cpu_operator_cost *
		(TOKENIZE_BYTE_COST * estimate->text_bytes +
		 DECOMPRESS_BYTE_COST * inflated + OPEN_FILE_COST * files.nfiles);
	estimate->workers =
		useful_workers(rel, estimate,
					   files.compressed_bytes < files.bytes &&
						   table->format->is_splittable(table, store));
}

TableEstimate *
estimate_table(PlannerInfo *root, RelOptInfo *rel, Oid relid)
{
	TableEstimate *estimate = palloc0(sizeof(TableEstimate));
	Relation relation = table_open(relid, NoLock);
	List *unpruned = NIL;
	MemoryContext scratch;
	MemoryContext outer;
	ListCell *cell;

	estimate->table = describe_table(relation);
	foreach(cell, rel->baserestrictinfo)
	{
		RestrictInfo *condition = lfirst(cell);
		bool prunes = is_prune_condition(estimate->table, rel, condition);

		if (prunes)
			estimate->prune_conditions =
				lappend(estimate->prune_conditions, condition->clause);

		/* The listing accounts for those that it can test now. */
		if (!prunes ||
			params_needed((Node *) condition->clause) != PARAMS_NONE)
			unpruned = lappend(unpruned, condition);
	}

	scratch = AllocSetContextCreate(CurrentMemoryContext, "hivefdw estimate",
									ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(scratch);
	measure_table(estimate, rel, relation);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(scratch);
	table_close(relation, NoLock);

	rel->tuples = estimate->rows;
	rel->rows = clamp_row_est(
		estimate->rows *
		clauselist_selectivity(root, unpruned, 0, JOIN_INNER, NULL));
	return estimate;
}

Cost
conversion_cost(const TableDesc *table, const ColumnDesc *column)
{
	bool is_slow = column->role == COLUMN_DATA &&
				   !table->format->has_fast_path(table, column);

	return cpu_operator_cost * (is_slow ? SLOW_VALUE_COST : FAST_VALUE_COST);
}

/*
 * A worker has to load this library and those that it needs, which takes it
 * longer than starting does.  Partitions share their workers, and so that
 * cost.
 */
Cost
scan_startup_cost(const RelOptInfo *rel, int workers)
{
	const TableEstimate *estimate = rel->fdw_private;
	Cost cost = estimate->list_cost + rel->baserestrictcost.startup;

	if (workers > 0 && !IS_OTHER_REL(rel))
		cost += WORKER_LOAD_FACTOR * parallel_setup_cost;
	return cost;
}

/* The planner's own rule, which it does not export. */
double
parallel_divisor(int workers)
{
	double leader =
		parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0;

	return workers == 0 ? 1 : workers + leader;
}
