/*
 * demand.c
 *		Tells a scan whether all the rows that it finds will be asked for.
 *
 * A scan may work a whole batch ahead only if the query is sure to reach those
 * rows, or it would raise errors that a heap scan does not.  The planner
 * cannot tell: it plans a CTE before it sees how the CTE is read, and it never
 * learns that SELECT INTO or a client will fetch only some rows.  So we look
 * at the running plan, and at the number of rows that the executor was asked
 * for, which only a hook can see.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"

#include "compat.h"
#include "exec/demand.h"

/* One call of ExecutorRun(). */
typedef struct ExecutorCall
{
	QueryDesc *query;
	uint64 count; /* of the rows to fetch; 0 for all */

	/* These plan_node_ids are collected when the first scan asks. */
	bool is_examined;
	Bitmapset *to_limit;
	Bitmapset *unknown;
} ExecutorCall;

/* The innermost call that is under way, or NULL. */
static ExecutorCall *current_call;

static ExecutorRun_hook_type next_run_hook;

typedef struct ParentNode
{
	PlanState *state;
	RowDemand demand;
} ParentNode;

static void record_demand(PlanState *state, RowDemand demand);

/* Does a node read all its input before it returns anything? */
static bool
is_blocking(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Sort:
		case T_Hash:
		case T_ForeignScan: /* whose child is the build side of a join */
			return true;
		case T_Agg:
			return ((const Agg *) plan)->aggstrategy == AGG_PLAIN ||
				   ((const Agg *) plan)->aggstrategy == AGG_HASHED;
		case T_SetOp:
			return ((const SetOp *) plan)->strategy == SETOP_HASHED;
		case T_ModifyTable:
			return ((const ModifyTable *) plan)->returningLists == NIL;
		default:
			return false;
	}
}

/* The demand that a node makes on one of its child plans. */
static RowDemand
child_demand(const ParentNode *parent, const PlanState *child)
{
	const Plan *plan = parent->state->plan;
	bool all = parent->demand == DEMAND_ALL;

	if (is_blocking(plan))
		return DEMAND_ALL;
	switch (nodeTag(plan))
	{
		case T_Limit:
			return all ? DEMAND_TO_LIMIT : DEMAND_UNKNOWN;
		case T_Result:
		case T_Gather:
			return parent->demand;
		case T_NestLoop:
			/* One match may be enough for an outer row. */
			if (child == innerPlanState(parent->state))
				all &= !((const JoinState *) parent->state)->single_match &&
					   ((const Join *) plan)->jointype != JOIN_ANTI;
			break;
		case T_WindowAgg:
			all &= ((const WindowAgg *) plan)->runCondition == NIL;
			break;
		case T_MergeJoin:
		case T_CustomScan:
			all = false;
			break;
		default:
			break;
	}
	return all ? DEMAND_ALL : DEMAND_UNKNOWN;
}

/* The demand that a subquery in an expression makes on its plan. */
static RowDemand
subplan_demand(const SubPlan *subplan)
{
	switch (subplan->subLinkType)
	{
		case EXISTS_SUBLINK:
		case ANY_SUBLINK:
		case ALL_SUBLINK:
			return subplan->useHashTable ? DEMAND_ALL : DEMAND_UNKNOWN;
		default:
			/* A CTE's demand is lowered by the nodes that read it. */
			return DEMAND_ALL;
	}
}

static bool
visit_child(PlanState *child, ParentNode *parent)
{
	List *subplans =
		list_concat_copy(parent->state->initPlan, parent->state->subPlan);
	RowDemand demand = child_demand(parent, child);
	ListCell *cell;

	foreach(cell, subplans)
	{
		const SubPlanState *subplan = lfirst(cell);

		if (subplan->planstate == child)
			demand = subplan_demand(subplan->subplan);
	}
	list_free(subplans);
	record_demand(child, demand);
	return false;
}

/* Record the demand on a node and on all the nodes below it. */
static void
record_demand(PlanState *state, RowDemand demand)
{
	ExecutorCall *call = current_call;
	ParentNode parent = {state, demand};
	int id = state->plan->plan_node_id;

	/* A CTE is reached once for each node that reads it. */
	if (bms_is_member(id, call->unknown))
		return;
	if (demand == DEMAND_UNKNOWN)
		call->unknown = bms_add_member(call->unknown, id);
	else if (demand == DEMAND_TO_LIMIT)
		call->to_limit = bms_add_member(call->to_limit, id);

	if (IsA(state, CteScanState) && demand != DEMAND_ALL)
		record_demand(((CteScanState *) state)->cteplanstate, DEMAND_UNKNOWN);
	planstate_tree_walker(state, visit_child, &parent);
}

static void
examine_plan(ExecutorCall *call)
{
	MemoryContext outer =
		MemoryContextSwitchTo(call->query->estate->es_query_cxt);
	RowDemand demand = DEMAND_ALL;

	/* A worker's count comes from a Limit above the Gather. */
	if (call->count > 0)
		demand = IsParallelWorker() ? DEMAND_TO_LIMIT : DEMAND_UNKNOWN;
	record_demand(call->query->planstate, demand);
	call->is_examined = true;
	MemoryContextSwitchTo(outer);
}

RowDemand
scan_demand(const ForeignScanState *node)
{
	ExecutorCall *call = current_call;
	int id = node->ss.ps.plan->plan_node_id;

	/* This happens in a recheck, and in a WITH that is finished last. */
	if (call == NULL || call->query->estate != node->ss.ps.state)
		return DEMAND_UNKNOWN;

	if (!call->is_examined)
		examine_plan(call);
	if (bms_is_member(id, call->unknown))
		return DEMAND_UNKNOWN;
	return bms_is_member(id, call->to_limit) ? DEMAND_TO_LIMIT : DEMAND_ALL;
}

static void
run_executor(COMPAT_EXECUTOR_RUN_PARAMETERS)
{
	ExecutorCall call = {query, count};
	ExecutorCall *outer_call = current_call;

	current_call = &call;
	PG_TRY();
	{
		if (next_run_hook != NULL)
			next_run_hook(COMPAT_EXECUTOR_RUN_ARGUMENTS);
		else
			standard_ExecutorRun(COMPAT_EXECUTOR_RUN_ARGUMENTS);
	}
	PG_FINALLY();
	{
		current_call = outer_call;
	}
	PG_END_TRY();
}

void
install_demand_hook(void)
{
	next_run_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_executor;
}
