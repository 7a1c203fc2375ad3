/*
 * explain.c
 *		What EXPLAIN says of a scan.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

#include "compat.h"
#include "exec/explain.h"
#include "plan/plan.h"
#include "plan/join.h"
#include "exec/scan_state.h"

/*
 * A wrapper is not told of the nodes above its own, where the deparser would
 * look for the source of a parameter.  So have it print just the number,
 * except for the outputs of a subquery that is part of the expression.
 */
static Node *
number_params(Node *node, List *outputs)
{
	if (node != NULL && IsA(node, SubPlan))
		outputs = list_concat_copy(outputs, ((SubPlan *) node)->paramIds);
	node = expression_tree_mutator(node, number_params, outputs);
	if (node != NULL && IsA(node, Param) &&
		!list_member_int(outputs, ((Param *) node)->paramid))
		((Param *) node)->paramkind = PARAM_EXTERN;
	return node;
}

static char *
deparse(ForeignScanState *node, void *expr, ExplainState *es)
{
	List *context =
		set_deparse_context_plan(es->deparse_cxt, node->ss.ps.plan, NIL);

	return deparse_expression(number_params(expr, NIL), context,
							  es->verbose || outerPlanState(node) != NULL,
							  false);
}

static void
show_all_of(ForeignScanState *node, const char *label, List *conditions,
			ExplainState *es)
{
	if (conditions != NIL)
		ExplainPropertyText(
			label, deparse(node, make_ands_explicit(conditions), es), es);
}

static void
show_conditions(ForeignScanState *node, const char *label, bool interpreted,
				ExplainState *es)
{
	const HiveScanState *state = node->fdw_state;
	List *shown = NIL;
	ListCell *condition;
	ListCell *test;

	forboth(condition, state->conditions, test, state->tests)
	{
		if (expr_is_interpreted(lfirst(test)) == interpreted)
			shown = lappend(shown, lfirst(condition));
	}
	show_all_of(node, label, shown, es);
}

static void
show_join(ForeignScanState *node, ExplainState *es)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	int type = intVal(list_nth(plan->fdw_private, PLAN_JOIN_TYPE));
	const char *label = type == JOIN_LEFT ? "Batch Left Join" :
						type == JOIN_SEMI ? "Batch Semi Join" :
						type == JOIN_ANTI ? "Batch Anti Join" :
											"Batch Join";

	show_all_of(node, label,
				list_concat_copy(join_part(plan, JOIN_HASHED),
								 join_part(plan, JOIN_MATCHING)),
				es);
	show_all_of(node, "Batch Filter After Join",
				join_part(plan, JOIN_FILTERING), es);
}

static void
show_list(ForeignScanState *node, const char *label, List *exprs,
		  ExplainState *es)
{
	List *texts = NIL;
	ListCell *cell;

	foreach(cell, exprs)
		texts = lappend(texts, deparse(node, lfirst(cell), es));
	if (texts != NIL)
		ExplainPropertyList(label, texts, es);
}

static char *
deparse_count(ForeignScanState *node, Node *count, ExplainState *es)
{
	if (IsA(count, Const) && !((Const *) count)->constisnull)
		return psprintf(INT64_FORMAT,
						DatumGetInt64(((Const *) count)->constvalue));
	return deparse(node, count, es);
}

static void
show_limit(ForeignScanState *node, ExplainState *es)
{
	List *exprs = ((ForeignScan *) node->ss.ps.plan)->fdw_exprs;
	List *counts = list_nth(exprs, EXPRS_COUNTS);
	char *text;

	if (counts == NIL)
		return;
	text = deparse_count(node, linitial(counts), es);
	if (list_length(counts) > 1)
		text = psprintf("%s + %s", text,
						deparse_count(node, lsecond(counts), es));
	show_list(node, "Batch Top-N Key", list_nth(exprs, EXPRS_SORT_KEYS), es);
	ExplainPropertyText("Batch Limit", text, es);
}

/* As PostgreSQL does, leave out zeros in the text format only. */
static void
show_count(const char *label, const char *unit, int64 count, ExplainState *es)
{
	if (count > 0 || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger(label, unit, count, es);
}

static void
show_work_done(ForeignScanState *node, ExplainState *es)
{
	const HiveScanState *state = node->fdw_state;
	const Instrumentation *counters = node->ss.ps.instrument;

	if (state->conditions != NIL)
		show_count(
			"Rows Removed in Scan", NULL,
			(int64) rint(counters->nfiltered2 / Max(counters->nloops, 1)), es);
	if (state->program)
		show_count("Values Computed Singly", NULL,
				   program_slow_values(state->program) +
					   state->others_slow_values,
				   es);
	if (state->aggregation)
		show_count("Disk Usage", "kB",
				   (aggregation_disk_bytes(state->aggregation) + 1023) / 1024,
				   es);
}

void
hiveExplainForeignScan(ForeignScanState *node, ExplainState *es)
{
	HiveScanState *state = node->fdw_state;

	/* The node's heading names no table then. */
	if (state->aggregation)
		ExplainPropertyText("Table", feed_table(state->feed)->name, es);

	show_conditions(node, "Batch Filter", false, es);
	show_conditions(node, "Row Filter", true, es);
	if (state->join)
		show_join(node, es);
	show_list(node, "Batch Group Key", state->keys, es);
	show_list(node, "Batch Aggregates", state->aggrefs, es);
	if (!state->aggregation)
		show_limit(node, es);
	if (es->analyze && node->ss.ps.instrument)
		show_work_done(node, es);
	feed_explain(state->feed, es);
}
