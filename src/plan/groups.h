/*
 * groups.h
 *		Plans in which the scan itself groups and aggregates.
 */
#ifndef HIVEFDW_PLAN_GROUPS_H
#define HIVEFDW_PLAN_GROUPS_H

#include "foreign/fdwapi.h"

extern void hiveGetForeignUpperPaths(PlannerInfo *root,
									 UpperRelationKind stage,
									 RelOptInfo *input_rel,
									 RelOptInfo *output_rel, void *extra);

extern void install_planner_hooks(void);

extern ForeignScan *make_groups_plan(PlannerInfo *root, ForeignPath *path,
									 List *tlist, Plan *other);

/* An expression of such a plan, in terms of the table's columns again. */
extern Node *restore_columns(Node *node, List *scan_tlist);

#endif /* HIVEFDW_PLAN_GROUPS_H */
