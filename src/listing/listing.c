/*
 * listing.c
 *		Which files a table has, and the partition of each.
 *
 * The walk goes level by level, so that a store can list a level's directories
 * together, and asks the filter about a directory before it lists it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "listing/file_values.h"
#include "value/printable.h"
#include "storage/path.h"
#include "table/partition.h"
#include "warehouse/view.h"

/* How many directories of each level an estimate goes into. */
#define ESTIMATE_DIRECTORIES 8

typedef struct Directory
{
	char *path;
	char *partition;
	int level; /* how many partition columns its path gives */
} Directory;

typedef struct Walk
{
	const TableDesc *table;
	ListingFilter filter;
	void *filter_arg;
	FileValues *file_values;
	DirectoryView *view;

	Listing listing;
	List *pending; /* Directories of the next level */

	/* Of the directory being listed, and of the entry at hand. */
	Datum *values;
	bool *nulls;
	MemoryContext memory;
	MemoryContext entry_memory; /* as most partitions may be turned down */

	bool estimating;
	double weight; /* how many directories each that is listed stands for */
	ListingEstimate estimate;

	int nstrays;
	char *first_stray;
	const char *stray_hint;
} Walk;

/* Something that has no place among the partitions, and so is not read. */
static void
report_stray(Walk *walk, int sqlstate, char *message, const char *hint)
{
	if (walk->estimating)
		return;
	if (walk->table->on_error == ON_ERROR_STOP)
		ereport(ERROR, (errcode(sqlstate), errmsg_internal("%s", message),
						errhint("%s", hint)));

	/* Directories come in no order, but the message should not vary. */
	if (walk->nstrays++ == 0 || strcmp(message, walk->first_stray) < 0)
	{
		walk->first_stray = MemoryContextStrdup(walk->memory, message);
		walk->stray_hint = hint;
	}
}

static void
report_misplaced(Walk *walk, const StoreEntry *entry, int level)
{
	report_stray(
		walk, ERRCODE_BAD_COPY_FILE_FORMAT,
		psprintf(
			entry->is_directory ?
				"directory \"%s\" is not a partition of the form \"%s=value\"" :
				"file \"%s\" is not inside a partition directory \"%s=value\"",
			printable_path(entry->path), walk->table->partitions[level]->name),
		"Move it into a partition, start its name with an underscore to hide it, or correct option \"partitioned_by\".");
}

/* Take in the value of a partition directory.  Is it to be read? */
static bool
accept_partition(Walk *walk, const char *path, int level, Span text)
{
	const TableDesc *table = walk->table;
	ValueProblem problem;

	if (!read_partition_value(walk->file_values, level, text, walk->values,
							  walk->nulls, &problem))
	{
		report_stray(
			walk, problem.sqlstate,
			psprintf("directory \"%s\", column \"%s\": %s",
					 printable_path(path), table->partitions[level]->name,
					 problem.reason),
			"Rename the directory, or change the column's type or its options.");
		if (table->on_error == ON_ERROR_STOP ||
			table->on_error == ON_ERROR_IGNORE)
			return false;
	}
	return walk->filter == NULL ||
		   walk->filter(walk->filter_arg, level, walk->values, walk->nulls);
}

/* As accept_partition(), for an entry that ought to be one. */
static bool
accept_entry(Walk *walk, const StoreEntry *entry, int level)
{
	Span text;

	if (entry->is_directory &&
		partition_parse_name(walk->table->partitions[level], entry->name,
							 &text))
		return accept_partition(walk, entry->path, level, text);

	/* An empty file, such as a marker of a folder on S3, loses no rows. */
	if (entry->is_directory || entry->size > 0)
		report_misplaced(walk, entry, level);
	return false;
}

