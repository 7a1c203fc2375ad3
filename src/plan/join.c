/*
 * join.c
 *		Finds the joins that a scan can make itself, on the way to its groups.
 *
 * Building a tuple for each row, only to look it up in a small table and then
 * aggregate it, takes several times as long as reading the files.  So in a
 * query on two tables, the plan for the small one may be put below our node.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "executor/nodeHash.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "plan/conditions.h"
#include "plan/estimate.h"
#include "plan/join.h"
#include "plan/rows.h"
#include "vector/group/group_table.h"
#include "vector/join/join.h"

/* How far over the limit a table may go if all its rows pass its filter. */
#define WORST_CASE_FACTOR 4

/*
 * A join that spills to disk is no quicker than PostgreSQL's.  So we take only
 * a table whose size is known from its files or from the query's text, and is
 * not just guessed, as the size of a subquery is.
 */
static bool
is_likely_to_fit(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	double limit = (double) get_hash_memory_limit();
	double width = join_row_bytes(list_length(rel->reltarget->exprs),
								  rel->reltarget->width);
	bool is_measured =
		entry->rtekind == RTE_VALUES ||
		(entry->rtekind == RTE_RELATION && !entry->inh &&
		 (entry->relkind != RELKIND_FOREIGN_TABLE || is_hivefdw_scan(rel)));

	return is_measured && rel->rows * width <= limit &&
		   rel->tuples * width <= limit * WORST_CASE_FACTOR;
}

static bool
can_join(PlannerInfo *root, RelOptInfo *probe_rel, RelOptInfo *build_rel,
		 JoinType type, List *restrictlist)
{
	Node *clauses;

	/* The join must be the whole of FROM, and not one of partitions. */
	if (!is_hivefdw_scan(probe_rel) ||
		probe_rel->reloptkind != RELOPT_BASEREL ||
		build_rel->reloptkind != RELOPT_BASEREL ||
		bms_num_members(root->all_baserels) != 2)
		return false;

	/* The other kinds return build rows that match nothing. */
	if (type != JOIN_INNER && type != JOIN_LEFT && type != JOIN_SEMI &&
		type != JOIN_ANTI)
		return false;

	/* These need a node of their own between the tables and the groups. */
	if (root->placeholder_list != NIL || root->hasPseudoConstantQuals ||
		build_rel->lateral_relids != NULL)
		return false;

	clauses = (Node *) extract_actual_clauses(restrictlist, false);
	return !expr_has_effects(clauses) &&
		   is_batch_expression(clauses, probe_rel) &&
		   is_likely_to_fit(root, build_rel);
}

static bool
is_hash_clause(const RestrictInfo *condition)
{
	/* As there are only two tables, each side of such a clause has one. */
	return condition->can_join && OidIsValid(condition->hashjoinoperator) &&
		   OidIsValid(get_commutator(condition->hashjoinoperator)) &&
		   join_can_hash((OpExpr *) condition->clause);
}

static VectorForm
form_of_expr(const Node *expr)
{
	return form_of_type(getBaseType(exprType(expr)));
}

/*
 * Have the build plan return its side of a hash clause, so that the join can
 * measure the keys and write them to disk like any other column.
 */
static void
add_build_key(ScanJoin *join, const RestrictInfo *condition)
{
	PathTarget *target = join->build_target;
	Node *key = bms_overlap(condition->left_relids, join->build_rel->relids) ?
					get_leftop(condition->clause) :
					get_rightop(condition->clause);
	ListCell *cell;

	/* There is no need to hold a varchar a second time as text. */
	while (IsA(key, RelabelType) &&
		   form_of_expr(key) ==
			   form_of_expr((Node *) ((RelabelType *) key)->arg))
		key = (Node *) ((RelabelType *) key)->arg;

	add_new_column_to_pathtarget(target, (Expr *) key);
	foreach(cell, target->exprs)
	{
		if (equal(lfirst(cell), key))
			break;
	}
	join->step.build_keys = lappend_int(
		join->step.build_keys, list_cell_number(target->exprs, cell) + 1);
	join->step.hash_clauses =
		lappend(join->step.hash_clauses, condition->clause);
}

void
consider_join(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *probe_rel,
			  RelOptInfo *build_rel, JoinType type, List *restrictlist)
{
	List *join_quals = NIL;
	List *filter = NIL;
	ScanJoin *join;
	ListCell *cell;

	if (!can_join(root, probe_rel, build_rel, type, restrictlist))
		return;

	join = palloc0(sizeof(ScanJoin));
	join->build_rel = build_rel;
	join->build_target = copy_pathtarget(build_rel->reltarget);
	foreach(cell, restrictlist)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (IS_OUTER_JOIN(type) &&
			RINFO_IS_PUSHED_DOWN(condition, joinrel->relids))
			filter = lappend(filter, condition);
		else if (is_hash_clause(condition) &&
				 list_length(join->step.hash_clauses) < MAX_GROUP_KEYS)
			add_build_key(join, condition);
		else
			join_quals = lappend(join_quals, condition);
	}
	if (join->step.hash_clauses == NIL)
		return;

	join->step.type = type;
	join->step.build_vars = build_rel->reltarget->exprs;
	join->step.join_quals = order_conditions(root, join_quals);
	join->step.filter = order_conditions(root, filter);
	((TableEstimate *) probe_rel->fdw_private)->join = join;
}

const ScanJoin *
find_scan_join(const RelOptInfo *rel)
{
	return is_hivefdw_scan(rel) ? ((TableEstimate *) rel->fdw_private)->join :
								  NULL;
}

Path *
join_build_path(PlannerInfo *root, const ScanJoin *join, Path *path)
{
	PathTarget *target = join->build_target;

	if (path == NULL || equal(path->pathtarget->exprs, target->exprs))
		return path;
	return (Path *) create_projection_path(
		root, join->build_rel, path, set_pathtarget_cost_width(root, target));
}
