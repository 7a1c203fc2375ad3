/*
 * limit.c
 *		What a scan may make of its query's LIMIT and ORDER BY.
 *
 * The Sort and the Limit stay in the plan.  So it is enough that a scan keeps
 * the first rows of its own, and that holds for each parallel worker and each
 * partition of a parent alike.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parse_coerce.h"

#include "plan/conditions.h"
#include "plan/estimate.h"
#include "plan/limit.h"
#include "vector/expr/expr.h"

static bool
combines_rows(const PlannerInfo *root)
{
	const Query *query = root->parse;

	return query->hasAggs || query->groupClause != NIL ||
		   query->groupingSets != NIL || root->hasHavingQual;
}

bool
may_stop_early(PlannerInfo *root)
{
	return root->tuple_fraction > 0 && root->parse->sortClause == NIL &&
		   !combines_rows(root);
}

/* Does each row of the scan make just one row for the Limit to count? */
static bool
feeds_limit(PlannerInfo *root, RelOptInfo *baserel)
{
	const Query *query = root->parse;

	return query->limitCount != NULL && query->commandType == CMD_SELECT &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON &&
		   !combines_rows(root) && query->distinctClause == NIL &&
		   !query->hasWindowFuncs && !query->hasTargetSRFs &&
		   query->rowMarks == NIL && can_push_conditions(baserel);
}

/* From the columns of the query's table to those of one of its descendants. */
static Node *
translate(PlannerInfo *root, Node *node, Index relid)
{
	AppendRelInfo *link =
		root->append_rel_array ? root->append_rel_array[relid] : NULL;

	if (link == NULL)
		return node;
	return adjust_appendrel_attrs(
		root, translate(root, node, link->parent_relid), 1, &link);
}

static bool
can_compute(PlannerInfo *root, RelOptInfo *baserel, Node *node)
{
	const TableEstimate *estimate = baserel->fdw_private;

	return !expr_has_effects(node) && is_batch_expression(node, baserel) &&
		   baserel->lateral_relids == NULL &&
		   (!baserel->consider_parallel || estimate->workers == 0 ||
			is_parallel_safe(root, node));
}

ScanLimit
find_scan_limit(PlannerInfo *root, RelOptInfo *baserel)
{
	const Query *query = root->parse;
	ScanLimit none = {0};
	ScanLimit limit = {0};

	/* LIMIT ALL is a constant NULL. */
	if (!feeds_limit(root, baserel) ||
		(IsA(query->limitCount, Const) &&
		 ((Const *) query->limitCount)->constisnull))
		return none;
	limit.counts = list_make1(query->limitCount);
	if (query->limitOffset)
		limit.counts = lappend(limit.counts, query->limitOffset);
	if (!can_compute(root, baserel, (Node *) limit.counts))
		return none;
	if (query->sortClause == NIL)
		return limit;

	/* Volatile conditions are tested a row at a time, not a batch. */
	if (!enable_pushdown ||
		contain_volatile_functions((Node *) baserel->baserestrictinfo))
		return none;
	limit.orders = query->sortClause;
	limit.with_ties = query->limitOption == LIMIT_OPTION_WITH_TIES;
	limit.keys = (List *) translate(
		root,
		(Node *) get_sortgrouplist_exprs(limit.orders, root->processed_tlist),
		baserel->relid);
	return can_compute(root, baserel, (Node *) limit.keys) ? limit : none;
}

/* In random order, the n'th row is among the best k so far k times in n. */
double
limited_rows(PlannerInfo *root, const ScanLimit *limit, double rows)
{
	double wanted = root->limit_tuples;

	if (limit->keys == NIL || wanted <= 0 || wanted >= rows)
		return rows;
	return clamp_row_est(wanted * (1 + log(rows / wanted)));
}

/*
 * PostgreSQL computes the sort keys and the cheap outputs before it sorts, and
 * so reports an overflow or a division by zero in any row.  We do the same for
 * those that are numbers.
 */
List *
checked_outputs(PlannerInfo *root, RelOptInfo *baserel, const ScanLimit *limit)
{
	PathTarget *before_sort = root->upper_targets[UPPERREL_GROUP_AGG];
	List *checked = NIL;
	ListCell *cell;

	/* The planner's subquery for min() or max() has no such target. */
	if (limit->keys == NIL || before_sort == NULL)
		return NIL;
	foreach(cell, before_sort->exprs)
	{
		Node *output = translate(root, lfirst(cell), baserel->relid);

		if (!IsA(output, Var) &&
			TypeCategory(exprType(output)) == TYPCATEGORY_NUMERIC &&
			can_compute(root, baserel, output))
			checked = lappend(checked, output);
	}
	return checked;
}
