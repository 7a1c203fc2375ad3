/*
 * partition_spec.c
 *		Partitions as the SQL functions take and give them: JSON objects.
 *
 * Their values are spelled as in SQL, whatever options such as date_format say
 * of the names of directories.
 */
#include "postgres.h"

#include "foreign/foreign.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "commands/definition.h"
#include "commands/partition_spec.h"
#include "value/printable.h"
#include "storage/path.h"
#include "table/partition.h"
#include "text/field_text.h"
#include "warehouse/view.h"
#include "listing/partition_path.h"

/* How the directories of one partition column are read and written. */
typedef struct Level
{
	const ColumnDesc *column;
	ValueReader *reader;
	ValuePrinter *printer;
} Level;

/* As in Hive, letter case does not matter, unless it tells columns apart. */
const ColumnDesc *
partition_column(const TableDesc *table, const char *name)
{
	const ColumnDesc *found = NULL;

	for (int level = 0; level < table->npartitions; level++)
	{
		if (strcmp(table->partitions[level]->name, name) == 0)
			return table->partitions[level];
		if (pg_strcasecmp(table->partitions[level]->name, name) == 0)
			found = table->partitions[level];
	}
	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("\"%s\" is not a partition column of table \"%s\"",
					   name, table->name));
	return found;
}

/* NULL for JSON's null, and for Hive's way of saying it. */
static char *
value_as_text(JsonbValue *value)
{
	Jsonb *jsonb;
	char *text;

	if (value->type == jbvNull)
		return NULL;
	if (value->type == jbvString)
	{
		text = pnstrdup(value->val.string.val, value->val.string.len);
		return strcmp(text, DEFAULT_PARTITION) != 0 ? text : NULL;
	}
	jsonb = JsonbValueToJsonb(value);
	return JsonbToCString(NULL, &jsonb->root, -1);
}

static void
add_value(const TableDesc *table, PartitionValues *spec, const char *name,
		  JsonbValue *value)
{
	const ColumnDesc *column = partition_column(table, name);
	int level = column->position;
	char *text = value_as_text(value);
	Oid type;
	int32 typmod;
	Oid collation;
	Oid input;
	Oid parameter;

	if (spec->given[level])
		ereport(ERROR, (errcode(ERRCODE_DUPLICATE_COLUMN),
						errmsg("partition column \"%s\" is given twice",
							   column->name)));

	get_atttypetypmodcoll(table->relid, column->attnum, &type, &typmod,
						  &collation);
	getTypeInputInfo(type, &input, &parameter);
	spec->given[level] = true;
	spec->values[level] = OidInputFunctionCall(input, text, parameter, typmod);
	spec->nulls[level] = text == NULL;
	spec->depth = Max(spec->depth, level + 1);
}

PartitionValues *
partition_argument(const TableDesc *table, Jsonb *object)
{
	PartitionValues *spec = palloc0(sizeof(PartitionValues));
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue value;
	char *name = "";

	spec->given = palloc0(table->npartitions * sizeof(bool));
	spec->values = palloc0(table->npartitions * sizeof(Datum));
	spec->nulls = palloc0(table->npartitions * sizeof(bool));
	if (object == NULL)
		return spec;
	if (!JB_ROOT_IS_OBJECT(object))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("a partition must be given as a JSON object"),
						errhint("For example, '{\"day\": \"2024-01-31\"}'.")));

	iterator = JsonbIteratorInit(&object->root);
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			name = pnstrdup(value.val.string.val, value.val.string.len);
		else if (token == WJB_VALUE)
			add_value(table, spec, name, &value);
	}
	while (spec->nleading < spec->depth && spec->given[spec->nleading])
		spec->nleading++;
	return spec;
}

char *
partition_spec_path(const TableDesc *table, const PartitionValues *spec)
{
	if (spec->nleading < table->npartitions)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("partition column \"%s\" of table \"%s\" needs a value",
					table->partitions[spec->nleading]->name, table->name),
			 errhint(
				 "Give one for each partition column, as in partition => '{\"day\": \"2024-01-31\"}'.")));
	return partition_path(table, table->npartitions, spec->values,
						  spec->nulls);
}

static bool
values_are_equal(const TypeDesc *type, Datum a, Datum b)
{
	/* Strings must match byte for byte, whatever their collation. */
	TypeCacheEntry *entry =
		lookup_type_cache(type->base_typid, TYPECACHE_EQ_OPR_FINFO);

	if (OidIsValid(entry->typcollation) || !OidIsValid(entry->eq_opr))
		return datum_image_eq(a, b, type->typbyval, type->typlen);
	return DatumGetBool(FunctionCall2(&entry->eq_opr_finfo, a, b));
}

/* False if the name is not the column's, or holds no value of its type. */
static bool
read_name(const Level *level, const char *name, Datum *value, bool *isnull)
{
	ValueProblem problem;
	Span text;

	*value = 0;
	*isnull = true;
	return partition_parse_name(level->column, name, &text) &&
		   (text.data == NULL ||
			read_value(level->reader, text, false, value, isnull, &problem));
}

static bool
name_matches(const Level *level, const PartitionValues *spec, const char *name)
{
	int position = level->column->position;
	Datum value;
	bool isnull;
	Span text;

	if (!spec->given[position])
		return partition_parse_name(level->column, name, &text);
	if (!read_name(level, name, &value, &isnull))
		return false;
	if (isnull || spec->nulls[position])
		return isnull && spec->nulls[position];
	return values_are_equal(level->column->type, value,
							spec->values[position]);
}

