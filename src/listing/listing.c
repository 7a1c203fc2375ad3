/*
 * listing.c
 *		Which files a table has, and the partition of each.
 *
 * A table that we write to is listed under its listing lock, so that the
 * listing holds all of a commit or none of it.  Commits wait for that lock,
 * and therefore no code that a user supplied may run under it: neither a
 * query's conditions nor the constraints of a partition column's domain.
 */
#include "postgres.h"

#include "access/transam.h"

#include "listing/listing.h"
#include "listing/walk.h"
#include "storage/path.h"

static bool
tests_run_user_code(const Walk *walk)
{
	const TableDesc *table = walk->table;

	for (int level = 0; level < table->npartitions; level++)
	{
		if (table->partitions[level]->type->typid >= FirstGenbkiObjectId)
			return true;
	}
	return walk->filter != NULL && walk->filter->runs_user_code;
}

static void
walk_to_bottom(Walk *walk, DirectoryView *view)
{
	walk_start(walk, walk_roots(walk, view));
	while (walk->directories != NIL)
		walk_next_level(walk, view);
}

/*
 * A first pass, without the lock, finds out which partitions to stay out of.
 * The second pass takes the lock and only reads directories.  It enters the
 * partitions that have appeared in between, and they are tested afterwards.
 */
static void
walk_in_two_passes(Walk *walk, Store *store, DirectoryView *view,
				   TableSnapshot *snapshot)
{
	view_unlock(view);
	walk_remember_rejections(walk);
	walk_to_partitions(walk, view, walk_roots(walk, view));
	view_close(view);

	view = view_open_at(walk->table, store, snapshot);
	walk_defer_tests(walk);
	walk_to_bottom(walk, view);
	view_close(view);
	walk_run_deferred_tests(walk);
}

static int
compare_bad_names(const ListCell *a, const ListCell *b)
{
	const BadName *left = lfirst(a);
	const BadName *right = lfirst(b);
	int order = strcmp(left->message, right->message);

	return order != 0 ? order : strcmp(left->path, right->path);
}

static int
compare_files(const ListCell *a, const ListCell *b)
{
	const TableFile *left = lfirst(a);
	const TableFile *right = lfirst(b);
	int order = strcmp(left->path, right->path);

	/* Two partitions may have been given one location. */
	return order != 0 ? order :
						left->partition->entry - right->partition->entry;
}

static int
compare_partitions(const ListCell *a, const ListCell *b)
{
	return partition_compare(lfirst(a), lfirst(b));
}

static List *
sort_unique(List *items, list_sort_comparator compare)
{
	List *unique = NIL;
	ListCell *cell;

	list_sort(items, compare);
	foreach(cell, items)
	{
		if (unique == NIL || compare(list_tail(unique), cell) != 0)
			unique = lappend(unique, lfirst(cell));
	}
	return unique;
}

/* Directories come in no order, so sorting keeps the message from varying. */
static void
report_bad_names(const TableDesc *table, List *bad_names)
{
	List *sorted = sort_unique(bad_names, compare_bad_names);
	const BadName *first = linitial(sorted);
	int count = list_length(sorted);

	if (table->on_error == ON_ERROR_STOP)
		ereport(ERROR, errcode(first->sqlstate),
				errmsg_internal("%s", first->message),
				errhint("%s", first->hint));
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg_internal("%s", first->message),
			count > 1 ? errdetail("There are %d such names in all.", count) :
						0,
			errhint("%s", first->hint));
}

/*
 * Lets the store prepare to notice a file that is rewritten while it is read.
 */
static void
watch_files(Store *store, List *files)
{
	List *entries = NIL;
	ListCell *cell;

	foreach(cell, files)
	{
		StoreEntry *entry = &((TableFile *) lfirst(cell))->entry;
		Store *holder = store_for_path(store, entry->path);

		if (holder == store)
			entries = lappend(entries, entry);
		else
			store_watch_files(holder, list_make1(entry));
	}
	store_watch_files(store, entries);
	list_free(entries);
}

/*
 * A table without partition columns skips a directory such as "_dt=1", as Hive
 * does.  If that leaves it no file, the user has surely forgotten the column.
 */
static void
look_for_hidden_partitions(Walk *walk, Store *store)
{
	TableDesc table = *walk->table;
	DirectoryView *view;

	table.unhidden = list_make1(ANY_UNDERSCORED_PARTITION);
	view = view_open(&table, store);
	walk_to_bottom(walk, view);
	view_close(view);
	if (walk->files != NIL)
	{
		list_sort(walk->files, compare_files);
		walk_add_bad_name(
			walk, "file", ((TableFile *) linitial(walk->files))->path,
			" is in a partition directory that its underscore hides",
			ERRCODE_BAD_COPY_FILE_FORMAT,
			"Add the directory's column to the table, and to option \"partitioned_by\".");
	}
	walk->files = NIL;
}

Listing *
list_table(const TableDesc *table, Store *store, ListingFilter *filter)
{
	return list_table_at(table, store, filter, NULL);
}

Listing *
list_table_at(const TableDesc *table, Store *store, ListingFilter *filter,
			  TableSnapshot *snapshot)
{
	Listing *listing = palloc0(sizeof(Listing));
	DirectoryView *view;
	Walk walk;
	ListCell *cell;

	walk_begin(&walk, table, filter);
	view = view_open_at(table, store, snapshot);
	if (view_is_locked(view) && tests_run_user_code(&walk))
		walk_in_two_passes(&walk, store, view, snapshot);
	else
	{
		walk_to_bottom(&walk, view);
		view_close(view);
	}
	walk_listed(&walk, store, walk_test_listed(&walk));
	if (walk.files == NIL && table->columns != NULL &&
		table->npartitions == 0 && !table->managed)
		look_for_hidden_partitions(&walk, store);
	walk_end(&walk);
	if (walk.bad_names != NIL)
		report_bad_names(table, walk.bad_names);

	listing->files = filter_files(filter, walk.files);
	list_sort(listing->files, compare_files);
	watch_files(store, listing->files);
	foreach(cell, listing->files)
		listing->bytes += ((TableFile *) lfirst(cell))->entry.size;

	/* Several matches of a glob may lie in one partition. */
	listing->partitions = sort_unique(walk.partitions, compare_partitions);
	return listing;
}
