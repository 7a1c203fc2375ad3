/*
 * split.h
 *		The pieces of files that the processes of a scan share out.
 */
#ifndef HIVEFDW_FORMAT_SPLIT_H
#define HIVEFDW_FORMAT_SPLIT_H

#include "port/atomics.h"

#define END_OF_FILE PG_INT64_MAX

typedef enum SplitPurpose
{
	SPLIT_FOR_ONE_PROCESS,
	SPLIT_FOR_WORKERS,
	SPLIT_FOR_SAMPLING
} SplitPurpose;

/*
 * A split is a range of a file's bytes, and its format says which rows belong
 * to it.  Splits are kept in an array, in shared memory if the scan is
 * parallel.  Unless the scan is a sample, the array has all the splits of a
 * file one after another.
 */
typedef struct Split
{
	int64 start;
	int64 stop; /* END_OF_FILE in a file's last split */
	int file_number;

	/* This starts as 0.  A reader may set it for readers of later splits. */
	pg_atomic_uint32 state;
} Split;

typedef struct SplitList
{
	Split *splits;
	int64 count;
	int64 capacity;
	int file_number; /* of the splits that are being added */

	/* A sample keeps one split in every "stride", and skips the others. */
	int64 stride;
	int64 to_skip;
	int64 offered;
} SplitList;

/* Keep every "stride"th of the splits that are added, from a random one on. */
extern void split_list_init(SplitList *list, int64 stride);

extern void split_list_add(SplitList *list, int64 start, int64 stop);

#endif /* HIVEFDW_FORMAT_SPLIT_H */
