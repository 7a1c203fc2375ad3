/*
 * infer.c
 *		Gives a table that was created without columns those of its files.
 *
 * The format finds the names, and any missing options, in the first file.  If
 * the file does not declare types, we guess them from an ordinary scan of some
 * of the files, in which every column is taken as text.
 */
#include "postgres.h"

#include "catalog/heap.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "commands/infer.h"
#include "format/describe.h"
#include "format/format.h"
#include "scan/scan.h"
#include "storage/path.h"
#include "table/columns.h"
#include "table/partition.h"
#include "text/cursor.h"
#include "value/guess_type.h"

#define SAMPLE_FILES 16
#define SAMPLE_ROWS 65536
#define EMPTY_FILE_SIZE 64

/* This leaves room in a name for the number of its field, as in _12. */
#define MAX_NAME_BYTES (NAMEDATALEN - 1 - 5)

typedef struct NewColumn
{
	char *name;
	char *header_name; /* NULL if the name finds the field */
	Oid typid;
	int32 typmod;
	TypeGuess *guess; /* if the file gave no type */
} NewColumn;

typedef struct Inference
{
	TableDesc *table; /* as created */
	Store *store;
	List *files;

	List *options; /* DefElems to add */
	List *columns; /* NewColumns */
	List *partitions;
} Inference;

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
	const TableFile *first = linitial(inference->files);
	char *names = partition_columns_of(inference->table, first);
	ListCell *cell;

	foreach(cell, inference->files)
	{
		const TableFile *file = lfirst(cell);

		if (strcmp(partition_columns_of(inference->table, file), names) != 0)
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

static void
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

static char *
header_text(const TableFile *file, Span name)
{
	if (name.len == 0)
		return "";
	if (pg_encoding_verifymbstr(PG_UTF8, name.data, name.len) != name.len)
		ereport(
			ERROR, errcode(ERRCODE_CHARACTER_NOT_IN_REPERTOIRE),
			errmsg("the header of file \"%s\" is not valid in its encoding",
				   file->path),
			errhint(
				"Set option \"encoding\" to the encoding of the file, such as 'WIN1252'."));
	return pg_any_to_server(pnstrdup(name.data, name.len), name.len, PG_UTF8);
}

/* "Unit Price ($)" gives unit_price, which needs no quotes. */
static char *
name_for_heading(const char *heading)
{
	char *name = str_tolower(heading, strlen(heading), DEFAULT_COLLATION_OID);
	bool gap = false;
	int len = 0;

	for (const char *c = name; *c != '\0'; c++)
	{
		if (!char_is_letter(*c) && !char_is_digit(*c) && !IS_HIGHBIT_SET(*c))
		{
			gap = len > 0;
			continue;
		}
		if (gap)
			name[len++] = '_';
		name[len++] = *c;
		gap = false;
	}
	name[pg_mbcliplen(name, len, MAX_NAME_BYTES)] = '\0';
	return name;
}

static bool
name_is_taken(const Inference *inference, const char *name)
{
	List *columns =
		list_concat_copy(inference->columns, inference->partitions);
	bool taken = SystemAttributeByName(name) != NULL;
	ListCell *cell;

	foreach(cell, columns)
		taken |= strcmp(((NewColumn *) lfirst(cell))->name, name) == 0;
	list_free(columns);
	return taken;
}

static void
name_columns(Inference *inference, const TableFile *file,
			 const InferredSchema *schema)
{
	if (schema->ncolumns + list_length(inference->partitions) >
		MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"file \"%s\" has %d fields, and a table can have at most %d columns",
				file->path, schema->ncolumns, MaxHeapAttributeNumber),
			errhint("List the columns that you need."));

	for (int i = 0; i < schema->ncolumns; i++)
	{
		NewColumn *column = palloc0(sizeof(NewColumn));
		char *heading = header_text(file, schema->columns[i].heading);
		char *name = name_for_heading(heading);

		/* A field without a name could not be found by name. */
		if (schema->by_name && heading[0] == '\0')
			continue;
		if (name[0] == '\0')
			name = psprintf("c%d", i + 1);
		column->name = name;
		column->typid = schema->columns[i].typid;
		column->typmod = schema->columns[i].typmod;
		for (int n = i + 1; name_is_taken(inference, column->name); n++)
			column->name = psprintf("%s_%d", name, n);
		if (schema->by_name && strcmp(column->name, heading) != 0)
			column->header_name = heading;
		inference->columns = lappend(inference->columns, column);
	}
}

