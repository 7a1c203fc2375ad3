/*
 * join.h
 *		A hash join of batches with a table that fits in memory.
 *
 * Expressions name that table's columns as INNER_VAR, by their place in the
 * output of its plan.
 */
#ifndef HIVEFDW_VECTOR_JOIN_JOIN_H
#define HIVEFDW_VECTOR_JOIN_JOIN_H

#include "vector/expr/expr.h"

typedef struct BatchJoin BatchJoin;

/* While this runs, the Program's expressions see the rows as joined. */
typedef void (*JoinConsumer)(void *arg, const Selection *rows);

/* For a hashable operator with one table on each side. */
extern bool join_can_hash(const OpExpr *clause);

/*
 * The batches are the left side of an inner, left, semi or anti join.  Rows
 * match if they pass "hashed" and "matching"; the result is filtered by
 * "filtering".
 */
extern BatchJoin *join_create(Program *program, JoinType type, List *hashed,
							  List *matching, List *filtering);

/* Reads the other table.  Returns false if the join is sure to be empty. */
extern bool join_begin(BatchJoin *join);

extern void join_batch(BatchJoin *join, const Selection *rows,
					   JoinConsumer consumer, void *arg);

/* Frees the other table.  The join may then begin again. */
extern void join_end(BatchJoin *join);

#endif /* HIVEFDW_VECTOR_JOIN_JOIN_H */
