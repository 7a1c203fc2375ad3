/*
 * sample.c
 *		Estimates what a listing would hold from a sample of the directories.
 *
 * At each level only a few directories are entered, and each stands for its
 * share of the others.  That is accurate if most directories contribute files.
 * If few do, as when a condition on _filename picks one month out of years,
 * the walk is repeated with a larger sample.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "listing/sample.h"
#include "listing/walk.h"
#include "storage/path.h"

/* These count the directories that are entered at each level. */
#define FIRST_SAMPLE_SIZE 8
#define SAMPLE_GROWTH 8
#define MAX_LOCAL_SAMPLE_SIZE 4096
#define MAX_REMOTE_SAMPLE_SIZE 512

/* A sample is trusted once this many of its directories contribute files. */
#define ENOUGH_DIRECTORIES FIRST_SAMPLE_SIZE

typedef struct Sample
{
	ListingEstimate estimate;
	double weight;	   /* how many directories each entered one stands for */
	int ncontributing; /* directories in which a file was accepted */
} Sample;

static int
compare_directories(const ListCell *a, const ListCell *b)
{
	return strcmp(((const Directory *) lfirst(a))->path,
				  ((const Directory *) lfirst(b))->path);
}

/*
 * Cuts the directories into "size" runs and picks one from each.  The place in
 * the run varies, or else the sample could be the same hour of every day.  It
 * is not random, so that the same table gets the same plan.
 */
static List *
pick_directories(List *directories, int size)
{
	int64 count = list_length(directories);
	List *picked = NIL;

	Assert(count > size);
	list_sort(directories, compare_directories);
	for (int run = 0; run < size; run++)
	{
		int64 start = run * count / size;
		int64 length = (run + 1) * count / size - start;

		picked = lappend(
			picked, list_nth(directories,
							 (int) (start + hash_bytes_uint32(run) % length)));
	}
	return picked;
}

/* The files of one directory are next to each other in the list. */
static void
count_files(Sample *sample, List *files)
{
	ListingEstimate *estimate = &sample->estimate;
	const char *directory = NULL;
	ListCell *cell;

	foreach(cell, files)
	{
		TableFile *file = lfirst(cell);
		double bytes = sample->weight * (double) file->entry.size;

		estimate->nfiles += sample->weight;
		estimate->bytes += bytes;
		if (file->codec != CODEC_NONE)
			estimate->compressed_bytes += bytes;
		if (estimate->largest == NULL ||
			file->entry.size > estimate->largest->entry.size)
			estimate->largest = file;

		if (sample->ncontributing < ENOUGH_DIRECTORIES &&
			(directory == NULL || !path_is_inside(file->path, directory)))
		{
			directory = path_parent(file->path);
			sample->ncontributing++;
		}
	}
}

static Sample
take_sample(Walk *walk, DirectoryView *view, List *roots,
			ListingFilter *filter, int size)
{
	Sample sample = {.weight = 1};

	walk_start(walk, roots);
	for (;;)
	{
		count_files(&sample, filter_files(filter, walk->files));
		walk->files = NIL;
		if (walk->directories == NIL)
			return sample;
		if (list_length(walk->directories) > size)
		{
			sample.weight *= (double) list_length(walk->directories) / size;
			walk->directories = pick_directories(walk->directories, size);
		}
		walk_next_level(walk, view);
	}
}

static List *
find_roots(const Walk *walk, Store *store, DirectoryView *view,
		   const char *likely)
{
	const TableDesc *table = walk->table;
	StoreEntry *root;

	/* Only the view knows where a restricted table may look. */
	if (*likely != '\0' && !table->restricted &&
		store_try_stat(store, path_join(table->location, likely), &root) ==
			STORE_OK)
		return list_make1(root);
	return walk_roots(walk, view);
}

/* Adds the partitions that have locations of their own. */
static void
sample_listed(Walk *walk, Store *store, ListingFilter *filter, Sample *sample)
{
	List *directories = walk_test_listed(walk);

	sample->weight = 1;
	if (list_length(directories) > FIRST_SAMPLE_SIZE)
	{
		sample->weight = (double) list_length(directories) / FIRST_SAMPLE_SIZE;
		directories = pick_directories(directories, FIRST_SAMPLE_SIZE);
	}
	walk_listed(walk, store, directories);
	count_files(sample, filter_files(filter, walk->files));
}

ListingEstimate
estimate_listing(const TableDesc *table, Store *store, ListingFilter *filter,
				 const char *likely)
{
	int max_size =
		store_is_local(store) ? MAX_LOCAL_SAMPLE_SIZE : MAX_REMOTE_SAMPLE_SIZE;
	int size = FIRST_SAMPLE_SIZE;
	DirectoryView *view;
	List *roots;
	Sample sample;
	Walk walk;

	walk_begin(&walk, table, filter);
	view = view_open(table, store);
	view_unlock(view);
	roots = find_roots(&walk, store, view, likely);

	sample = take_sample(&walk, view, roots, filter, size);
	while (sample.weight > 1 && sample.ncontributing < ENOUGH_DIRECTORIES &&
		   size < max_size)
	{
		size *= SAMPLE_GROWTH;
		sample = take_sample(&walk, view, roots, filter, size);
	}

	/*
	 * If even the largest sample has no file, the directories outside it still
	 * may.  Assume that the next one sampled would have had an even chance.
	 */
	if (sample.weight > 1 && sample.ncontributing == 0)
	{
		double share = 0.5 / size;
		ListingFilter *partition_filter = walk.filter;

		walk.filter = NULL;
		sample = take_sample(&walk, view, roots, NULL, FIRST_SAMPLE_SIZE);
		walk.filter = partition_filter;
		sample.estimate.nfiles *= share;
		sample.estimate.bytes *= share;
		sample.estimate.compressed_bytes *= share;
	}
	view_close(view);
	sample_listed(&walk, store, filter, &sample);
	walk_end(&walk);
	return sample.estimate;
}
