/*
 * partition_spec.c
 *		Partitions as the SQL functions take and give them: JSON objects.
 *
 * Their values are spelled as in SQL, whatever options such as date_format say
 * of the names of directories.  Converting one may run the checks of a domain,
 * which we do as the table's owner.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "commands/definition.h"
#include "commands/partition_spec.h"
#include "listing/listed.h"
#include "table/partition.h"
#include "table/run_as.h"
#include "value/jsonb_string.h"
#include "value/printable.h"

/* As in Hive, letter case matters only if it tells two columns apart. */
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

/*
 * Returns NULL for JSON's null, and for the name of Hive's default partition.
 */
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
add_value(const TableDesc *table, PartitionChoice *spec, const char *name,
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
	SavedRole caller;

	if (spec->given[level])
		ereport(ERROR, (errcode(ERRCODE_DUPLICATE_COLUMN),
						errmsg("partition column \"%s\" is given twice",
							   column->name)));

	get_atttypetypmodcoll(table->relid, column->attnum, &type, &typmod,
						  &collation);
	getTypeInputInfo(type, &input, &parameter);
	spec->given[level] = true;
	caller = run_as_table_owner(table->relid);
	spec->values[level] = OidInputFunctionCall(input, text, parameter, typmod);
	restore_role(caller);
	spec->nulls[level] = text == NULL;
	spec->depth = Max(spec->depth, level + 1);
}

PartitionChoice *
partition_argument(const TableDesc *table, Jsonb *object)
{
	PartitionChoice *spec = palloc0(sizeof(PartitionChoice));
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

void
partition_spec_require_all(const TableDesc *table, const PartitionChoice *spec)
{
	if (spec->nleading < table->npartitions)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("partition column \"%s\" of table \"%s\" needs a value",
					table->partitions[spec->nleading]->name, table->name),
			 errhint(
				 "Give one for each partition column, as in partition => '{\"day\": \"2024-01-31\"}'.")));
}

char *
partition_spec_location(const TableDesc *table, const PartitionChoice *spec)
{
	SavedRole caller;
	PathScheme *scheme;
	char *location;

	partition_spec_require_all(table, spec);
	caller = run_as_table_owner(table->relid);
	scheme = scheme_create(table);
	location = scheme_print_location(scheme, spec->values, spec->nulls);
	listed_refuse_write(listed_partitions(table), scheme, location);
	restore_role(caller);
	return location;
}

List *
partition_spec_matches(const TableDesc *table, const PartitionChoice *spec)
{
	Store *store = store_open(table->location, table->serverid, GetUserId());
	SavedRole caller = run_as_table_owner(table->relid);
	List *partitions = find_partitions(table, store, spec);

	restore_role(caller);
	return partitions;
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

/* An integer becomes a number, and all else a string, even a bad value. */
static JsonbValue
json_value(const PartitionValue *value)
{
	TypeClass class = value->column->type->class;
	Span text = value->text;
	char *printed;

	if (text.data == NULL)
		return (JsonbValue){.type = jbvNull};
	if (pg_encoding_verifymbstr(PG_UTF8, text.data, text.len) < text.len)
		return jsonb_string(span_from_string(printable_text(text, text.len)));
	if (value->is_bad)
		return jsonb_string(span_from_string(pg_any_to_server(
			pnstrdup(text.data, text.len), text.len, PG_UTF8)));
	if (value->isnull)
		return (JsonbValue){.type = jbvNull};
	if (class == TYPE_BOOL)
		return jsonb_string(
			span_from_string(DatumGetBool(value->datum) ? "true" : "false"));

	printed = partition_value_text(value->column, value->datum);
	if (class != TYPE_INT)
		return jsonb_string(span_from_string(printed));
	return (JsonbValue){.type = jbvNumeric,
						.val.numeric =
							int64_to_numeric(pg_strtoint64(printed))};
}

Jsonb *
partition_jsonb(const Partition *partition)
{
	JsonbParseState *state = NULL;

	(void) pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int level = 0; level < partition->nvalues; level++)
	{
		JsonbValue key = jsonb_string(
			span_from_string(partition->values[level].column->name));
		JsonbValue value = json_value(&partition->values[level]);

		(void) pushJsonbValue(&state, WJB_KEY, &key);
		(void) pushJsonbValue(&state, WJB_VALUE, &value);
	}
	return JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL));
}
