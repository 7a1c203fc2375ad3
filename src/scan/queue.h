/*
 * queue.h
 *		The splits of a scan, which its processes claim one at a time.
 */
#ifndef HIVEFDW_SCAN_QUEUE_H
#define HIVEFDW_SCAN_QUEUE_H

#include "format/report.h"

/* This holds no pointers, so that it can be in shared memory. */
typedef struct SplitQueue
{
	FaultSummary faults;
	pg_atomic_uint64 next; /* the split that will be claimed next */
	int64 nsplits;
	Split splits[FLEXIBLE_ARRAY_MEMBER];
} SplitQueue;

/* Have the table's format cut a List of TableFiles into splits. */
extern SplitList split_files(const ReadRequest *request, List *files);

/*
 * This does the same, but keeps only about "bytes" of the splits, from all
 * over the files.  *fraction is set to the share of the bytes that they have.
 */
extern SplitList sample_files(const ReadRequest *request, List *files,
							  int64 bytes, double *fraction);

extern Size split_queue_size(int64 nsplits);

/* This frees the list's array. */
extern SplitQueue *split_queue_init(void *memory, SplitList *list);

/* Returns NULL when no split is left. */
extern Split *split_queue_claim(SplitQueue *queue);

#endif /* HIVEFDW_SCAN_QUEUE_H */
