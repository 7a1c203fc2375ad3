/*
 * hash_join.h
 *		Joins batches with as many build rows as fit in memory.
 *
 * The caller clears the table, adds rows until it is full or they run out,
 * indexes them, and then probes with any number of batches.
 */
#ifndef HIVEFDW_VECTOR_JOIN_HASH_JOIN_H
#define HIVEFDW_VECTOR_JOIN_HASH_JOIN_H

#include "vector/expr/expr.h"
#include "vector/join/column_buffer.h"
#include "vector/join/spec.h"

/* The index takes about this many bytes for each row. */
#define JOIN_INDEX_BYTES 36

typedef struct HashedJoin HashedJoin;

extern HashedJoin *hash_join_create(Program *program, const JoinSpec *spec);

/* Free the build rows and the index. */
extern void hash_join_clear(HashedJoin *join);

/* Add a build row.  Returns false if there is no room for more after it. */
extern bool hash_join_add(HashedJoin *join, TupleTableSlot *slot);

/* The rows that were added; NULL if there are none. */
extern const ColumnBuffer *hash_join_rows(const HashedJoin *join);

/* Index the rows.  Returns false if no probe row could match any of them. */
extern bool hash_join_index(HashedJoin *join);

/*
 * Evaluate the probe side's keys, and drop the rows in which one is NULL.
 * Call this within foreach_slice.
 */
extern void hash_join_eval_keys(HashedJoin *join, Selection *rows,
								const Vector **keys);

/*
 * Join rows of the Program's batch with the indexed rows.
 *
 * A batch may have to meet the build side in several parts.  matched[row]
 * tells whether a row has found a match in an earlier part, and is updated.
 * The unmatched rows are passed on with the last part.
 */
extern void hash_join_probe(HashedJoin *join, Batch *batch,
							const Selection *rows, bool *matched,
							bool is_last_part);

#endif /* HIVEFDW_VECTOR_JOIN_HASH_JOIN_H */
