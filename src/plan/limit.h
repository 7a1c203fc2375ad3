/*
 * limit.h
 *		What a scan may make of its query's LIMIT and ORDER BY.
 */
#ifndef HIVEFDW_PLAN_LIMIT_H
#define HIVEFDW_PLAN_LIMIT_H

#include "nodes/pathnodes.h"

typedef struct ScanLimit
{
	List *counts; /* LIMIT and perhaps OFFSET; NIL if they are of no use */
	List *keys;	  /* the expressions of ORDER BY */
	List *orders; /* their SortGroupClauses */
	bool with_ties;
} ScanLimit;

extern ScanLimit find_scan_limit(PlannerInfo *root, RelOptInfo *baserel);

/* How many of so many rows get past a scan that has this limit. */
extern double limited_rows(PlannerInfo *root, const ScanLimit *limit,
						   double rows);

/* What must be computed even for the rows that top-N drops. */
extern List *checked_outputs(PlannerInfo *root, RelOptInfo *baserel,
							 const ScanLimit *limit);

/* Might the query be content with the first rows of a scan? */
extern bool may_stop_early(PlannerInfo *root);

#endif /* HIVEFDW_PLAN_LIMIT_H */
