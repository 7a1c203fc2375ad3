/*
 * conditions.h
 *		Which conditions a scan tests itself, in what order, and at what cost.
 */
#ifndef HIVEFDW_PLAN_CONDITIONS_H
#define HIVEFDW_PLAN_CONDITIONS_H

#include "nodes/pathnodes.h"

/* An operator on a batch costs this much of what it does in the executor. */
#define BATCH_COST_FACTOR 0.2

extern bool enable_pushdown;
extern void define_pushdown_settings(void);

/* Can it be computed from a batch of the relation's rows? */
extern bool is_batch_expression(Node *node, RelOptInfo *baserel);

/* A scan tests either all its conditions or none. */
extern bool can_push_conditions(RelOptInfo *baserel);

/* From RestrictInfos to expressions, in the order in which to test them. */
extern List *order_conditions(PlannerInfo *root, List *conditions);

/* The attnums that an expression reads. */
extern List *columns_of(Node *node, RelOptInfo *baserel);

/* Per row, to convert the columns that "node" reads and no condition does. */
extern Cost other_columns_cost(Node *node, RelOptInfo *baserel);

/* To read the table and test the conditions; workers share it. */
extern Cost filtered_read_cost(RelOptInfo *baserel);

#endif /* HIVEFDW_PLAN_CONDITIONS_H */
