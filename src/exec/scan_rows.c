/*
 * scan_rows.c
 *		A scan that returns rows: filters, top-N and LIMIT.
 *
 * A query that stops early must not fail on a row that it never got to, nor
 * call a volatile function for it.  Such a scan is lazy: it tests a whole
 * batch only as far as that proves harmless, and leaves the other conditions
 * to slices of no more rows than are sure to be wanted.
 */
#include "postgres.h"

#include "common/int.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"

#include "plan/plan.h"
#include "exec/scan_state.h"

void
rows_begin(HiveScanState *state)
{
	ForeignScanState *node = state->node;
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	List *keys = list_nth(plan->fdw_exprs, EXPRS_SORT_KEYS);

	state->emitter = emitter_create(node->ss.ss_ScanTupleSlot,
									list_nth(plan->fdw_private, PLAN_COLUMNS));
	state->is_volatile =
		contain_volatile_functions((Node *) state->conditions);
	state->is_lazy = state->is_volatile ||
					 boolVal(list_nth(plan->fdw_private, PLAN_STOPS_EARLY));
	state->counts = ExecInitExprList(list_nth(plan->fdw_exprs, EXPRS_COUNTS),
									 &node->ss.ps);
	if (keys == NIL)
		return;

	state->topn = topn_create(
		scan_program(state), keys, list_nth(plan->fdw_private, PLAN_ORDERS),
		boolVal(list_nth(plan->fdw_private, PLAN_WITH_TIES)));
	state->checked = expr_compile_list(
		state->program, list_nth(plan->fdw_exprs, EXPRS_CHECKED));
}

/* LIMIT plus OFFSET, or -1.  Complaints about them come from the Limit. */
static int64
count_wanted(HiveScanState *state)
{
	int64 total = 0;
	ListCell *cell;

	foreach(cell, state->counts)
	{
		bool isnull;
		Datum count = ExecEvalExpr(lfirst(cell),
								   state->node->ss.ps.ps_ExprContext, &isnull);

		if (isnull ? foreach_current_index(cell) == 0 :
					 pg_add_s64_overflow(total, DatumGetInt64(count), &total))
			return -1;
	}
	return total;
}

static void
start_rows(HiveScanState *state)
{
	state->wanted = count_wanted(state);
	if (state->topn)
	{
		topn_start(state->topn, state->wanted);
		state->wanted = 0;
	}
	state->rows.count = state->next_row = 0;
	state->started = true;
}

static void
test_ahead(HiveScanState *state)
{
	int before = state->rows.count;

	state->ntested = 0;
	while (state->ntested < list_length(state->tests) &&
		   state->rows.count > 0 &&
		   expr_select_ahead(list_nth(state->tests, state->ntested),
							 &state->rows))
		state->ntested++;
	InstrCountFiltered2(state->node, before - state->rows.count);
}

static void
test_batch(HiveScanState *state)
{
	ListCell *cell;

	scan_test_rows(state, 0, &state->rows);
	state->ntested = list_length(state->tests);
	if (state->topn == NULL || state->rows.count == 0)
		return;
	foreach(cell, state->checked)
		expr_eval(lfirst(cell), &state->rows);
	topn_filter(state->topn, &state->rows);
}

static void
take_slice(HiveScanState *state)
{
	bool untested = state->ntested < list_length(state->tests);
	int count = state->rows.count - state->next_row;

	if (untested && (state->is_volatile || state->wanted <= 0))
		count = Min(count, 1);
	else if (state->wanted > 0)
		count = (int) Min(count, state->wanted);

	state->slice.count = count;
	memcpy(state->slice.rows, state->rows.rows + state->next_row,
		   count * sizeof(uint16));
	state->next_row += count;
	scan_test_rows(state, state->ntested, &state->slice);
	state->wanted -= state->slice.count;
}

/* Give the emitter more rows; none only at the end. */
void
rows_load(HiveScanState *state)
{
	MemoryContext previous = CurrentMemoryContext;

	if (!state->started)
		start_rows(state);
	do
	{
		CHECK_FOR_INTERRUPTS();
		if (state->next_row < state->rows.count)
			MemoryContextSwitchTo(batch_memory(state->batch));
		else
		{
			state->next_row = 0;
			if (!scan_load_batch(state))
				break;
			MemoryContextSwitchTo(batch_memory(state->batch));
			if (state->is_lazy)
				test_ahead(state);
			else
				test_batch(state);
		}
		take_slice(state);
		MemoryContextSwitchTo(previous);
	} while (state->slice.count == 0);

	emitter_load(state->emitter, state->batch, &state->slice);
}
