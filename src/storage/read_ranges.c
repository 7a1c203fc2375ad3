/*
 * read_ranges.c
 *		Reads several parts of one file in one call.
 *
 * Ranges that lie close together are coalesced into a run, which one
 * sequential reader serves, discarding the gaps.  A remote store starts to
 * fetch as soon as a reader is opened, so we open as many runs ahead as it
 * will take.  Retries, the memory limit and the detection of a changed file
 * are therefore those of any other read.
 */
#include "postgres.h"

#include "storage/routine.h"

/* Consecutive ranges, in order of offset, that one reader serves. */
typedef struct Run
{
	List *ranges;
	int64 start;
	int64 end;
	StoreReader *reader;
} Run;

static int
compare_offsets(const ListCell *a, const ListCell *b)
{
	int64 first = ((const StoreRange *) lfirst(a))->offset;
	int64 second = ((const StoreRange *) lfirst(b))->offset;

	return (first > second) - (first < second);
}

/* Check the ranges, and list those that are not empty in order of offset. */
static List *
sort_ranges(const StoreEntry *file, const StoreRange *ranges, int nranges)
{
	List *sorted = NIL;

	for (int i = 0; i < nranges; i++)
	{
		const StoreRange *range = &ranges[i];

		if (range->offset < 0 || range->offset > file->size ||
			range->size > (uint64) (file->size - range->offset))
			ereport(
				ERROR, errcode(ERRCODE_DATA_EXCEPTION),
				errmsg(
					"could not read %zu bytes at offset %lld of file \"%s\"",
					range->size, (long long) range->offset, file->path),
				errdetail("The file has %lld bytes.", (long long) file->size));
		if (range->size > 0)
			sorted = lappend(sorted, unconstify(StoreRange *, range));
	}
	list_sort(sorted, compare_offsets);
	return sorted;
}

/* A reader cannot go back, so a range that overlaps a run begins another. */
static List *
coalesce_ranges(const List *sorted, int64 max_gap)
{
	List *runs = NIL;
	Run *run = NULL;
	ListCell *cell;

	foreach(cell, sorted)
	{
		StoreRange *range = lfirst(cell);

		if (run == NULL || range->offset < run->end ||
			range->offset - run->end > max_gap)
		{
			run = palloc0(sizeof(Run));
			run->start = range->offset;
			runs = lappend(runs, run);
		}
		run->ranges = lappend(run->ranges, range);
		run->end = range->offset + (int64) range->size;
	}
	return runs;
}

/* The bytes lie within the listed size, so a store has them or fails. */
static void
read_exactly(StoreReader *reader, char *buffer, size_t size)
{
	if (store_read(reader, buffer, size) != size)
		elog(ERROR, "unexpected end of file while reading a range");
}

static void
skip_bytes(StoreReader *reader, int64 count)
{
	char discarded[32768];

	for (; count > 0; count -= (int64) sizeof(discarded))
		read_exactly(reader, discarded,
					 Min((size_t) count, sizeof(discarded)));
}

static void
read_run(const Run *run)
{
	int64 position = run->start;
	ListCell *cell;

	foreach(cell, run->ranges)
	{
		const StoreRange *range = lfirst(cell);

		Assert(range->offset >= position);
		skip_bytes(run->reader, range->offset - position);
		read_exactly(run->reader, range->buffer, range->size);
		position = range->offset + (int64) range->size;
	}
	store_end_read(run->reader);
}

void
store_read_ranges(Store *store, const StoreEntry *file,
				  const StoreRange *ranges, int nranges)
{
	List *sorted = sort_ranges(file, ranges, nranges);
	List *runs = coalesce_ranges(sorted, store->routine->max_range_gap);
	int opened = 0;
	ListCell *cell;

	foreach(cell, runs)
	{
		Run *run = lfirst(cell);

		while (opened < list_length(runs) &&
			   (run->reader == NULL || store_wants_more_reads(store)))
		{
			Run *next = list_nth(runs, opened++);

			next->reader = store_begin_read(store, file, next->start,
											next->end - next->start);
		}
		read_run(run);
		list_free(run->ranges);
	}
	list_free_deep(runs);
	list_free(sorted);
}
