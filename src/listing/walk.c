/*
 * walk.c
 *		Goes through a table's directories, one level at a time.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "listing/walk.h"
#include "storage/path.h"
#include "warehouse/changeset.h"
#include "warehouse/string_table.h"

typedef struct DeferredTest
{
	const char *path;
	const Partition *parent;
	Partition *partition;
} DeferredTest;

void
walk_begin(Walk *walk, const TableDesc *table, ListingFilter *filter)
{
	*walk = (Walk){.table = table, .memory = CurrentMemoryContext};
	if (filter != NULL && filter->accepts_partition != NULL)
		walk->filter = filter;
	walk->scheme = scheme_create(table);
	walk->scratch = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw listing entry", ALLOCSET_SMALL_SIZES);
	redaction_begin(&walk->redaction, hidden_directory(table));
}

void
walk_end(Walk *walk)
{
	Assert(walk->deferred == NIL);
	redaction_end(&walk->redaction);
	MemoryContextDelete(walk->scratch);
}

/* The message reads: <kind> "<path>"<rest>. */
static void
add_bad_name(Walk *walk, const char *kind, const char *path, const char *rest,
			 int sqlstate, const char *hint)
{
	MemoryContext outer = MemoryContextSwitchTo(walk->memory);
	BadName *bad = palloc(sizeof(BadName));

	bad->path = pstrdup(path);
	bad->sqlstate = sqlstate;
	bad->message = psprintf("%s \"%s\"%s", kind,
							shown_path(walk->redaction.directory, path), rest);
	bad->hint = hint;
	walk->bad_names = lappend(walk->bad_names, bad);
	MemoryContextSwitchTo(outer);
}

static void
add_misplaced_entry(Walk *walk, const StoreEntry *entry, int level)
{
	const char *column = walk->table->partitions[level]->name;

	add_bad_name(
		walk, entry->is_directory ? "directory" : "file", entry->path,
		psprintf(entry->is_directory ?
					 " is not a partition of the form \"%s=value\"" :
					 " is not inside a partition directory \"%s=value\"",
				 column),
		ERRCODE_BAD_COPY_FILE_FORMAT,
		"Move it into a partition, start its name with an underscore to hide it, or correct option \"partitioned_by\".");
}

/* Converts a partition's last value, and says whether it is to be entered. */
static bool
test_partition(Walk *walk, const char *path, Partition *partition)
{
	const TableDesc *table = walk->table;
	int level = partition->nvalues - 1;
	ValueProblem problem;
	bool is_good;

	walk->redaction.column = table->partitions[level];
	is_good = scheme_read_value(walk->scheme, partition, &problem);
	walk->redaction.column = NULL;

	if (!is_good)
	{
		add_bad_name(
			walk, "directory", path,
			psprintf(", column \"%s\": %s", table->partitions[level]->name,
					 problem.reason),
			problem.sqlstate,
			"Rename the directory, or change the column's type or its options.");
		if (table->on_error == ON_ERROR_STOP ||
			table->on_error == ON_ERROR_IGNORE)
			return false;
	}
	return walk->filter == NULL ||
		   walk->filter->accepts_partition(walk->filter, partition, level);
}

static bool
is_rejected(const Walk *walk, const Partition *partition)
{
	return walk->rejected != NULL &&
		   hash_search(walk->rejected, &partition->location, HASH_FIND,
					   NULL) != NULL;
}

static void
reject(Walk *walk, const Partition *partition)
{
	char *location;

	if (walk->rejected == NULL)
		return;
	location = MemoryContextStrdup(walk->memory, partition->location);
	(void) hash_search(walk->rejected, &location, HASH_ENTER, NULL);
}

/*
 * Moves a Directory one level down, into the partition called "name".  Returns
 * false if that is rejected.  If the name does not have the form of a
 * partition, the Directory stays as it is.
 */
static bool
descend(Walk *walk, Directory *directory, const char *name)
{
	const Partition *parent = directory->partition;
	Partition *partition;
	bool is_wanted = true;

	MemoryContextReset(walk->scratch);
	MemoryContextSwitchTo(walk->scratch);
	partition = scheme_parse_name(walk->scheme, parent, name);
	if (partition != NULL && is_rejected(walk, partition))
		is_wanted = false;
	else if (partition != NULL && !walk->defers_tests &&
			 !test_partition(walk, directory->path, partition))
	{
		reject(walk, partition);
		is_wanted = false;
	}
	MemoryContextSwitchTo(walk->memory);
	if (partition == NULL || !is_wanted)
		return is_wanted;

	directory->partition = partition = partition_copy(partition);
	if (partition->nvalues == walk->table->npartitions)
		walk->partitions = lappend(walk->partitions, partition);
	if (walk->defers_tests)
	{
		DeferredTest *test = palloc(sizeof(DeferredTest));

		*test = (DeferredTest){directory->path, parent, partition};
		walk->deferred = lappend(walk->deferred, test);
	}
	return true;
}

