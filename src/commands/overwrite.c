/*
 * overwrite.c
 *		Hive's INSERT OVERWRITE and TRUNCATE of a partition.
 *
 * An overwrite inserts first, and then removes the files that were there
 * before.  That way its query can read the rows that it replaces, and what it
 * wrote shows which partitions are to be replaced.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "commands/arguments.h"
#include "commands/insert_query.h"
#include "commands/partition_spec.h"
#include "listing/redact.h"
#include "storage/path.h"
#include "warehouse/changeset.h"
#include "warehouse/stage.h"
#include "warehouse/string_table.h"
#include "warehouse/view.h"

typedef struct FoundFile
{
	StoreEntry *entry;
	char *path; /* differs from the entry's while the file is staged */
	const Partition *partition;
} FoundFile;

PG_FUNCTION_INFO_V1(hivefdw_insert_overwrite);
PG_FUNCTION_INFO_V1(hivefdw_truncate_partition);

/* Appends the FoundFiles at any depth below a directory of the partition. */
static List *
add_files(List *files, DirectoryView *view, const char *directory,
		  const Partition *partition)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, view_list(view, directory))
	{
		StoreEntry *entry = lfirst(cell);
		FoundFile *file = palloc(sizeof(FoundFile));

		CHECK_FOR_INTERRUPTS();
		*file =
			(FoundFile){entry, path_join(directory, entry->name), partition};
		files = entry->is_directory ?
					add_files(files, view, file->path, partition) :
					lappend(files, file);
	}
	return files;
}

/* Returns the FoundFiles of the partitions that have the values in "spec". */
static List *
find_files(const TableDesc *table, const PartitionChoice *spec)
{
	List *partitions = partition_spec_matches(table, spec);
	List *files = NIL;
	Redaction redaction;
	DirectoryView *view;
	ListCell *cell;

	redaction_begin(&redaction, hidden_directory(table));
	view = view_open(
		table, store_open(table->location, table->serverid, GetUserId()));
	foreach(cell, partitions)
	{
		const Partition *partition = lfirst(cell);

		files = add_files(files, view,
						  path_join(table->location, partition->location),
						  partition);
	}
	view_close(view);
	redaction_end(&redaction);
	return files;
}

static HTAB *
string_set_create(void)
{
	return string_table_create("hivefdw overwrite", sizeof(char *),
							   CurrentMemoryContext);
}

/* Returns the "old" FoundFiles whose partition has a "written" one. */
static List *
files_in_written_partitions(const List *old, const List *written)
{
	HTAB *keys = string_set_create();
	List *result = NIL;
	const ListCell *cell;

	foreach(cell, written)
	{
		const FoundFile *file = lfirst(cell);
		char *key = partition_key(file->partition);

		(void) hash_search(keys, &key, HASH_ENTER, NULL);
	}
	foreach(cell, old)
	{
		FoundFile *file = lfirst(cell);
		char *key = partition_key(file->partition);

		CHECK_FOR_INTERRUPTS();
		if (hash_search(keys, &key, HASH_FIND, NULL) != NULL)
			result = lappend(result, file);
	}
	return result;
}

/* Returns the FoundFiles from "before" the query that its rows replace. */
static List *
replaced_files(const TableDesc *table, const PartitionChoice *spec,
			   const List *before)
{
	HTAB *earlier = string_set_create();
	List *old = NIL;
	List *written = NIL;
	const ListCell *cell;

	foreach(cell, before)
		(void) hash_search(earlier, &((FoundFile *) lfirst(cell))->path,
						   HASH_ENTER, NULL);
	foreach(cell, find_files(table, spec))
	{
		FoundFile *file = lfirst(cell);

		/* A new file that is not staged is another program's. */
		if (hash_search(earlier, &file->path, HASH_FIND, NULL) != NULL)
			old = lappend(old, file);
		else if (strcmp(file->path, file->entry->path) != 0)
			written = lappend(written, file);
	}

	/* A partition that is named in full is replaced even by no rows. */
	return spec->nleading == table->npartitions ?
			   old :
			   files_in_written_partitions(old, written);
}

static uint64
insert_rows(const TableDesc *table, Jsonb *partition, const char *query)
{
	uint64 count;

	SPI_connect();
	if (SPI_execute(insert_query_sql(table, partition, NIL, query), false,
					0) != SPI_OK_INSERT)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a rule took the rows meant for table \"%s\"",
					   table->name));
	count = SPI_processed;
	SPI_finish();
	return count;
}

Datum
hivefdw_insert_overwrite(PG_FUNCTION_ARGS)
{
	Jsonb *partition = PG_ARGISNULL(2) ? NULL : PG_GETARG_JSONB_P(2);
	const TableDesc *table;
	PartitionChoice *spec;
	const char *named = NULL;
	StageOperation *operation;
	List *before;
	uint64 count;
	Redaction redaction;
	ListCell *cell;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	require_writable_transaction("insert_overwrite");
	table = table_argument(PG_GETARG_OID(0), ACL_INSERT | ACL_TRUNCATE,
						   AccessExclusiveLock);

	/* Refuse a table that is not ours to empty before the query runs. */
	stage_end(stage_begin_overwrite(table, GetUserId()));

	spec = partition_argument(table, partition);
	if (table->npartitions > 0 && spec->nleading == table->npartitions)
		named = partition_spec_location(table, spec);

	/* Below those levels, the rows that are written decide what goes. */
	spec->depth = table->npartitions;
	for (int level = spec->nleading; level < spec->depth; level++)
		spec->given[level] = false;
	before = find_files(table, spec);
	count =
		insert_rows(table, partition, text_to_cstring(PG_GETARG_TEXT_PP(1)));

	redaction_begin(&redaction, hidden_directory(table));
	operation = stage_begin_overwrite(table, GetUserId());
	if (named != NULL)
		stage_add_partition(operation, named);
	foreach(cell, replaced_files(table, spec, before))
		stage_remove_file(operation, ((FoundFile *) lfirst(cell))->entry);
	stage_end(operation);
	redaction_end(&redaction);
	PG_RETURN_INT64((int64) count);
}

Datum
hivefdw_truncate_partition(PG_FUNCTION_ARGS)
{
	const TableDesc *table;
	PartitionChoice *spec;
	StageOperation *operation;
	Redaction redaction;
	ListCell *cell;

	require_writable_transaction("truncate_partition");
	table =
		table_argument(PG_GETARG_OID(0), ACL_TRUNCATE, AccessExclusiveLock);
	operation = stage_begin(table, GetUserId(), true);
	stage_set_name(operation, "truncate_partition");

	/* Go down to the last level, since the directories above it must stay. */
	spec = partition_argument(table, PG_GETARG_JSONB_P(1));
	if (spec->depth == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("no partition column is given"),
				errhint("To empty the whole table, use TRUNCATE."));
	spec->depth = table->npartitions;
	redaction_begin(&redaction, hidden_directory(table));
	foreach(cell, partition_spec_matches(table, spec))
		stage_empty_partition(operation,
							  ((Partition *) lfirst(cell))->location);
	stage_end(operation);
	redaction_end(&redaction);
	PG_RETURN_VOID();
}