static void
add_file(Walk *walk, const Directory *parent, const StoreEntry *entry)
{
	const TableDesc *table = walk->table;
	TableFile *file = palloc(sizeof(TableFile));
	ListingEstimate *estimate = &walk->estimate;
	char *path = path_join(parent->path, entry->name);

	file->entry = *entry;
	file->path = strcmp(path, entry->path) == 0 ? entry->path : path;
	file->partition = parent->partition;

	/* Ours always have their codec's extension, whatever the option is now. */
	file->codec = codec_for_file(
		entry->name, is_written_file(file) ? CODEC_NONE : table->compression);
	if (file->path != path)
		pfree(path);

	if (walk->filter != NULL && table->filename != NULL)
	{
		read_filename_value(walk->file_values, file, walk->values,
							walk->nulls);
		if (!walk->filter(walk->filter_arg, table->npartitions, walk->values,
						  walk->nulls))
			return;
	}
	walk->listing.files = lappend(walk->listing.files, file);
	walk->listing.bytes += entry->size;

	estimate->nfiles += walk->weight;
	estimate->bytes += walk->weight * (double) entry->size;
	if (file->codec != CODEC_NONE)
		estimate->compressed_bytes += walk->weight * (double) entry->size;
	if (estimate->largest == NULL ||
		entry->size > estimate->largest->entry.size)
		estimate->largest = file;
}

static void
add_directory(Walk *walk, Directory directory)
{
	Directory *copy = palloc(sizeof(Directory));

	*copy = directory;
	walk->pending = lappend(walk->pending, copy);
}

static void
descend(Walk *walk, Directory *directory, const char *name)
{
	directory->partition = path_join(directory->partition, name);
	if (++directory->level == walk->table->npartitions)
		walk->listing.partitions =
			lappend(walk->listing.partitions, directory->partition);
}

static void
visit_entry(Walk *walk, const Directory *parent, const StoreEntry *entry)
{
	Directory directory = {entry->path, parent->partition, parent->level};

	CHECK_FOR_INTERRUPTS();
	if (parent->level < walk->table->npartitions)
	{
		bool accepted;

		MemoryContextReset(walk->entry_memory);
		MemoryContextSwitchTo(walk->entry_memory);
		accepted = accept_entry(walk, entry, parent->level);
		MemoryContextSwitchTo(walk->memory);
		if (!accepted)
			return;
		descend(walk, &directory, entry->name);
	}

	if (entry->is_directory)
		add_directory(walk, directory);
	else
		add_file(walk, parent, entry);
}

/*
 * The location may be a glob, or lie within a partition.  Then the path above
 * a root gives the values of the first partition columns.
 */
static void
visit_root(Walk *walk, const StoreEntry *root)
{
	const TableDesc *table = walk->table;
	Directory directory = {
		root->is_directory ? root->path : path_parent(root->path), "", 0};
	bool is_location =
		root->is_directory && strcmp(root->path, table->location) == 0;
	const char *rest = is_location ? "" : path_in_store(directory.path);

	while (*rest != '\0' && directory.level < table->npartitions)
	{
		char *name = pnstrdup(rest + 1, strcspn(rest + 1, "/"));
		Span text;

		rest += 1 + strlen(name);
		if (!partition_parse_name(table->partitions[directory.level], name,
								  &text))
			continue;
		if (!accept_partition(walk, directory.path, directory.level, text))
			return;
		descend(walk, &directory, name);
	}

	if (root->is_directory)
		add_directory(walk, directory);
	else
		visit_entry(walk, &directory, root);
}

/* Keep a few directories from all over the list, to stand for the others. */
static List *
thin_out(Walk *walk, List *directories)
{
	int count = list_length(directories);
	List *kept = NIL;

	if (count <= ESTIMATE_DIRECTORIES)
		return directories;
	for (int64 i = 0; i < ESTIMATE_DIRECTORIES; i++)
		kept =
			lappend(kept, list_nth(directories,
								   (int) (i * count / ESTIMATE_DIRECTORIES)));
	walk->weight *= (double) count / ESTIMATE_DIRECTORIES;
	return kept;
}

