/*
 * partition_list.c
 *		Parses and prints option partition_locations.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/jsonb.h"

#include "storage/path.h"
#include "table/options.h"
#include "table/partition_list.h"

/* The value is not repeated in the message, since it may be very long. */
static void
require(bool condition)
{
	if (!condition)
		options_conflict(
			"invalid value for option \"" PARTITION_LIST_OPTION "\"",
			"Let hivefdw.add_partition() and hivefdw.drop_partition() set it.");
}

/* Returns the JsonbValues of what must be an array. */
static List *
array_items(JsonbContainer *array)
{
	List *items = NIL;

	require(JsonContainerIsArray(array) && !JsonContainerIsScalar(array));
	for (uint32 i = 0; i < JsonContainerSize(array); i++)
		items = lappend(items, getIthJsonbValueFromContainer(array, i));
	return items;
}

/* Returns NULL if the object lacks the key. */
static JsonbValue *
member(JsonbContainer *object, const char *key, enum jbvType type)
{
	JsonbValue *value =
		getKeyJsonValueFromContainer(object, key, (int) strlen(key), NULL);

	require(value == NULL || value->type == type);
	return value;
}

static bool
flag(JsonbContainer *object, const char *key)
{
	const JsonbValue *value = member(object, key, jbvBool);

	return value != NULL && value->val.boolean;
}

static char *
string_or_null(const JsonbValue *value)
{
	if (value == NULL || value->type == jbvNull)
		return NULL;
	require(value->type == jbvString);
	return pnstrdup(value->val.string.val, value->val.string.len);
}

static ListedPartition *
parse_entry(const JsonbValue *item)
{
	ListedPartition *partition = palloc0(sizeof(ListedPartition));
	JsonbContainer *object = item->val.binary.data;
	const JsonbValue *values;
	const char *location;
	ListCell *cell;

	require(item->type == jbvBinary && JsonContainerIsObject(object));
	values = member(object, "values", jbvBinary);
	require(values != NULL);
	foreach(cell, array_items(values->val.binary.data))
		partition->values =
			lappend(partition->values, string_or_null(lfirst(cell)));

	location = string_or_null(member(object, "location", jbvString));
	if (location != NULL)
		partition->location = path_normalize(location);
	partition->restricted = flag(object, "restricted");
	partition->dropped = flag(object, "dropped");
	require(partition->values != NIL &&
			(location != NULL || partition->dropped));
	return partition;
}

List *
partition_list_parse(List *options)
{
	const char *text = option_string(options, PARTITION_LIST_OPTION);
	List *partitions = NIL;
	Jsonb *jsonb;
	ListCell *cell;

	if (text == NULL)
		return NIL;
	jsonb =
		DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));
	foreach(cell, array_items(&jsonb->root))
	{
		CHECK_FOR_INTERRUPTS();
		partitions = lappend(partitions, parse_entry(lfirst(cell)));
	}
	return partitions;
}

static void
print_entry(StringInfo out, const ListedPartition *partition)
{
	ListCell *cell;

	appendStringInfoString(out, "{\"values\": [");
	foreach(cell, partition->values)
	{
		if (foreach_current_index(cell) > 0)
			appendStringInfoString(out, ", ");
		if (lfirst(cell) != NULL)
			escape_json(out, lfirst(cell));
		else
			appendStringInfoString(out, "null");
	}
	appendStringInfoChar(out, ']');
	if (partition->location != NULL)
	{
		appendStringInfoString(out, ", \"location\": ");
		escape_json(out, partition->location);
	}
	if (partition->restricted)
		appendStringInfoString(out, ", \"restricted\": true");
	if (partition->dropped)
		appendStringInfoString(out, ", \"dropped\": true");
	appendStringInfoChar(out, '}');
}

char *
partition_list_print(const List *partitions)
{
	StringInfoData out;
	const ListCell *cell;

	if (partitions == NIL)
		return NULL;
	initStringInfo(&out);
	foreach(cell, partitions)
	{
		appendStringInfoString(&out, out.len > 0 ? ", " : "[");
		print_entry(&out, lfirst(cell));
	}
	appendStringInfoChar(&out, ']');
	return out.data;
}
