/*
 * correlation.c
 *		Finds the conditions by which a subquery depends on an outer row.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "exec/prune.h"
#include "plan/correlation.h"

Bitmapset *
outer_params(PlannerInfo *root)
{
	Bitmapset *ids = NULL;
	ListCell *cell;

	while ((root = root->parent_root) != NULL)
	{
		foreach(cell, root->plan_params)
			ids = bms_add_member(ids,
								 lfirst_node(PlannerParamItem, cell)->paramId);
	}
	return ids;
}

List *
correlation_keys(PlannerInfo *root, RelOptInfo *rel)
{
	Bitmapset *params = outer_params(root);
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, params != NULL ? rel->baserestrictinfo : NIL)
	{
		RestrictInfo *condition = lfirst(cell);
		const OpExpr *op = (const OpExpr *) condition->clause;
		int side;

		if (!is_opclause(op) || list_length(op->args) != 2 ||
			condition->pseudoconstant)
			continue;
		side = contain_var_clause(linitial(op->args)) ? 1 : 0;
		if (!contain_var_clause(list_nth(op->args, side)) &&
			bms_overlap(executor_params(list_nth(op->args, side)), params) &&
			op_hashjoinable(op->opno, exprType(linitial(op->args))))
			keys = lappend(keys, condition);
	}
	return keys;
}
