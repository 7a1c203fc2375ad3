/*
 * modify_state.c
 *		The state of one result relation, from its first row to its files.
 *
 * AFTER triggers must see what their statement has done, but PostgreSQL fires
 * them before it tells a wrapper that the statement is over.  So a hook
 * finishes the files just before that.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/rel.h"

#include "compat.h"
#include "exec/modify_state.h"
#include "format/describe.h"

/* Each of these lives in the memory of its query. */
static dlist_head states = DLIST_STATIC_INIT(states);

static ExecutorFinish_hook_type next_finish_hook;

static void
forget_state(void *arg)
{
	dlist_delete(&((ModifyState *) arg)->link);
}

ModifyState *
modify_state_get(ModifyTableState *node, ResultRelInfo *rinfo)
{
	ModifyState *state = rinfo->ri_FdwState;

	if (state != NULL)
		return state;

	state = palloc0(sizeof(ModifyState));
	state->estate = node->ps.state;
	state->node = node;
	state->rinfo = rinfo;
	state->table = describe_table(rinfo->ri_RelationDesc);
	state->userid = compat_result_user(rinfo, node->ps.state);
	state->cleanup = (MemoryContextCallback){forget_state, state};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &state->cleanup);
	dlist_push_tail(&states, &state->link);
	rinfo->ri_FdwState = state;
	return state;
}

static List *
states_of_query(const EState *estate)
{
	List *found = NIL;
	dlist_iter iter;

	dlist_foreach(iter, &states)
	{
		ModifyState *state = dlist_container(ModifyState, link, iter.cur);

		if (state->estate == estate)
			found = lappend(found, state);
	}
	return found;
}

List *
modify_states_above(const PlanState *subplan)
{
	List *found = states_of_query(subplan->state);
	ListCell *cell;

	foreach(cell, found)
	{
		if (outerPlanState(((ModifyState *) lfirst(cell))->node) != subplan)
			found = foreach_delete_current(found, cell);
	}
	return found;
}

/*
 * For a foreign table the executor leaves these checks to the remote server,
 * and here there is none.  The planner trusts constraints, so a row that broke
 * one would later be missing from some results.
 */
void
check_new_row(const ModifyState *state, TupleTableSlot *slot)
{
	ResultRelInfo *rinfo = state->rinfo;
	Relation rel = rinfo->ri_RelationDesc;

	slot->tts_tableOid = RelationGetRelid(rel);
	if (rinfo->ri_WithCheckOptions != NIL)
		ExecWithCheckOptions(state->node->operation == CMD_UPDATE ?
								 WCO_RLS_UPDATE_CHECK :
								 WCO_RLS_INSERT_CHECK,
							 rinfo, slot, state->estate);
	if (rel->rd_att->constr != NULL)
		ExecConstraints(rinfo, slot, state->estate);
}

void
modify_state_finish(ModifyState *state)
{
	if (state->target != NULL)
		target_finish(state->target);
	if (state->inserter != NULL)
		writer_end(state->inserter);
	state->inserter = NULL;
}

/* Run what the main query has left unread of the changes in its WITH. */
static void
complete_with_queries(EState *estate)
{
	ListCell *cell;

	estate->es_direction = ForwardScanDirection;
	foreach(cell, estate->es_auxmodifytables)
	{
		TupleTableSlot *slot;

		do
		{
			ResetPerTupleExprContext(estate);
			slot = ExecProcNode(lfirst(cell));
		} while (!TupIsNull(slot));
	}
}

static void
finish_executor(QueryDesc *query)
{
	EState *estate = query->estate;
	MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);
	ListCell *cell;

	if (states_of_query(estate) != NIL)
	{
		complete_with_queries(estate);
		foreach(cell, states_of_query(estate))
			modify_state_finish(lfirst(cell));
	}
	release_adopted_locks(estate);
	MemoryContextSwitchTo(outer);

	if (next_finish_hook != NULL)
		next_finish_hook(query);
	else
		standard_ExecutorFinish(query);
}

void
install_finish_hook(void)
{
	next_finish_hook = ExecutorFinish_hook;
	ExecutorFinish_hook = finish_executor;
}
