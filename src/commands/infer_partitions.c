/*
 * infer_partitions.c
 *		Infers a table's partition columns from the paths of its files.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/formatting.h"

#include "commands/infer_partitions.h"
#include "listing/listing.h"
#include "storage/path.h"
#include "table/columns.h"
#include "table/options.h"
#include "table/partition.h"
#include "table/partition_list.h"
#include "table/partition_path.h"

/* Returns the names of the directories between the location and the file. */
static List *
directories_above(const TableDesc *table, const TableFile *file)
{
	const char *rest = path_below(file->path, glob_base(table->location));
	List *names = NIL;

	for (const char *end; rest != NULL && (end = strchr(rest, '/')) != NULL;
		 rest = end + 1)
		names = lappend(names, pnstrdup(rest, end - rest));
	return names;
}

/*
 * Returns the columns that a file's directories name, as partitioned_by lists
 * them.
 */
static char *
partition_columns_of(const TableDesc *table, const TableFile *file)
{
	List *directories = directories_above(table, file);
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, directories)
	{
		char *name = partition_column_name(lfirst(cell));

		if (name == NULL || strchr(name, ',') != NULL)
			break;
		name = pg_any_to_server(name, (int) strlen(name), PG_UTF8);
		appendStringInfo(&names, "%s%s", names.len > 0 ? "," : "",
						 asc_tolower(name, strlen(name)));
	}
	return names.data;
}

static void
find_partitioning(Inference *inference)
{
	const TableFile *first = NULL;
	char *names = "";
	ListCell *cell;

	foreach(cell, inference->files)
	{
		const TableFile *file = lfirst(cell);

		/* A scan does not mind where an empty file lies. */
		if (file->entry.size == 0)
			continue;
		if (first == NULL)
		{
			first = file;
			names = partition_columns_of(inference->table, file);
		}
		else if (strcmp(partition_columns_of(inference->table, file), names) !=
				 0)
			ereport(
				ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("cannot tell how the files are partitioned"),
				errdetail(
					"Files \"%s\" and \"%s\" lie in directories for different columns.",
					first->path, file->path),
				errhint(
					"Move the file that is out of place, or set option \"partitioned_by\" to '' to read all as one."));
	}
	if (names[0] != '\0')
		inference->options =
			option_append(inference->options, "partitioned_by", names);
}

void
infer_partitions(Inference *inference)
{
	const TableDesc *table = inference->table;
	List *names;
	ListCell *cell;

	if (!table_has_option(table, "partitioned_by"))
		find_partitioning(inference);
	names = option_list(list_concat_copy(table->options, inference->options),
						"partitioned_by");

	foreach(cell, names)
	{
		NewColumn *column = palloc0(sizeof(NewColumn));
		ColumnDesc *desc = palloc(sizeof(ColumnDesc));
		int level = foreach_current_index(cell);
		ListCell *file;

		*desc = column_defaults(NULL);
		column->name = desc->name = lfirst(cell);
		if (column->name[0] == '\0')
			continue;
		column->guess = type_guess_create(table, desc);
		inference->partitions = lappend(inference->partitions, column);

		foreach(file, inference->files)
		{
			List *directories = directories_above(table, lfirst(file));
			Span value;

			CHECK_FOR_INTERRUPTS();
			if (level < list_length(directories) &&
				partition_parse_name(desc, list_nth(directories, level),
									 &value) &&
				value.data != NULL)
				type_guess_add(column->guess, value);
			list_free_deep(directories);
		}
	}
}

/*
 * Describes the table with only the partition columns of its partition_path.
 * Those that a template makes integers are integers, and the others are text.
 */
static TableDesc *
describe_path_columns(Inference *inference, const PartitionPath *path)
{
	List *options = inference->table->options;
	TableDesc *table = palloc(sizeof(TableDesc));
	TupleDesc tupdesc = CreateTemplateTupleDesc(list_length(path->columns));
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, path->columns)
	{
		const PathColumn *column = lfirst(cell);

		TupleDescInitEntry(
			tupdesc, (AttrNumber) (foreach_current_index(cell) + 1),
			column->name, column->width > 0 ? INT8OID : TEXTOID, -1, 0);
		appendStringInfo(&names, "%s%s", names.len > 0 ? "," : "",
						 column->name);
	}
	if (option_string(options, "partitioned_by") == NULL)
		inference->options =
			option_append(inference->options, "partitioned_by", names.data);

	*table = *inference->table;
	table->options = list_concat_copy(options, inference->options);
	table_set_columns(table, tupdesc, NULL);
	return table;
}

/* Lists the files that fit option partition_path, and types its columns. */
static void
infer_path_columns(Inference *inference, const PartitionPath *path)
{
	const TableDesc *table = describe_path_columns(inference, path);
	const Listing *listing = list_table(table, inference->store, NULL);
	ListCell *cell;

	for (int level = 0; level < table->npartitions; level++)
	{
		const PathColumn *named =
			list_nth(table->partition_path->columns, level);
		NewColumn *column = palloc0(sizeof(NewColumn));

		column->name = named->name;
		column->typmod = -1;
		inference->partitions = lappend(inference->partitions, column);
		if (named->has_year && strlen(named->format) > strlen("YYYY"))
			column->typid = named->has_time ? TIMESTAMPOID : DATEOID;
		else if (named->width > 0 || (named->format != NULL &&
									  partition_path_width(named->format) > 0))
			column->typid = INT8OID;
		else if (named->format != NULL)
			column->typid = TEXTOID;
		else
			column->guess = type_guess_create(table, table->partitions[level]);

		foreach(cell, column->guess != NULL ? listing->partitions : NIL)
		{
			Span text = ((Partition *) lfirst(cell))->values[level].text;

			if (text.data != NULL)
				type_guess_add(column->guess, text);
		}
	}

	/* The files are sampled as those of a table without partitions. */
	inference->files = listing->files;
	foreach(cell, inference->files)
		((TableFile *) lfirst(cell))->partition = partition_create(0);
}

void
infer_find_files(Inference *inference)
{
	TableDesc *table = inference->table;
	const PartitionPath *path = partition_path_parse(table->options);

	table->options = option_set(table->options, PARTITION_LIST_OPTION, NULL);
	if (path != NULL)
	{
		infer_path_columns(inference, path);
		table->options = option_set(table->options, "partition_path", NULL);
		return;
	}

	/* Names such as "_dt=1" are hidden only if there is something else. */
	inference->files = list_table(table, inference->store, NULL)->files;
	if (inference->files == NIL && !table_has_option(table, "partitioned_by"))
	{
		table->unhidden = list_make1(ANY_UNDERSCORED_PARTITION);
		inference->files = list_table(table, inference->store, NULL)->files;
	}
}
