/*
 * topn.h
 *		Dropping the rows that ORDER BY ... LIMIT is sure to drop.
 *
 * This is only a filter: the Sort and the Limit above the scan do the rest.
 */
#ifndef HIVEFDW_TOPN_H
#define HIVEFDW_TOPN_H

#include "nodes/parsenodes.h"

#include "vector/expr/expr.h"

typedef struct TopN TopN;

/* "orders" has a SortGroupClause for each key. */
extern TopN *topn_create(Program *program, List *keys, List *orders,
						 bool with_ties);

/* Start, or start again, with "limit" rows to be kept; -1 for all. */
extern void topn_start(TopN *topn, int64 limit);

/* Remove the rows that cannot be among the first, given those seen so far. */
extern void topn_filter(TopN *topn, Selection *rows);

#endif /* HIVEFDW_TOPN_H */
