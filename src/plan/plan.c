/*
 * plan.c
 *		The planner's callbacks for a scan of one table.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "compat.h"
#include "plan/conditions.h"
#include "plan/estimate.h"
#include "exec/feed.h"
#include "plan/plan.h"
#include "plan/groups.h"
#include "plan/limit.h"

void
hiveGetForeignRelSize(PlannerInfo *root, RelOptInfo *baserel, Oid relid)
{
	ScanLimit limit;

	baserel->fdw_private = estimate_table(root, baserel, relid);
	limit = find_scan_limit(root, baserel);
	baserel->rows = limited_rows(root, &limit, baserel->rows);
}

bool
hiveIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *rel,
							  RangeTblEntry *rte)
{
	return true;
}

/*
 * Only the leader may list files, and it can pass them on only to a scan that
 * is parallel-aware.  So no other may run in a worker.
 */
void
set_path_workers(Path *path, int workers)
{
	path->parallel_aware = workers > 0;
	path->parallel_safe = workers > 0;
	path->parallel_workers = workers;
}

static Path *
scan_path(PlannerInfo *root, RelOptInfo *baserel, int workers)
{
	const TableEstimate *estimate = baserel->fdw_private;
	List *sort_keys = find_scan_limit(root, baserel).keys;
	double divisor = parallel_divisor(workers);
	double built =
		can_push_conditions(baserel) ? baserel->rows : estimate->rows;
	Cost startup = scan_startup_cost(baserel, workers);
	Cost run = filtered_read_cost(baserel);
	Path *path;

	run += built *
		   (cpu_tuple_cost +
			other_columns_cost((Node *) baserel->reltarget->exprs, baserel));
	if (sort_keys != NIL)
		run +=
			estimate->rows * other_columns_cost(linitial(sort_keys), baserel);

	path =
		compat_scan_path(root, baserel, clamp_row_est(baserel->rows / divisor),
						 startup, startup + run / divisor, NIL);
	set_path_workers(path, workers);
	return path;
}

void
hiveGetForeignPaths(PlannerInfo *root, RelOptInfo *baserel, Oid relid)
{
	const TableEstimate *estimate = baserel->fdw_private;

	add_path(baserel, scan_path(root, baserel, 0));
	if (baserel->consider_parallel && baserel->lateral_relids == NULL &&
		estimate->workers > 0)
		add_partial_path(baserel, scan_path(root, baserel, estimate->workers));
}

static ForeignScan *
make_rows_plan(PlannerInfo *root, RelOptInfo *baserel, List *tlist,
			   List *scan_clauses)
{
	ScanLimit limit = find_scan_limit(root, baserel);
	List *outside = extract_actual_clauses(scan_clauses, false);
	List *inside = NIL;
	List *columns;

	if (enable_pushdown && is_batch_expression((Node *) outside, baserel))
	{
		/* Those that are pseudoconstant are tested by a node above. */
		inside =
			list_difference_ptr(order_conditions(root, scan_clauses),
								extract_actual_clauses(scan_clauses, true));
		outside = NIL;
	}
	columns = columns_of(
		(Node *) list_make2(baserel->reltarget->exprs, outside), baserel);

	/* A row that is rechecked after a concurrent update bypasses the scan. */
	return make_foreignscan(tlist, outside, baserel->relid,
							list_make4(inside, limit.counts, limit.keys,
									   checked_outputs(root, baserel, &limit)),
							list_make5(feed_plan(baserel), columns,
									   makeBoolean(may_stop_early(root)),
									   limit.orders,
									   makeBoolean(limit.with_ties)),
							NIL, root->rowMarks != NIL ? inside : NIL, NULL);
}

ForeignScan *
hiveGetForeignPlan(PlannerInfo *root, RelOptInfo *rel, Oid relid,
				   ForeignPath *path, List *tlist, List *scan_clauses,
				   Plan *outer_plan)
{
	if (IS_UPPER_REL(rel))
		return make_groups_plan(root, path, tlist, outer_plan);
	return make_rows_plan(root, rel, tlist, scan_clauses);
}
