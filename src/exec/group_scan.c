/*
 * group_scan.c
 *		Runs a pipeline that returns groups.
 *
 * The first call reads the whole table, passing each batch through the
 * conditions and the join into the aggregation.  Later calls only return the
 * finished groups.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "exec/group_scan.h"
#include "vector/join/join.h"

struct GroupScan
{
	ScanInput *input;
	BatchJoin *join; /* or NULL */
	Aggregation *aggregation;
	bool input_is_read;
};

static Node *
bind_build_var(Node *node, List *build_vars)
{
	ListCell *cell;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, bind_build_var, build_vars);

	foreach(cell, build_vars)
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

/* Name the columns of the build side in the way that a JoinSpec asks. */
static List *
bind_build_vars(List *exprs, const PipelineJoin *join)
{
	if (join == NULL)
		return exprs;
	return (List *) bind_build_var((Node *) exprs, join->build_vars);
}

/*
 * Returns the hash clauses with the probe side as their first argument, and a
 * column of the build plan as their second.
 */
static List *
bind_hash_clauses(const PipelineJoin *join, PlanState *build_plan)
{
	List *clauses = bind_build_vars(join->hash_clauses, join);
	ListCell *cell;
	ListCell *key;

	forboth(cell, clauses, key, join->build_keys)
	{
		OpExpr *clause = lfirst_node(OpExpr, cell);
		const Var *first = linitial(pull_var_clause((Node *) clause, 0));

		if (first->varno == INNER_VAR)
		{
			CommuteOpExpr(clause);
			set_opfuncid(clause);
		}
		lsecond(clause->args) = makeVarFromTargetEntry(
			INNER_VAR,
			list_nth(build_plan->plan->targetlist, lfirst_int(key) - 1));
	}
	return clauses;
}

/* This is the join's JoinConsumer. */
static void
add_joined_rows(void *arg, const Selection *rows)
{
	aggregation_add(((GroupScan *) arg)->aggregation, rows);
}

static BatchJoin *
create_join(GroupScan *scan, const PipelineJoin *join)
{
	PlanState *build_plan = outerPlanState(scan->input->node);
	JoinSpec spec = {.type = join->type,
					 .build_plan = build_plan,
					 .probe_attnums = join->probe_attnums,
					 .hash_clauses = bind_hash_clauses(join, build_plan),
					 .join_quals = bind_build_vars(join->join_quals, join),
					 .filter = bind_build_vars(join->filter, join),
					 .consumer = add_joined_rows,
					 .consumer_arg = scan};

	return join_create(input_program(scan->input), &spec);
}

GroupScan *
group_scan_create(ScanInput *input, const Pipeline *pipeline)
{
	GroupScan *scan = palloc0(sizeof(GroupScan));
	Program *program = input_program(input);
	const PipelineGroups *groups = &pipeline->groups;
	const PipelineJoin *join =
		pipeline->joins != NIL ? linitial(pipeline->joins) : NULL;

	Assert(pipeline->output == OUTPUT_GROUPS);
	Assert(list_length(pipeline->joins) <= 1);
	scan->input = input;
	if (join)
		scan->join = create_join(scan, join);
	scan->aggregation = aggregation_create(
		program, bind_build_vars(groups->keys, join), groups->equalities,
		bind_build_vars(groups->aggrefs, join));

	/* The columns after the aggregates are never filled in. */
	ExecStoreAllNullTuple(input->node->ss.ss_ScanTupleSlot);
	return scan;
}

static void
read_input(GroupScan *scan)
{
	ScanInput *input = scan->input;
	bool has_input = aggregation_begin(scan->aggregation);

	if (has_input && scan->join)
		has_input = join_begin(scan->join);
	while (has_input && input_next_batch(input))
	{
		MemoryContext outer =
			MemoryContextSwitchTo(batch_memory(input->batch));

		input_filter(input, 0, &input->rows);
		if (input->rows.count > 0 && scan->join)
			join_batch(scan->join, input->batch, &input->rows);
		else if (input->rows.count > 0)
			aggregation_add(scan->aggregation, &input->rows);
		MemoryContextSwitchTo(outer);
	}
	if (scan->join)
		join_end(scan->join);
	aggregation_end_input(scan->aggregation);
	scan->input_is_read = true;
}

TupleTableSlot *
group_scan_next(GroupScan *scan)
{
	TupleTableSlot *slot = scan->input->node->ss.ss_ScanTupleSlot;

	if (!scan->input_is_read)
		read_input(scan);
	ExecClearTuple(slot);
	if (aggregation_next(scan->aggregation, slot->tts_values,
						 slot->tts_isnull))
		ExecStoreVirtualTuple(slot);
	return slot;
}

void
group_scan_reset(GroupScan *scan)
{
	aggregation_reset(scan->aggregation);
	scan->input_is_read = false;
}

int64
group_scan_join_disk_bytes(const GroupScan *scan)
{
	return scan->join ? join_disk_bytes(scan->join) : 0;
}

Aggregation *
group_scan_aggregation(const GroupScan *scan)
{
	return scan->aggregation;
}
