/*
 * groups.c
 *		Plans in which the scan itself groups and aggregates.
 *
 * The node's scan tuple has the keys and then the aggregates.  HAVING and the
 * select list are computed from that by the executor.  A parallel node returns
 * finished groups too, so all that it needs above it is a Gather.
 *
 * The rows may first be joined to another table, whose plan is then the node's
 * outer plan: see plan_join.c.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "plan/conditions.h"
#include "plan/estimate.h"
#include "exec/feed.h"
#include "plan/plan.h"
#include "plan/groups.h"
#include "plan/join.h"
#include "vector/group/aggregate.h"

/* Costs in units of cpu_operator_cost. */
#define KEY_COST 0.4
#define AGGREGATE_COST 0.2
#define GROUP_COST 2
#define LOOKUP_ROW_COST 4

/*
 * The planner takes costs within 1% for equal, and may then leave the grouping
 * to the executor.  That is never quicker, so keep clear of a tie.
 */
#define TIE_BREAKER 0.97

/* What a path's fdw_private holds. */
typedef enum PathItem
{
	PATH_RELID, /* an Integer: the table's place in the range table */
	PATH_KEYS,
	PATH_EQUALITIES,
	PATH_AGGREFS,
	PATH_HAVING
} PathItem;

static set_join_pathlist_hook_type next_join_hook;
static create_upper_paths_hook_type next_upper_hook;

typedef struct GroupRequest
{
	RelOptInfo *baserel;
	const ScanJoin *join; /* or NULL */
	double input_rows;
	PathTarget *target;
	List *having;
	List *keys;
	List *equalities;
	List *aggrefs;
	double ngroups;
	double output_rows;
} GroupRequest;

/* Collects the aggregates.  Returns true if anything else but keys is used. */
static bool
needs_more_than_groups(Node *node, GroupRequest *request)
{
	if (node == NULL || list_member(request->keys, node))
		return false;
	if (IsA(node, Aggref))
	{
		request->aggrefs = list_append_unique(request->aggrefs, node);
		return false;
	}
	if (IsA(node, Var) || IsA(node, GroupingFunc))
		return true;
	return expression_tree_walker(node, needs_more_than_groups, request);
}

static bool
can_group(PlannerInfo *root, GroupRequest *request, List *clauses, List *tlist)
{
	RelOptInfo *baserel = request->baserel;
	Node *inputs;
	ListCell *cell;

	/* An inheritance parent has no estimate: its children are scanned. */
	if (!enable_pushdown || !IS_SIMPLE_REL(baserel) ||
		baserel->fdw_private == NULL || IS_DUMMY_REL(baserel) ||
		baserel->lateral_relids != NULL || root->parse->hasTargetSRFs)
		return false;

	/* Volatile functions are to be called row by row, in the query's order. */
	if (!can_push_conditions(baserel) ||
		contain_volatile_functions((Node *) baserel->baserestrictinfo))
		return false;

	foreach(cell, clauses)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Node *key = get_sortgroupclause_expr(clause, tlist);

		/* A Param would vanish from fdw_exprs, as a column of the node. */
		if (!clause->hashable || IsA(key, Param))
			return false;
		request->keys = lappend(request->keys, key);
		request->equalities = lappend_oid(request->equalities, clause->eqop);
	}
	if (needs_more_than_groups((Node *) request->target->exprs, request) ||
		needs_more_than_groups((Node *) request->having, request))
		return false;

	inputs = (Node *) list_make2(request->keys, request->aggrefs);
	return !expr_has_effects(inputs) && is_batch_expression(inputs, baserel) &&
		   aggregation_is_supported(list_length(request->keys),
									request->aggrefs);
}

/* For each row that is aggregated. */
static Cost
grouping_cost(PlannerInfo *root, const GroupRequest *request)
{
	List *inputs = list_copy(request->keys);
	double units = KEY_COST * list_length(request->keys);
	QualCost computing;
	ListCell *cell;

	foreach(cell, request->aggrefs)
	{
		Aggref *aggref = lfirst_node(Aggref, cell);

		inputs = lappend(list_concat(inputs, aggref->args), aggref->aggfilter);
		units += AGGREGATE_COST;
		if (aggref->aggdistinct != NIL)
			units += KEY_COST * (list_length(request->keys) + 1);
	}
	cost_qual_eval(&computing, inputs, root);
	return units * cpu_operator_cost +
		   computing.per_tuple * BATCH_COST_FACTOR +
		   other_columns_cost((Node *) inputs, request->baserel);
}

