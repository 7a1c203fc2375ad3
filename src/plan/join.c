/*
 * join.c
 *		Joins that a scan can make itself, on the way to its groups.
 *
 * Building a tuple for each row only to look it up in a small table and then
 * aggregate it takes several times as long as reading the files.  So in a
 * query of two tables, the other one's plan may be put under our node.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "executor/nodeHash.h"
#include "foreign/fdwapi.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/restrictinfo.h"

#include "plan/conditions.h"
#include "plan/estimate.h"
#include "plan/plan.h"
#include "plan/join.h"
#include "vector/group/group.h"
#include "vector/join/join.h"

/* Bytes that a row and a value take in memory, beyond their width. */
#define ROW_OVERHEAD 36
#define VALUE_OVERHEAD 8

/* How far over the limit a table may go if all its rows pass its filter. */
#define WORST_CASE_FACTOR 4

static bool
is_our_table(const RelOptInfo *rel)
{
	return rel->reloptkind == RELOPT_BASEREL && rel->fdwroutine != NULL &&
		   rel->fdwroutine->GetForeignRelSize == hiveGetForeignRelSize &&
		   rel->fdw_private != NULL;
}

/*
 * This join cannot spill.  So it takes only a table whose size is known from
 * its files or its text, and not just guessed as that of a subquery is.
 */
static bool
fits_in_memory(PlannerInfo *root, const RelOptInfo *rel)
{
	const RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	double limit = (double) get_hash_memory_limit();
	double width = ROW_OVERHEAD + rel->reltarget->width +
				   VALUE_OVERHEAD * list_length(rel->reltarget->exprs);
	bool is_measured =
		entry->rtekind == RTE_VALUES ||
		(entry->rtekind == RTE_RELATION && !entry->inh &&
		 (entry->relkind != RELKIND_FOREIGN_TABLE || is_our_table(rel)));

	return is_measured && rel->rows * width <= limit &&
		   rel->tuples * width <= limit * WORST_CASE_FACTOR;
}

static bool
is_hashed(const RestrictInfo *condition)
{
	/* With only two tables, each side of such a clause has one. */
	return condition->can_join && OidIsValid(condition->hashjoinoperator) &&
		   join_can_hash((OpExpr *) condition->clause);
}

void
note_join(PlannerInfo *root, RelOptInfo *joinrel, RelOptInfo *outerrel,
		  RelOptInfo *innerrel, JoinType type, JoinPathExtraData *extra)
{
	ScanJoin join = {type, innerrel};
	List *others = NIL;
	Node *clauses;
	ListCell *cell;

	if (!is_our_table(outerrel) || innerrel->reloptkind != RELOPT_BASEREL ||
		bms_num_members(root->all_baserels) != 2 ||
		(type != JOIN_INNER && type != JOIN_LEFT && type != JOIN_SEMI &&
		 type != JOIN_ANTI))
		return;

	/* These need a node of their own between the tables and the groups. */
	if (root->placeholder_list != NIL || root->hasPseudoConstantQuals ||
		innerrel->lateral_relids != NULL)
		return;

	clauses = (Node *) extract_actual_clauses(extra->restrictlist, false);
	if (expr_has_effects(clauses) || !is_batch_expression(clauses, outerrel) ||
		!fits_in_memory(root, innerrel))
		return;

	foreach(cell, extra->restrictlist)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (IS_OUTER_JOIN(type) &&
			RINFO_IS_PUSHED_DOWN(condition, joinrel->relids))
			join.filtering = lappend(join.filtering, condition);
		else if (is_hashed(condition) &&
				 list_length(join.hashed) < MAX_GROUP_KEYS)
			join.hashed = lappend(join.hashed, condition->clause);
		else
			others = lappend(others, condition);
	}
	if (join.hashed == NIL)
		return;
	join.matching = order_conditions(root, others);
	join.filtering = order_conditions(root, join.filtering);
	((TableEstimate *) outerrel->fdw_private)->join =
		memcpy(palloc(sizeof(join)), &join, sizeof(join));
}

const ScanJoin *
find_scan_join(const RelOptInfo *rel)
{
	return is_our_table(rel) ? ((TableEstimate *) rel->fdw_private)->join :
							   NULL;
}

static RowExpr *
make_row(List *fields)
{
	RowExpr *row = makeNode(RowExpr);

	row->args = fields;
	row->row_typeid = RECORDOID;
	row->location = -1;
	return row;
}

/*
 * In fdw_exprs, a column could not appear both as ON sees it and as it is
 * above an outer join.  So the lists go in the scan tuple, as a row of rows
 * that is never computed and that no query can spell.
 */
Expr *
pack_join(List *parts)
{
	List *rows = NIL;
	ListCell *cell;

	foreach(cell, parts)
		rows = lappend(rows, make_row(lfirst(cell)));
	return (Expr *) make_row(rows);
}

List *
join_part(const ForeignScan *plan, JoinPart part)
{
	const RowExpr *rows =
		castNode(RowExpr, llast_node(TargetEntry, plan->fdw_scan_tlist)->expr);

	return list_nth_node(RowExpr, rows->args, part)->args;
}