/* Do we write equal values under one name?  Not so 1.0 and 1.00, say. */
static bool
has_usual_names(const TypeDesc *type)
{
	return type->class == TYPE_INT || type->class == TYPE_TEXT ||
		   type->class == TYPE_VARCHAR || type->class == TYPE_DATE ||
		   type->class == TYPE_TIMESTAMP ||
		   (type->class == TYPE_NUMERIC && type->precision > 0);
}

/* Unlike partition_directory(), this refuses no value. */
static char *
usual_name_of_value(const Level *level, Datum value, bool isnull)
{
	StringInfoData text;

	initStringInfo(&text);
	if (!isnull)
		(void) print_value(level->printer, value, &text);
	return partition_name(level->column, pnstrdup(text.data, text.len));
}

static char *
usual_name(void *level, const char *name)
{
	Datum value;
	bool isnull;

	if (!read_name(level, name, &value, &isnull))
		return NULL;
	return usual_name_of_value(level, value, isnull);
}

/* All that reading and writing the column's values depend on. */
static char *
spelling_rules(const TableDesc *table, const ColumnDesc *column)
{
	return psprintf(
		"%s %u %d %s %s", column->name, column->type->typid,
		column->type->base_typmod, nodeToString(table->options),
		nodeToString(GetForeignColumnOptions(table->relid, column->attnum)));
}

/* The matching directories of one column, within those of the one before. */
static List *
match_level(const TableDesc *table, DirectoryView *view,
			const PartitionValues *spec, int position, const List *parents)
{
	const ColumnDesc *column = table->partitions[position];
	Level level = {column, value_reader_create(table, column),
				   value_printer_create(table, column)};
	Respelling respelling = {usual_name, &level,
							 spelling_rules(table, column)};
	char *usual = NULL;
	List *matches = NIL;
	const ListCell *parent;
	ListCell *name;

	if (spec->given[position] && has_usual_names(column->type))
		usual = usual_name_of_value(&level, spec->values[position],
									spec->nulls[position]);
	if (usual != NULL && strlen(usual) > MAX_NAME_LENGTH)
		usual = NULL;

	foreach(parent, parents)
	{
		char *directory = path_join(table->location, lfirst(parent));

		foreach(name, view_find(view, directory,
								usual != NULL ? &respelling : NULL, usual))
		{
			CHECK_FOR_INTERRUPTS();
			if (name_matches(&level, spec, lfirst(name)))
				matches =
					lappend(matches, path_join(lfirst(parent), lfirst(name)));
		}
	}
	return matches;
}

List *
partition_spec_matches(const TableDesc *table, const PartitionValues *spec)
{
	DirectoryView *view = view_open(
		table, store_open(table->location, table->serverid, GetUserId()));
	List *matches = list_make1(pstrdup(""));

	for (int level = 0; level < spec->depth; level++)
		matches = match_level(table, view, spec, level, matches);
	view_close(view);
	return matches;
}

char *
partition_value_text(const ColumnDesc *column, Datum value)
{
	const TypeDesc *type = column->type;
	bool is_plain = type->class == TYPE_INT || type_is_string(type);
	int level = is_plain ? 0 : pin_sql_settings();
	Oid output;
	bool is_varlena;
	char *text;

	getTypeOutputInfo(type->typid, &output, &is_varlena);
	text = OidOutputFunctionCall(output, value);
	if (!is_plain)
		AtEOXact_GUC(true, level);
	return text;
}

static JsonbValue
json_string(const char *text)
{
	return (JsonbValue){.type = jbvString,
						.val.string = {.len = (int) strlen(text),
									   .val = unconstify(char *, text)}};
}

/* An integer is a number, and all else a string.  A bad value stays text. */
static JsonbValue
json_value(const TableDesc *table, FileValues *reader, int level, Span text)
{
	const ColumnDesc *column = table->partitions[level];
	Datum *values = palloc(table->ncolumns * sizeof(Datum));
	bool *nulls = palloc(table->ncolumns * sizeof(bool));
	int index = column->attnum - 1;
	ValueProblem problem;
	char *spelled;

	if (text.data == NULL)
		return (JsonbValue){.type = jbvNull};
	if (pg_encoding_verifymbstr(PG_UTF8, text.data, text.len) < text.len)
		return json_string(printable_text(text, text.len));
	if (!read_partition_value(reader, level, text, values, nulls, &problem))
		return json_string(pg_any_to_server(text.data, text.len, PG_UTF8));
	if (nulls[index])
		return (JsonbValue){.type = jbvNull};
	if (column->type->class == TYPE_BOOL)
		return json_string(DatumGetBool(values[index]) ? "true" : "false");

	spelled = partition_value_text(column, values[index]);
	if (column->type->class != TYPE_INT)
		return json_string(spelled);
	return (JsonbValue){.type = jbvNumeric,
						.val.numeric =
							int64_to_numeric(pg_strtoint64(spelled))};
}

Jsonb *
partition_jsonb(const TableDesc *table, FileValues *reader,
				const char *directory)
{
	Span rest = span_from_string(directory);
	JsonbParseState *state = NULL;

	(void) pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int level = 0; level < table->npartitions && rest.len > 0; level++)
	{
		const ColumnDesc *column = table->partitions[level];
		Span name = field_take_item(&rest, '/', NO_BYTE);
		JsonbValue item = json_string(column->name);
		Span text;

		if (!partition_parse_name(column, pnstrdup(name.data, name.len),
								  &text))
			elog(ERROR, "unexpected partition \"%s\"", directory);
		(void) pushJsonbValue(&state, WJB_KEY, &item);
		item = json_value(table, reader, level, text);
		(void) pushJsonbValue(&state, WJB_VALUE, &item);
	}
	return JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL));
}
