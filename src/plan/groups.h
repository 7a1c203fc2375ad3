/*
 * groups.h
 *		Paths and plans in which the scan itself groups and aggregates.
 */
#ifndef HIVEFDW_PLAN_GROUPS_H
#define HIVEFDW_PLAN_GROUPS_H

#include "plan/join.h"

/* The rows that are to be grouped. */
typedef struct GroupInput
{
	RelOptInfo *baserel;  /* one of our tables */
	const ScanJoin *join; /* or NULL */
	double rows;		  /* after the join */
} GroupInput;

/*
 * Add paths to "rel" if the scan can do this stage of the query.  "extra" is
 * what the planner passes for the stage.
 */
extern void consider_groups(PlannerInfo *root, UpperRelationKind stage,
							GroupInput input, RelOptInfo *rel, void *extra);

extern ForeignScan *make_groups_plan(PlannerInfo *root, ForeignPath *path,
									 List *tlist, Plan *build_plan);

#endif /* HIVEFDW_PLAN_GROUPS_H */