/* For each row that passes the conditions. */
static Cost
joining_cost(PlannerInfo *root, const GroupRequest *request)
{
	const ScanJoin *join = request->join;
	List *clauses;
	QualCost testing;

	if (join == NULL)
		return 0;
	clauses = list_make3(join->hashed, join->matching, join->filtering);
	cost_qual_eval(&testing, clauses, root);
	return KEY_COST * list_length(join->hashed) * cpu_operator_cost +
		   testing.per_tuple * BATCH_COST_FACTOR +
		   other_columns_cost((Node *) clauses, request->baserel);
}

/* "other" is the joined table's path, which each process runs in full. */
static Path *
groups_path(PlannerInfo *root, RelOptInfo *rel, const GroupRequest *request,
			Path *other, int workers)
{
	RelOptInfo *baserel = request->baserel;
	double divisor = parallel_divisor(workers);
	QualCost having;
	Cost before;
	Cost after;
	Path *path;

	cost_qual_eval(&having, request->having, root);
	before = scan_startup_cost(baserel, workers) + having.startup +
			 request->target->cost.startup +
			 (filtered_read_cost(baserel) +
			  baserel->rows * joining_cost(root, request) +
			  request->input_rows * grouping_cost(root, request) +
			  request->ngroups * GROUP_COST * cpu_operator_cost) /
				 divisor;
	if (other)
		before += other->total_cost +
				  other->rows * LOOKUP_ROW_COST * cpu_operator_cost;
	after = (request->ngroups * (cpu_operator_cost + having.per_tuple) +
			 request->output_rows * request->target->cost.per_tuple) /
			divisor;

	path = compat_upper_path(
		root, rel, request->target,
		clamp_row_est(request->output_rows / divisor), before * TIE_BREAKER,
		(before + after) * TIE_BREAKER, other,
		list_make5(makeInteger((int) baserel->relid), request->keys,
				   request->equalities, request->aggrefs, request->having));
	set_path_workers(path, workers);
	return path;
}

static void
add_groups_paths(PlannerInfo *root, RelOptInfo *rel, GroupRequest *request)
{
	RelOptInfo *baserel = request->baserel;
	const RelOptInfo *joined = request->join ? request->join->other : NULL;
	int workers = ((TableEstimate *) baserel->fdw_private)->workers;
	Path *other = joined ? joined->cheapest_total_path : NULL;

	request->ngroups = estimate_num_groups(root, request->keys,
										   request->input_rows, NULL, NULL);
	request->output_rows = clamp_row_est(
		request->ngroups *
		clauselist_selectivity(root, request->having, 0, JOIN_INNER, NULL));

	/* Above a join with a local table, the relation has no wrapper yet. */
	rel->serverid = baserel->serverid;
	rel->fdwroutine = baserel->fdwroutine;
	add_path(rel, groups_path(root, rel, request, other, 0));

	other = joined ? get_cheapest_parallel_safe_total_inner(joined->pathlist) :
					 NULL;
	if (!rel->consider_parallel || workers == 0 || (joined && !other))
		return;
	add_path(rel,
			 (Path *) create_gather_path(
				 root, rel, groups_path(root, rel, request, other, workers),
				 request->target, NULL, &request->output_rows));

	/* This lets workers sort the groups, or aggregate them again. */
	if (request->keys != NIL)
		add_partial_path(rel, groups_path(root, rel, request, other, workers));
}

static void
consider_groups(PlannerInfo *root, UpperRelationKind stage,
				GroupRequest request, RelOptInfo *rel, void *extra)
{
	const Query *query = root->parse;

	if (stage == UPPERREL_GROUP_AGG && query->groupingSets == NIL)
	{
		const GroupPathExtraData *grouping = extra;

		request.target = rel->reltarget;
		request.having = (List *) grouping->havingQual;
		if (can_group(root, &request, query->groupClause,
					  grouping->targetList))
			add_groups_paths(root, rel, &request);
	}
	else if (stage == UPPERREL_DISTINCT && !query->hasDistinctOn)
	{
		request.target = root->upper_targets[UPPERREL_DISTINCT];
		if (can_group(root, &request, query->distinctClause,
					  root->processed_tlist))
			add_groups_paths(root, rel, &request);
	}
}

