/*
 * scan.c
 *		The executor's callbacks for a scan.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/executor.h"

#include "plan/plan.h"
#include "plan/groups.h"
#include "exec/scan.h"
#include "exec/scan_state.h"

/* Made on first use, so that a plain scan of a small table does without. */
Program *
scan_program(HiveScanState *state)
{
	if (state->program == NULL)
	{
		Relation rel = table_open(feed_table(state->feed)->relid, NoLock);

		state->program = program_create(&state->node->ss.ps, rel);
		table_close(rel, NoLock);
	}
	return state->program;
}

bool
scan_load_batch(HiveScanState *state)
{
	state->batch = feed_next(state->feed, &state->rows);
	if (state->program)
		program_set_batch(state->program, state->batch);
	return state->batch != NULL;
}

/* Keep the rows that pass the conditions from "first_test" on. */
void
scan_test_rows(HiveScanState *state, int first_test, Selection *rows)
{
	int before = rows->count;

	expr_select_all(state->tests, first_test, rows);
	InstrCountFiltered2(state->node, before - rows->count);
}

void
hiveBeginForeignScan(ForeignScanState *node, int eflags)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	HiveScanState *state = palloc0(sizeof(HiveScanState));
	bool returns_groups = plan->scan.scanrelid == 0;

	node->fdw_state = state;
	state->node = node;
	state->feed = feed_begin(node, list_nth(plan->fdw_private, PLAN_FEED));

	state->conditions = list_nth(plan->fdw_exprs, EXPRS_CONDITIONS);
	if (returns_groups)
		state->conditions = (List *) restore_columns(
			(Node *) state->conditions, plan->fdw_scan_tlist);
	if (state->conditions != NIL)
		state->tests =
			expr_compile_list(scan_program(state), state->conditions);

	if (returns_groups)
		groups_begin(state);
	else
		rows_begin(state);
}

TupleTableSlot *
hiveIterateForeignScan(ForeignScanState *node)
{
	HiveScanState *state = node->fdw_state;

	if (state->aggregation)
		groups_next(state, node->ss.ss_ScanTupleSlot);
	else if (!emitter_next(state->emitter))
	{
		rows_load(state);
		emitter_next(state->emitter);
	}
	return node->ss.ss_ScanTupleSlot;
}

void
hiveReScanForeignScan(ForeignScanState *node)
{
	HiveScanState *state = node->fdw_state;

	if (state->aggregation)
		aggregation_reset(state->aggregation);
	else
		emitter_load(state->emitter, NULL, NULL);
	if (state->program)
		program_rescan(state->program);
	feed_rescan(state->feed);
	state->started = false;
}

void
hiveEndForeignScan(ForeignScanState *node)
{
	HiveScanState *state = node->fdw_state;

	if (state->aggregation)
		aggregation_reset(state->aggregation);
	feed_end(state->feed);
}

static void *
aggregation_space(SharedScan *shared)
{
	return (char *) shared + MAXALIGN(sizeof(SharedScan));
}

Size
hiveEstimateDSMForeignScan(ForeignScanState *node, ParallelContext *pcxt)
{
	HiveScanState *state = node->fdw_state;
	Size size = MAXALIGN(sizeof(SharedScan));

	if (state->aggregation)
		size += aggregation_shared_size(state->aggregation, pcxt->nworkers);
	return size;
}

void
hiveInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *pcxt,
							 void *coordinate)
{
	HiveScanState *state = node->fdw_state;

	state->shared = coordinate;
	pg_atomic_init_u64(&state->shared->slow_values, 0);
	feed_share(state->feed, &state->shared->feed);
	if (state->aggregation)
		aggregation_share(state->aggregation, aggregation_space(coordinate),
						  pcxt->nworkers, pcxt->seg);
}

void
hiveReInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *pcxt,
							   void *coordinate)
{
	HiveScanState *state = node->fdw_state;

	feed_share(state->feed, &((SharedScan *) coordinate)->feed);
	if (state->aggregation)
		aggregation_share_again(state->aggregation);
}

void
hiveInitializeWorkerForeignScan(ForeignScanState *node, shm_toc *toc,
								void *coordinate)
{
	HiveScanState *state = node->fdw_state;

	state->shared = coordinate;
	feed_join(state->feed, &state->shared->feed);
	if (state->aggregation)
		aggregation_attach(state->aggregation, aggregation_space(coordinate));
}

/* Is also called between the fetches of a cursor, which is never parallel. */
void
hiveShutdownForeignScan(ForeignScanState *node)
{
	HiveScanState *state = node->fdw_state;

	if (state->shared == NULL)
		return;
	if (!IsParallelWorker())
		state->others_slow_values +=
			(int64) pg_atomic_read_u64(&state->shared->slow_values);
	else if (state->program)
		pg_atomic_fetch_add_u64(&state->shared->slow_values,
								program_slow_values(state->program));
	if (state->aggregation)
		aggregation_detach(state->aggregation);
	feed_shutdown(state->feed);
	state->shared = NULL;
}
