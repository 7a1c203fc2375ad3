/*
 * correlation.h
 *		Finds the conditions by which a subquery depends on an outer row.
 */
#ifndef HIVEFDW_PLAN_CORRELATION_H
#define HIVEFDW_PLAN_CORRELATION_H

#include "nodes/pathnodes.h"

/* Returns the ids of the parameters that outer queries have handed down. */
extern Bitmapset *outer_params(PlannerInfo *root);

/*
 * Returns the RestrictInfos that equate the row with an outer query's value.
 */
extern List *correlation_keys(PlannerInfo *root, RelOptInfo *rel);

#endif /* HIVEFDW_PLAN_CORRELATION_H */
