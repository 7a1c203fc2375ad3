/*
 * rows.h
 *		Paths and plans in which the scan returns the rows of one table.
 */
#ifndef HIVEFDW_PLAN_ROWS_H
#define HIVEFDW_PLAN_ROWS_H

#include "foreign/fdwapi.h"

extern void hiveGetForeignRelSize(PlannerInfo *root, RelOptInfo *baserel,
								  Oid relid);
extern void hiveGetForeignPaths(PlannerInfo *root, RelOptInfo *baserel,
								Oid relid);

/* Is it one of our tables, with a TableEstimate in its fdw_private? */
extern bool is_hivefdw_scan(const RelOptInfo *rel);

extern ForeignScan *make_rows_plan(PlannerInfo *root, ForeignPath *path,
								   List *tlist, List *scan_clauses);

#endif /* HIVEFDW_PLAN_ROWS_H */
