/*
 * walk.h
 *		Goes through a table's directories, one level at a time.
 *
 * Going by levels lets a remote store list many directories at once, and lets
 * the caller choose which directories of each level to enter.
 */
#ifndef HIVEFDW_LISTING_WALK_H
#define HIVEFDW_LISTING_WALK_H

#include "utils/hsearch.h"

#include "listing/filter.h"
#include "listing/listed.h"
#include "listing/redact.h"
#include "warehouse/view.h"

/* A directory that the walk has found and may enter. */
typedef struct Directory
{
	char *path;
	const Partition *partition; /* the values that its path gives */
} Directory;

/* A name that has no proper place among the table's partitions. */
typedef struct BadName
{
	char *path;
	int sqlstate;
	char *message;
	const char *hint;
} BadName;

typedef struct Walk
{
	const TableDesc *table;
	ListingFilter *filter; /* only its test of partitions is used; or NULL */
	PathScheme *scheme;
	ListedPartitions *listed; /* or NULL */
	Redaction redaction;
	MemoryContext memory;
	MemoryContext scratch; /* for a partition that may yet be rejected */

	/* The caller collects the results here. */
	List *directories; /* Directories of the next level */
	List *files;	   /* TableFiles */
	List *partitions;  /* Partitions that have all their values */
	List *bad_names;   /* BadNames, possibly with duplicates */

	/* See walk_remember_rejections() and walk_defer_tests(). */
	HTAB *rejected;
	bool defers_tests;
	List *deferred;
} Walk;

/* Between these two calls, messages hide what the role may not see. */
extern void walk_begin(Walk *walk, const TableDesc *table,
					   ListingFilter *filter);
extern void walk_end(Walk *walk);

/* Returns the StoreEntries that the table's location names. */
extern List *walk_roots(const Walk *walk, DirectoryView *view);

/*
 * Starts, or starts again, from a List of StoreEntries.  All earlier results
 * but the bad names are forgotten.
 */
extern void walk_start(Walk *walk, List *roots);

/* Lists walk->directories, and replaces them with their subdirectories. */
extern void walk_next_level(Walk *walk, DirectoryView *view);

/* Starts, and tests every partition, but enters none that is complete. */
extern void walk_to_partitions(Walk *walk, DirectoryView *view, List *roots);

/*
 * Returns a Directory for each partition with a location of its own that the
 * filter accepts.
 */
extern List *walk_test_listed(Walk *walk);

/* Adds such partitions, and all of their files, to the results. */
extern void walk_listed(Walk *walk, Store *store, List *directories);

/* The message reads: <kind> "<path>"<rest>. */
extern void walk_add_bad_name(Walk *walk, const char *kind, const char *path,
							  const char *rest, int sqlstate,
							  const char *hint);

/* From now on, a partition that was rejected once is not tested again. */
extern void walk_remember_rejections(Walk *walk);

/*
 * After the first call, the walk neither converts a value nor calls the
 * filter, and enters every partition that has not been rejected before.  The
 * second call makes up for that, and takes what it rejects out of the results.
 */
extern void walk_defer_tests(Walk *walk);
extern void walk_run_deferred_tests(Walk *walk);

#endif /* HIVEFDW_LISTING_WALK_H */
