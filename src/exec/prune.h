/*
 * prune.h
 *		Conditions that can be tested on a path, before it is listed or opened.
 */
#ifndef HIVEFDW_EXEC_PRUNE_H
#define HIVEFDW_EXEC_PRUNE_H

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

#include "listing/listing.h"

/* Is it on partition columns and _filename alone, and safe to run early? */
extern bool is_prune_condition(const TableDesc *table, RelOptInfo *rel,
							   RestrictInfo *condition);

/* Which parameters have values yet. */
typedef enum KnownParams
{
	PARAMS_NONE,
	PARAMS_EXTERNAL,
	PARAMS_ALL
} KnownParams;

extern KnownParams params_needed(Node *node);

typedef struct Pruner Pruner;

/*
 * Uses those of the conditions whose parameters are known, and returns NULL if
 * that leaves none.
 */
extern Pruner *pruner_create(const TableDesc *table, TupleDesc tupdesc,
							 List *conditions, KnownParams known,
							 ExprContext *econtext);

/* A ListingFilter, whose argument is the Pruner. */
extern bool pruner_accepts(void *arg, int level, const Datum *values,
						   const bool *nulls);

/*
 * The directory, such as "a=1/b=x", that equalities with constants point to.
 * Only a guess, as "a=01" would do as well.
 */
extern char *likely_partition(const TableDesc *table, List *conditions);

/* The ids of the PARAM_EXEC parameters in an expression. */
extern Bitmapset *executor_params(Node *node);

#endif /* HIVEFDW_EXEC_PRUNE_H */