/* Change the table's format to one that recognizes the first file with data.
 */
static void
recognize_files(Inference *inference)
{
	TableDesc *table = inference->table;
	const char *name = NULL;
	ListCell *cell;

	foreach(cell, inference->files)
	{
		const TableFile *file = lfirst(cell);

		if (file->entry.size == 0)
			continue;
		name = recognize_format(table, inference->store, file);

		/* So small a file may hold nothing but blanks or a codec's framing. */
		if (name != NULL || file->entry.size > EMPTY_FILE_SIZE)
			break;
	}
	if (name == NULL)
		return;
	inference->options = option_append(inference->options, "format", name);
	table->options = option_append(list_copy(table->options), "format", name);
	table->syntax = (ValueSyntax){0};
	table_set_format(table);
}

static void
infer_format(Inference *inference)
{
	const TableDesc *table = inference->table;
	ListCell *cell;

	if (table->format->infer_from_all != NULL)
	{
		name_columns(inference, linitial(inference->files),
					 table->format->infer_from_all(table, inference->store,
												   inference->files));
		return;
	}

	foreach(cell, inference->files)
	{
		const TableFile *file = lfirst(cell);
		InferredSchema *schema =
			table->format->infer(table, inference->store, file);

		if (schema == NULL)
			continue;
		inference->options = list_concat(inference->options, schema->options);
		name_columns(inference, file, schema);
		return;
	}
}

/*
 * Describe the table as it will be, but without partitions, and with type text
 * for each column whose type is not known yet.
 */
static TableDesc *
describe_as_text(const Inference *inference)
{
	int count = list_length(inference->columns);
	TupleDesc tupdesc = CreateTemplateTupleDesc(count);
	List **column_options = palloc0(sizeof(List *) * count);
	List *options = option_append(NIL, "partitioned_by", "");
	TableDesc *table;

	for (int i = 0; i < count; i++)
	{
		const NewColumn *column = list_nth(inference->columns, i);

		TupleDescInitEntry(tupdesc, (AttrNumber) (i + 1), column->name,
						   OidIsValid(column->typid) ? column->typid : TEXTOID,
						   -1, 0);
		if (column->header_name != NULL)
			column_options[i] =
				option_append(NIL, "header_name", column->header_name);
	}

	/* Of two options with one name, the first counts. */
	options = list_concat(options, inference->table->options);
	table = table_from_options(list_concat(options, inference->options));
	table->relid = inference->table->relid;
	table->serverid = inference->table->serverid;
	table->name = inference->table->name;
	table_set_format(table);
	table_set_columns(table, tupdesc, column_options);
	return table;
}

static void
sample_batch(const Inference *inference, Batch *batch, const Selection *rows)
{
	for (int i = 0; i < list_length(inference->columns); i++)
	{
		const NewColumn *column = list_nth(inference->columns, i);
		const Vector *vector;

		if (column->guess == NULL)
			continue;
		vector = batch_column(batch, (AttrNumber) (i + 1), rows);

		/* A NULL holds an empty string, which says nothing of the type. */
		for (int row = 0; row < rows->count; row++)
			type_guess_add(column->guess, vector->texts[rows->rows[row]]);
	}
}

/*
 * Guess the types from the first rows of files that are spread over the
 * listing, including the first file and the last.
 */
