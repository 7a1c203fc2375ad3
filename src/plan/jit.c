/*
 * jit.c
 *		Keeps JIT compilation away from queries that it cannot speed up.
 *
 * PostgreSQL compiles a plan's expressions if its total cost is high.  When
 * that cost is a scan of ours that hands few rows on, the compiled code has
 * next to nothing to do, yet every process pays the time and the 50 MB that
 * loading LLVM takes.  No callback of a wrapper comes early enough to prevent
 * that, so we use a hook.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "plan/jit.h"
#include "table/table.h"

static ExecutorStart_hook_type next_start_hook;

/* Returns the cost of a plan apart from our scans, and tells if it has any. */
static Cost
cost_outside_scans(const Plan *top, bool *has_scan)
{
	const Plan *plan = top;
	Cost cost;
	ListCell *cell;

	while (!IsA(plan, ForeignScan) && outerPlan(plan) && !innerPlan(plan))
		plan = outerPlan(plan);
	cost =
		top->total_cost - plan->total_cost + plan->plan_rows * cpu_tuple_cost;

	if (IsA(plan, Append))
	{
		foreach(cell, ((const Append *) plan)->appendplans)
			cost += cost_outside_scans(lfirst(cell), has_scan);
	}
	else if (IsA(plan, ForeignScan) &&
			 is_hivefdw_server(((const ForeignScan *) plan)->fs_server))
		*has_scan = true;
	else
		cost = top->total_cost;
	return cost;
}

/* Is all but a little of the plan's cost inside our scans? */
static bool
cost_is_in_scan(const Plan *top)
{
	bool has_scan = false;

	return cost_outside_scans(top, &has_scan) < jit_above_cost && has_scan;
}

static void
start_executor(QueryDesc *query, int eflags)
{
	const PlannedStmt *planned = query->plannedstmt;

	if (planned->jitFlags != PGJIT_NONE && planned->subplans == NIL &&
		cost_is_in_scan(planned->planTree))
	{
		/* The plan may be cached, so we change a copy. */
		query->plannedstmt = MemoryContextAlloc(GetMemoryChunkContext(query),
												sizeof(PlannedStmt));
		*query->plannedstmt = *planned;
		query->plannedstmt->jitFlags = PGJIT_NONE;
	}

	if (next_start_hook != NULL)
		next_start_hook(query, eflags);
	else
		standard_ExecutorStart(query, eflags);
}

void
install_jit_hook(void)
{
	next_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