void
hiveGetForeignUpperPaths(PlannerInfo *root, UpperRelationKind stage,
						 RelOptInfo *input_rel, RelOptInfo *output_rel,
						 void *extra)
{
	consider_groups(root, stage,
					(GroupRequest){input_rel, NULL, input_rel->rows},
					output_rel, extra);
}

/* The planner asks no wrapper about a join with a local table, hence hooks. */
static void
join_paths_hook(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outerrel,
				RelOptInfo *innerrel, JoinType type, JoinPathExtraData *extra)
{
	if (next_join_hook)
		next_join_hook(root, joinrel, outerrel, innerrel, type, extra);
	note_join(root, joinrel, outerrel, innerrel, type, extra);
}

static void
upper_paths_hook(PlannerInfo *root, UpperRelationKind stage,
				 RelOptInfo *input_rel, RelOptInfo *output_rel, void *extra)
{
	if (next_upper_hook)
		next_upper_hook(root, stage, input_rel, output_rel, extra);
	if (input_rel == NULL || input_rel->reloptkind != RELOPT_JOINREL ||
		IS_DUMMY_REL(input_rel))
		return;

	for (int relid = -1;
		 (relid = bms_next_member(root->all_baserels, relid)) >= 0;)
	{
		RelOptInfo *baserel = find_base_rel(root, relid);
		GroupRequest request = {baserel, find_scan_join(baserel),
								input_rel->rows};

		if (request.join)
			consider_groups(root, stage, request, output_rel, extra);
	}
}

void
install_planner_hooks(void)
{
	next_join_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = join_paths_hook;
	next_upper_hook = create_upper_paths_hook;
	create_upper_paths_hook = upper_paths_hook;
}

static bool
collect_params(Node *node, List **params)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		*params = lappend(*params, node);
	return expression_tree_walker(node, collect_params, params);
}

/*
 * The planner will make fdw_exprs refer to the scan tuple, so the columns of
 * the conditions are put at its end, where they stay NULL.  And it looks for
 * parameters only in fdw_exprs, so those of the scan tuple are repeated there.
 */
ForeignScan *
make_groups_plan(PlannerInfo *root, ForeignPath *path, List *tlist,
				 Plan *other)
{
	List *items = path->fdw_private;
	RelOptInfo *baserel =
		find_base_rel(root, intVal(list_nth(items, PATH_RELID)));
	List *outputs = list_concat_copy(list_nth(items, PATH_KEYS),
									 list_nth(items, PATH_AGGREFS));
	List *conditions = order_conditions(root, baserel->baserestrictinfo);
	const ScanJoin *join = other ? find_scan_join(baserel) : NULL;
	List *scan_tlist = NIL;
	List *params = NIL;
	ListCell *cell;

	foreach(cell, outputs)
		scan_tlist =
			lappend(scan_tlist,
					makeTargetEntry(copyObject(lfirst(cell)),
									(AttrNumber) (list_length(scan_tlist) + 1),
									NULL, false));
	scan_tlist = add_to_flat_tlist(
		scan_tlist,
		pull_var_clause((Node *) conditions, PVC_RECURSE_PLACEHOLDERS));
	if (join)
		scan_tlist = add_to_flat_tlist(
			scan_tlist, list_make1(pack_join(list_make4(
							get_tlist_exprs(other->targetlist, true),
							join->hashed, join->matching, join->filtering))));
	collect_params((Node *) scan_tlist, &params);

	return make_foreignscan(
		tlist, list_nth(items, PATH_HAVING), 0, list_make2(conditions, params),
		list_make3(feed_plan(baserel), list_nth(items, PATH_EQUALITIES),
				   makeInteger(join ? (int) join->type : -1)),
		scan_tlist, NIL, other);
}

Node *
restore_columns(Node *node, List *scan_tlist)
{
	if (node != NULL && IsA(node, Var) && ((Var *) node)->varno == INDEX_VAR)
		return (Node *) list_nth_node(TargetEntry, scan_tlist,
									  ((Var *) node)->varattno - 1)
			->expr;
	return expression_tree_mutator(node, restore_columns, scan_tlist);
}
