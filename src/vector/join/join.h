/*
 * join.h
 *		A hash join of batches with the rows of a plan, in bounded memory.
 */
#ifndef HIVEFDW_VECTOR_JOIN_JOIN_H
#define HIVEFDW_VECTOR_JOIN_JOIN_H

#include "vector/expr/expr.h"
#include "vector/join/spec.h"

typedef struct BatchJoin BatchJoin;

/* Can we hash on this clause, which PostgreSQL's own hash join could use? */
extern bool join_can_hash(const OpExpr *clause);

/* Estimate the memory for a build row that has so many bytes of data. */
extern double join_row_bytes(int ncolumns, int width);

/* Expressions that are compiled after this can read the build side. */
extern BatchJoin *join_create(Program *program, const JoinSpec *spec);

/*
 * Read the build side.  Returns false if the result is sure to be empty.
 * Either way, join_end() must follow.
 */
extern bool join_begin(BatchJoin *join);

/* Join rows of the Program's batch, now or in join_end(). */
extern void join_batch(BatchJoin *join, Batch *batch, const Selection *rows);

/* Pass on the rest of the result.  The join can then begin again. */
extern void join_end(BatchJoin *join);

/* How many bytes this process has written to temporary files in all. */
extern int64 join_disk_bytes(const BatchJoin *join);

#endif /* HIVEFDW_VECTOR_JOIN_JOIN_H */
