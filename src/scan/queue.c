/*
 * queue.c
 *		The splits of a scan, which its processes claim one at a time.
 */
#include "postgres.h"

#include "storage/shmem.h"

#include "scan/queue.h"

static SplitList
collect_splits(const ReadRequest *request, List *files, int64 stride)
{
	SplitList list;
	ListCell *cell;

	split_list_init(&list, stride);
	foreach(cell, files)
	{
		const TableFile *file = lfirst(cell);

		list.file_number = foreach_current_index(cell);
		if (file->entry.size > 0)
			request->table->format->split_file(request, file, &list);
	}
	return list;
}

SplitList
split_files(const ReadRequest *request, List *files)
{
	return collect_splits(request, files, 1);
}

SplitList
sample_files(const ReadRequest *request, List *files, int64 bytes,
			 double *fraction)
{
	int64 total = 0;
	int64 kept = 0;
	SplitList list;
	ListCell *cell;

	foreach(cell, files)
		total += ((const TableFile *) lfirst(cell))->entry.size;
	list = collect_splits(request, files, Max(total / bytes, 1));

	/* If there are only a few large splits, we may have skipped them all. */
	if (list.count == 0 && list.offered > 0)
		list = collect_splits(request, files, list.offered);

	for (int64 i = 0; i < list.count; i++)
	{
		const Split *split = &list.splits[i];
		const TableFile *file = list_nth(files, split->file_number);

		kept += Min(split->stop, file->entry.size) - split->start;
	}
	*fraction = kept > 0 ? (double) kept / (double) total : 1;
	return list;
}

Size
split_queue_size(int64 nsplits)
{
	return MAXALIGN(add_size(offsetof(SplitQueue, splits),
							 mul_size(nsplits, sizeof(Split))));
}

SplitQueue *
split_queue_init(void *memory, SplitList *list)
{
	SplitQueue *queue = memory;

	fault_summary_init(&queue->faults);
	pg_atomic_init_u64(&queue->next, 0);
	queue->nsplits = list->count;
	memcpy(queue->splits, list->splits, list->count * sizeof(Split));
	pfree(list->splits);
	return queue;
}

Split *
split_queue_claim(SplitQueue *queue)
{
	uint64 number = pg_atomic_fetch_add_u64(&queue->next, 1);

	return number < (uint64) queue->nsplits ? &queue->splits[number] : NULL;
}
