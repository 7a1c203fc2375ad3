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

/* Is all but a little of the plan's cost inside one scan of ours? */
static bool
cost_is_in_scan(const Plan *top)
{
	const Plan *plan = top;

	while (!IsA(plan, ForeignScan))
	{
		if (outerPlan(plan) == NULL || innerPlan(plan) != NULL)
			return false;
		plan = outerPlan(plan);
	}
	return top->total_cost - plan->total_cost +
				   plan->plan_rows * cpu_tuple_cost <
			   jit_above_cost &&
		   is_hivefdw_server(((const ForeignScan *) plan)->fs_server);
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
