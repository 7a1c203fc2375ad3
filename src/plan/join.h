/*
 * join.h
 *		Joins that a scan can make itself, on the way to its groups.
 */
#ifndef HIVEFDW_PLAN_JOIN_H
#define HIVEFDW_PLAN_JOIN_H

#include "optimizer/paths.h"

/* The scanned table is its left side.  The lists hold expressions. */
typedef struct ScanJoin
{
	JoinType type;
	RelOptInfo *other;
	List *hashed;
	List *matching;	 /* the rest of ON */
	List *filtering; /* the WHERE of an outer join */
} ScanJoin;

/* What a plan keeps of it, as lists of expressions. */
typedef enum JoinPart
{
	JOIN_COLUMNS, /* the Vars that the other table's plan returns */
	JOIN_HASHED,
	JOIN_MATCHING,
	JOIN_FILTERING
} JoinPart;

/* Sees each join that the planner considers, and notes those we can make. */
extern void note_join(PlannerInfo *root, RelOptInfo *joinrel,
					  RelOptInfo *outerrel, RelOptInfo *innerrel,
					  JoinType type, JoinPathExtraData *extra);

/* NULL if "rel" is not one of our tables, or has none. */
extern const ScanJoin *find_scan_join(const RelOptInfo *rel);

/* The last entry of a plan's fdw_scan_tlist, and a part of that. */
extern Expr *pack_join(List *parts);
extern List *join_part(const ForeignScan *plan, JoinPart part);

#endif /* HIVEFDW_PLAN_JOIN_H */
