/*
 * plan.h
 *		The planner's callbacks for a scan of one table.
 */
#ifndef HIVEFDW_PLAN_PLAN_H
#define HIVEFDW_PLAN_PLAN_H

#include "foreign/fdwapi.h"

/* What a plan's fdw_private holds. */
typedef enum PlanItem
{
	PLAN_FEED, /* from feed_plan() */

	/* If it returns groups, which it does if scanrelid is 0. */
	PLAN_EQUALITIES = 1, /* the OID of each key's operator */
	PLAN_JOIN_TYPE,		 /* an Integer, if it has an outer plan */

	/* If it returns rows. */
	PLAN_COLUMNS = 1, /* an integer list of the attnums that rows must have */
	PLAN_STOPS_EARLY, /* a Boolean */
	PLAN_ORDERS,	  /* a SortGroupClause for each sort key */
	PLAN_WITH_TIES	  /* a Boolean */
} PlanItem;

/* Its fdw_exprs is a list of these lists. */
typedef enum PlanExprs
{
	EXPRS_CONDITIONS,

	/* If it returns rows: see plan_limit.h. */
	EXPRS_COUNTS,
	EXPRS_SORT_KEYS,
	EXPRS_CHECKED
} PlanExprs;

/* Make one of our paths a parallel one, or with no workers a serial one. */
extern void set_path_workers(Path *path, int workers);

extern void hiveGetForeignRelSize(PlannerInfo *root, RelOptInfo *baserel,
								  Oid relid);
extern void hiveGetForeignPaths(PlannerInfo *root, RelOptInfo *baserel,
								Oid relid);
extern ForeignScan *hiveGetForeignPlan(PlannerInfo *root, RelOptInfo *rel,
									   Oid relid, ForeignPath *path,
									   List *tlist, List *scan_clauses,
									   Plan *outer_plan);
extern bool hiveIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *rel,
										  RangeTblEntry *rte);

#endif /* HIVEFDW_PLAN_PLAN_H */