static void
visit_level(Walk *walk, List *directories)
{
	List *paths = NIL;
	ListCell *cell;

	foreach(cell, directories)
		paths = lappend(paths, ((Directory *) lfirst(cell))->path);
	view_prefetch(walk->view, paths);

	foreach(cell, directories)
	{
		const Directory *directory = lfirst(cell);
		ListCell *entry;

		/* The filter may look at the values of the levels above. */
		if (walk->filter != NULL &&
			(directory->level < walk->table->npartitions ||
			 walk->table->filename != NULL))
			read_partition_values(walk->file_values, directory->partition,
								  walk->values, walk->nulls);

		foreach(entry, view_list(walk->view, directory->path))
			visit_entry(walk, directory, lfirst(entry));
	}
}

/* With a "root", only what is below that. */
static void
walk_table(Walk *walk, Store *store, StoreEntry *root)
{
	const TableDesc *table = walk->table;
	ListCell *cell;

	walk->file_values = file_values_create(table);
	walk->values = palloc0(table->ncolumns * sizeof(Datum));
	walk->nulls = palloc0(table->ncolumns * sizeof(bool));
	walk->weight = 1;
	walk->memory = CurrentMemoryContext;
	walk->entry_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw listing entry", ALLOCSET_SMALL_SIZES);

	walk->view = view_open(table, store);
	foreach(cell, root != NULL ? list_make1(root) : view_roots(walk->view))
		visit_root(walk, lfirst(cell));
	while (walk->pending != NIL)
	{
		List *directories = walk->pending;

		walk->pending = NIL;
		visit_level(walk, walk->estimating ? thin_out(walk, directories) :
											 directories);
	}
	view_close(walk->view);
	MemoryContextDelete(walk->entry_memory);
}

static int
compare_files(const ListCell *a, const ListCell *b)
{
	return strcmp(((const TableFile *) lfirst(a))->path,
				  ((const TableFile *) lfirst(b))->path);
}

static int
compare_strings(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

/* Several matches of a glob may lie in one partition. */
static List *
sort_unique(List *strings)
{
	List *unique = NIL;
	ListCell *cell;

	list_sort(strings, compare_strings);
	foreach(cell, strings)
	{
		if (unique == NIL || strcmp(llast(unique), lfirst(cell)) != 0)
			unique = lappend(unique, lfirst(cell));
	}
	return unique;
}

Listing *
list_table(const TableDesc *table, Store *store, ListingFilter filter,
		   void *arg)
{
	Walk walk = {.table = table, .filter = filter, .filter_arg = arg};
	Listing *listing = palloc(sizeof(Listing));

	walk_table(&walk, store, NULL);
	if (walk.nstrays > 0)
		ereport(
			WARNING,
			(errcode(ERRCODE_WARNING), errmsg_internal("%s", walk.first_stray),
			 walk.nstrays > 1 ?
				 errdetail("There are %d such names in all.", walk.nstrays) :
				 0,
			 errhint("%s", walk.stray_hint)));

	*listing = walk.listing;
	list_sort(listing->files, compare_files);
	listing->partitions = sort_unique(listing->partitions);
	return listing;
}

ListingEstimate
estimate_listing(const TableDesc *table, Store *store, ListingFilter filter,
				 void *arg, const char *likely)
{
	Walk walk = {.table = table,
				 .filter = filter,
				 .filter_arg = arg,
				 .estimating = true};
	StoreEntry *root = NULL;

	/* Only the view knows where a restricted table may look. */
	if (*likely == '\0' || table->restricted ||
		store_try_stat(store, path_join(table->location, likely), &root) !=
			STORE_OK)
		root = NULL;
	walk_table(&walk, store, root);
	return walk.estimate;
}

TableFile *
table_file_copy(const TableFile *file)
{
	TableFile *copy = palloc(sizeof(TableFile));

	*copy = *file;
	copy->path = pstrdup(file->path);
	copy->partition = pstrdup(file->partition);
	copy->entry.name = pstrdup(file->entry.name);
	copy->entry.path = pstrdup(file->entry.path);
	if (file->entry.version != NULL)
		copy->entry.version = pstrdup(file->entry.version);
	return copy;
}