static void
infer_types(Inference *inference)
{
	TableDesc *table = describe_as_text(inference);
	Bitmapset *untyped = NULL;
	FileScan *scan;
	int64 nfiles = list_length(inference->files);
	int nsamples = (int) Min(nfiles, SAMPLE_FILES);
	Selection rows;

	for (int i = 0; i < table->ndata; i++)
	{
		NewColumn *column = list_nth(inference->columns, i);

		if (OidIsValid(column->typid))
			continue;
		column->guess = type_guess_create(table, table->data[i]);
		untyped = bms_add_member(untyped, i + 1);
	}
	if (untyped == NULL)
		return;
	scan = scan_begin(table, inference->store, untyped);

	for (int i = 0; i < nsamples; i++)
	{
		int index = (int) (i * (nfiles - 1) / Max(nsamples - 1, 1));
		Batch *batch;

		scan_start(scan, list_make1(list_nth(inference->files, index)));
		for (int left = SAMPLE_ROWS / nsamples;
			 left > 0 && (batch = scan_next(scan, &rows)) != NULL;
			 left -= rows.count)
			sample_batch(inference, batch, &rows);
	}
	scan_end(scan);
}

/* Adds an action to the ALTER, and an item to the list for the user. */
static void
append_action(StringInfo sql, StringInfo shown, const char *action,
			  const char *item)
{
	appendStringInfo(sql, "%s, ", action);
	appendStringInfo(shown, "%s%s", shown->len > 0 ? ", " : "", item);
}

static void
alter_table(const Inference *inference)
{
	Oid relid = inference->table->relid;
	List *all = list_concat_copy(inference->columns, inference->partitions);
	StringInfoData sql;
	StringInfoData columns;
	StringInfoData options;
	ListCell *cell;

	initStringInfo(&sql);
	initStringInfo(&columns);
	initStringInfo(&options);
	appendStringInfo(&sql, "ALTER FOREIGN TABLE %s ",
					 quote_qualified_identifier(
						 get_namespace_name(get_rel_namespace(relid)),
						 inference->table->name));

	foreach(cell, all)
	{
		const NewColumn *column = lfirst(cell);
		char *item = psprintf(
			"%s %s", quote_identifier(column->name),
			column->guess != NULL ?
				format_type_be(type_guess_result(column->guess)) :
				format_type_with_typemod(column->typid, column->typmod));

		append_action(&sql, &columns,
					  column->header_name == NULL ?
						  psprintf("ADD %s", item) :
						  psprintf("ADD %s OPTIONS (header_name %s)", item,
								   quote_literal_cstr(column->header_name)),
					  item);
	}
	foreach(cell, inference->options)
	{
		DefElem *option = lfirst(cell);
		char *item = psprintf("%s %s", option->defname,
							  quote_literal_cstr(defGetString(option)));

		append_action(&sql, &options, psprintf("OPTIONS (ADD %s)", item),
					  item);
	}
	sql.data[sql.len - strlen(", ")] = '\0';

	SPI_connect();
	if (SPI_execute(sql.data, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not alter table \"%s\"", inference->table->name);
	SPI_finish();

	ereport(
		NOTICE,
		errmsg("inferred the columns of table \"%s\"", inference->table->name),
		options.len > 0 ? errdetail("Columns: %s.\nOptions: %s.", columns.data,
									options.data) :
						  errdetail("Columns: %s.", columns.data));
}

bool
has_no_columns(Oid relid)
{
	return get_atttype(relid, 1) == InvalidOid;
}

void
infer_table(Oid relid)
{
	Inference inference = {.table = describe_table_options(relid)};
	const TableDesc *table = inference.table;

	table_set_format(inference.table);
	inference.store =
		store_open(table->location, table->serverid, GetUserId());
	inference.files = list_table(table, inference.store, NULL)->files;
	if (inference.files != NIL)
	{
		if (!table_has_option(table, "format"))
			recognize_files(&inference);
		infer_partitions(&inference);
		infer_format(&inference);
	}
	if (inference.columns == NIL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			errmsg("cannot infer the columns of table \"%s\"", table->name),
			errdetail("There is no data in \"%s\".", table->location),
			errhint("List the columns, or give the location of some files."));

	infer_types(&inference);
	alter_table(&inference);
}
