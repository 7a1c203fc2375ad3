/*
 * join.h
 *		Finds the joins that a scan can make itself, on the way to its groups.
 */
#ifndef HIVEFDW_PLAN_JOIN_H
#define HIVEFDW_PLAN_JOIN_H

#include "nodes/pathnodes.h"

#include "exec/pipeline.h"

typedef struct ScanJoin
{
	RelOptInfo *build_rel;	  /* the table that goes into the hash table */
	PathTarget *build_target; /* what its plan must return */
	PipelineJoin step; /* lacks probe_attnums, which depend on the groups */
} ScanJoin;

/* If the scan of "probe_rel" can make this join, remember that. */
extern void consider_join(PlannerInfo *root, RelOptInfo *joinrel,
						  RelOptInfo *probe_rel, RelOptInfo *build_rel,
						  JoinType type, List *restrictlist);

/* The join that was remembered for a relation of any kind, or NULL. */
extern const ScanJoin *find_scan_join(const RelOptInfo *rel);

/* Adapt a path of the build relation to the join.  NULL gives NULL. */
extern Path *join_build_path(PlannerInfo *root, const ScanJoin *join,
							 Path *path);

#endif /* HIVEFDW_PLAN_JOIN_H */
