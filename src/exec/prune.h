/*
 * prune.h
 *		Conditions that can be tested on a path, before it is listed or opened.
 */
#ifndef HIVEFDW_EXEC_PRUNE_H
#define HIVEFDW_EXEC_PRUNE_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

#include "listing/filter.h"

/* Is it on partition columns and _filename alone, and safe to run early? */
extern bool is_prune_condition(PlannerInfo *root, const TableDesc *table,
							   RelOptInfo *rel, RestrictInfo *condition);

/* Does it use partition columns or _filename, and no other column? */
extern bool is_path_expression(const TableDesc *table, Node *node);

/*
 * Is it "x IN (SELECT ...)" or its negation, with a subquery that gives the
 * same rows each time?  No other condition with a SubPlan is used to prune.
 */
extern bool is_subquery_condition(PlannerInfo *root, Node *condition);

/* Which parameters have values yet. */
typedef enum KnownParams
{
	PARAMS_NONE,	 /* while planning */
	PARAMS_EXTERNAL, /* those of a prepared statement */
	PARAMS_ALL		 /* also those that other plan nodes supply */
} KnownParams;

/* Returns the ids of the PARAM_EXEC parameters in an expression. */
extern Bitmapset *executor_params(Node *node);

/*
 * Does testing it take a subtransaction?  Parallel mode forbids those, so such
 * a condition prunes only a listing that is made outside of it.
 */
extern bool needs_subtransaction(Node *condition);

/* Would pruner_create() use this condition if it were called now? */
extern bool can_prune_now(Node *condition, KnownParams known);

/*
 * Prepares those of the conditions that have a SubPlan, which can be done only
 * once, as the node begins.  The result is for pruner_create().
 */
extern List *prepare_subquery_conditions(List *conditions, PlanState *node);

/*
 * Returns NULL if there are no "prepared" conditions, nor others to use now.
 */
extern ListingFilter *pruner_create(const TableDesc *table, TupleDesc tupdesc,
									List *conditions, List *prepared,
									KnownParams known, ExprContext *econtext);

#endif /* HIVEFDW_EXEC_PRUNE_H */
