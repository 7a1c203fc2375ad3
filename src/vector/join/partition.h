/*
 * partition.h
 *		Makes a join whose build side does not fit in memory, part by part.
 *
 * The caller adds all the build rows, then all the probe rows, and then has
 * the join made.
 */
#ifndef HIVEFDW_VECTOR_JOIN_PARTITION_H
#define HIVEFDW_VECTOR_JOIN_PARTITION_H

#include "vector/join/hash_join.h"

typedef struct PartitionedJoin PartitionedJoin;

/* This takes over the rows that "hashed" has, and clears it. */
extern PartitionedJoin *partitioned_join_begin(Program *program,
											   const JoinSpec *spec,
											   HashedJoin *hashed);

extern void partitioned_join_add_build(PartitionedJoin *join,
									   TupleTableSlot *slot);
extern void partitioned_join_add_probe(PartitionedJoin *join, Batch *batch,
									   const Selection *rows);

/*
 * Pass the whole result to the consumer, and free the join.  Returns how many
 * bytes went to temporary files.
 */
extern int64 partitioned_join_finish(PartitionedJoin *join);

#endif /* HIVEFDW_VECTOR_JOIN_PARTITION_H */
