/*
 * scan_state.h
 *		The state of a scan node, which returns either rows or groups.
 */
#ifndef HIVEFDW_EXEC_SCAN_STATE_H
#define HIVEFDW_EXEC_SCAN_STATE_H

#include "port/atomics.h"

#include "compat.h"
#include "exec/emit.h"
#include "exec/feed.h"
#include "vector/group/aggregate.h"
#include "vector/join/join.h"
#include "vector/topn.h"

/* A node's dynamic shared memory.  That of its Aggregation follows. */
typedef struct SharedScan
{
	FeedShared feed;
	pg_atomic_uint64 slow_values;
} SharedScan;

typedef struct HiveScanState
{
	ForeignScanState *node;
	Feed *feed;
	SharedScan *shared;
	bool started;

	Program *program; /* NULL if there is nothing to compute */
	List *conditions; /* as planned */
	List *tests;	  /* the same, compiled */
	int64 others_slow_values;

	Batch *batch;
	Selection rows;

	/* For groups. */
	Aggregation *aggregation;
	BatchJoin *join; /* or NULL */
	List *keys;
	List *aggrefs;

	/* For rows. */
	Emitter *emitter;
	Selection slice; /* of "rows", with the emitter */
	int next_row;	 /* in "rows", after the slice */
	int ntested;	 /* conditions that all "rows" have passed */
	bool is_lazy;	 /* rows are not to be tested before they are wanted */
	bool is_volatile;
	List *counts;  /* ExprStates of LIMIT and OFFSET */
	int64 wanted;  /* what is left of their sum; not positive if unknown */
	List *checked; /* VectorExprs that are evaluated for their errors */
	TopN *topn;
} HiveScanState;

/* scan.c */
extern Program *scan_program(HiveScanState *state);
extern bool scan_load_batch(HiveScanState *state);
extern void scan_test_rows(HiveScanState *state, int first_test,
						   Selection *rows);

/* scan_rows.c */
extern void rows_begin(HiveScanState *state);
extern void rows_load(HiveScanState *state);

/* scan_groups.c */
extern void groups_begin(HiveScanState *state);
extern void groups_next(HiveScanState *state, TupleTableSlot *slot);

#endif /* HIVEFDW_EXEC_SCAN_STATE_H */
