/*
 * visibility.h
 *		What the planner may find out about a table on behalf of the role.
 */
#ifndef HIVEFDW_PLAN_VISIBILITY_H
#define HIVEFDW_PLAN_VISIBILITY_H

#include "nodes/pathnodes.h"

/* Does the role have the SELECT privileges that the executor will ask for? */
extern bool query_is_permitted(PlannerInfo *root);

/*
 * Could a condition be applied to rows that row security or a security barrier
 * hides from its author?  Being leakproof allows it that.
 */
extern bool may_probe_hidden_rows(PlannerInfo *root, RelOptInfo *rel,
								  const RestrictInfo *condition);

#endif /* HIVEFDW_PLAN_VISIBILITY_H */
