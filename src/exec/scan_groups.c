/*
 * scan_groups.c
 *		A scan that returns groups.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "plan/plan.h"
#include "plan/join.h"
#include "exec/scan_state.h"

/* Refer to the joined table's columns as join.h wants it. */
static Node *
mark_joined(Node *node, List *columns)
{
	ListCell *cell;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, mark_joined, columns);
	foreach(cell, columns)
	{
		const Var *column = lfirst_node(Var, cell);

		if (column->varno == ((Var *) node)->varno &&
			column->varattno == ((Var *) node)->varattno)
			return (Node *) makeVar(
				INNER_VAR, (AttrNumber) (foreach_current_index(cell) + 1),
				column->vartype, column->vartypmod, column->varcollid, 0);
	}
	return node;
}

static List *
as_joined(const ForeignScan *plan, List *exprs)
{
	if (outerPlan(plan) == NULL)
		return exprs;
	return (List *) mark_joined((Node *) exprs, join_part(plan, JOIN_COLUMNS));
}

void
groups_begin(HiveScanState *state)
{
	ForeignScan *plan = (ForeignScan *) state->node->ss.ps.plan;
	List *equalities = list_nth(plan->fdw_private, PLAN_EQUALITIES);
	ListCell *cell;

	foreach(cell, plan->fdw_scan_tlist)
	{
		Expr *expr = lfirst_node(TargetEntry, cell)->expr;

		if (foreach_current_index(cell) < list_length(equalities))
			state->keys = lappend(state->keys, expr);
		else if (IsA(expr, Aggref))
			state->aggrefs = lappend(state->aggrefs, expr);
	}
	if (outerPlan(plan))
		state->join = join_create(
			scan_program(state),
			(JoinType) intVal(list_nth(plan->fdw_private, PLAN_JOIN_TYPE)),
			as_joined(plan, join_part(plan, JOIN_HASHED)),
			as_joined(plan, join_part(plan, JOIN_MATCHING)),
			as_joined(plan, join_part(plan, JOIN_FILTERING)));
	state->aggregation =
		aggregation_create(scan_program(state), as_joined(plan, state->keys),
						   equalities, as_joined(plan, state->aggrefs));
	ExecStoreAllNullTuple(state->node->ss.ss_ScanTupleSlot);
}

static void
add_joined_rows(void *aggregation, const Selection *rows)
{
	aggregation_add(aggregation, rows);
}

static void
read_groups(HiveScanState *state)
{
	bool has_input = aggregation_begin(state->aggregation);

	if (has_input && state->join)
		has_input = join_begin(state->join);
	while (has_input && scan_load_batch(state))
	{
		MemoryContext previous =
			MemoryContextSwitchTo(batch_memory(state->batch));

		scan_test_rows(state, 0, &state->rows);
		if (state->join)
			join_batch(state->join, &state->rows, add_joined_rows,
					   state->aggregation);
		else if (state->rows.count > 0)
			aggregation_add(state->aggregation, &state->rows);
		MemoryContextSwitchTo(previous);
	}
	if (state->join)
		join_end(state->join);
	aggregation_end_input(state->aggregation);
	state->started = true;
}

void
groups_next(HiveScanState *state, TupleTableSlot *slot)
{
	if (!state->started)
		read_groups(state);
	ExecClearTuple(slot);
	if (aggregation_next(state->aggregation, slot->tts_values,
						 slot->tts_isnull))
		ExecStoreVirtualTuple(slot);
}