static void
add_file(Walk *walk, const Directory *parent, const StoreEntry *entry)
{
	TableFile *file = palloc(sizeof(TableFile));

	file->entry = *entry;
	file->partition = parent->partition;
	file->path = path_join(parent->path, entry->name);
	if (strcmp(file->path, entry->path) == 0)
	{
		pfree(file->path);
		file->path = entry->path;
	}

	/* Our files have their codec's extension, whatever the option says now. */
	file->codec = codec_for_file(entry->name, is_written_file(file) ?
												  CODEC_NONE :
												  walk->table->compression);
	walk->files = lappend(walk->files, file);
}

static void
add_directory(Walk *walk, Directory directory)
{
	Directory *copy = palloc(sizeof(Directory));

	*copy = directory;
	walk->directories = lappend(walk->directories, copy);
}

static void
visit_entry(Walk *walk, const Directory *parent, const StoreEntry *entry)
{
	Directory directory = {entry->path, parent->partition};
	int level = parent->partition->nvalues;

	CHECK_FOR_INTERRUPTS();
	if (level == walk->table->npartitions)
	{
		if (entry->is_directory)
			add_directory(walk, directory);
		else
			add_file(walk, parent, entry);
	}
	else if (!entry->is_directory)
	{
		/* An empty file, such as a folder's marker on S3, loses no rows. */
		if (entry->size > 0)
			add_misplaced_entry(walk, entry, level);
	}
	else if (descend(walk, &directory, entry->name))
	{
		if (directory.partition == parent->partition)
			add_misplaced_entry(walk, entry, level);
		else
			add_directory(walk, directory);
	}
}

/*
 * A root is the table's location or a match of its glob.  The path of a match
 * may give the values of the first partition columns.
 */
static void
visit_root(Walk *walk, const StoreEntry *root)
{
	const TableDesc *table = walk->table;
	Directory directory = {root->is_directory ? root->path :
												path_parent(root->path),
						   partition_create(0)};
	bool is_location =
		root->is_directory && strcmp(root->path, table->location) == 0;
	const char *rest = is_location ? "" : path_in_store(directory.path);

	while (*rest != '\0' && directory.partition->nvalues < table->npartitions)
	{
		char *name = pnstrdup(rest + 1, strcspn(rest + 1, "/"));

		rest += 1 + strlen(name);
		if (!descend(walk, &directory, name))
			return;
	}

	if (root->is_directory)
		add_directory(walk, directory);
	else
		visit_entry(walk, &directory, root);
}

void
walk_start(Walk *walk, List *roots)
{
	ListCell *cell;

	Assert(CurrentMemoryContext == walk->memory);
	walk->directories = walk->files = walk->partitions = NIL;
	foreach(cell, roots)
		visit_root(walk, lfirst(cell));
}

void
walk_next_level(Walk *walk, DirectoryView *view)
{
	List *directories = walk->directories;
	List *paths = NIL;
	ListCell *cell;
	ListCell *entry;

	Assert(CurrentMemoryContext == walk->memory);
	foreach(cell, directories)
		paths = lappend(paths, ((Directory *) lfirst(cell))->path);
	view_prefetch(view, paths);

	walk->directories = NIL;
	foreach(cell, directories)
	{
		const Directory *directory = lfirst(cell);

		foreach(entry, view_list(view, directory->path))
			visit_entry(walk, directory, lfirst(entry));
	}
}

void
walk_remember_rejections(Walk *walk)
{
	walk->rejected = string_table_create("hivefdw rejected partitions",
										 sizeof(char *), walk->memory);
}

void
walk_defer_tests(Walk *walk)
{
	Assert(walk->rejected != NULL);
	walk->defers_tests = true;
}

void
walk_run_deferred_tests(Walk *walk)
{
	List *files = NIL;
	List *partitions = NIL;
	ListCell *cell;

	/* A parent comes before its children in this list. */
	foreach(cell, walk->deferred)
	{
		const DeferredTest *test = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		memcpy(test->partition->values, test->parent->values,
			   test->parent->nvalues * sizeof(PartitionValue));
		if (is_rejected(walk, test->parent) ||
			!test_partition(walk, test->path, test->partition))
			reject(walk, test->partition);
	}
	walk->deferred = NIL;
	walk->defers_tests = false;

	foreach(cell, walk->files)
	{
		if (!is_rejected(walk, ((TableFile *) lfirst(cell))->partition))
			files = lappend(files, lfirst(cell));
	}
	foreach(cell, walk->partitions)
	{
		if (!is_rejected(walk, lfirst(cell)))
			partitions = lappend(partitions, lfirst(cell));
	}
	walk->files = files;
	walk->partitions = partitions;
}
