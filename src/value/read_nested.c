/*
 * read_nested.c
 *		Reads Hive's arrays, maps and structs.
 *
 * They become arrays, composite types and jsonb.  Each level of nesting has a
 * separator of its own, and a map takes two.  An item is split off with its
 * escapes still in it, and only a leaf is unescaped.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/numeric.h"

#include "compat.h"
#include "column/vector.h"
#include "value/jsonb_string.h"
#include "value/read_internal.h"
#include "text/field_text.h"

static JsonbValue *push_nested(ValueReader *reader, TypeReader *node,
							   Span text, JsonbParseState **state);

/* Read an element, a key or a member of a nested value. */
static bool
read_item(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	bool present = !value_is_null_marker(reader, text) &&
				   value_read_present(reader, node, text, value);

	if (node->domain != NULL &&
		!value_check_domain(reader, node, present ? *value : 0, present))
		return false;
	return present;
}

static Span
take_item(const ValueReader *reader, int level, Span *rest)
{
	CHECK_FOR_INTERRUPTS();
	return field_take_item(rest, reader->table->syntax.separators[level],
						   reader->escape);
}

/* An empty array or map has no items, not one that is empty. */
static int
count_items(const ValueReader *reader, const TypeReader *node, Span text)
{
	if (text.len == 0)
		return 0;
	return field_count_items(
		text, reader->table->syntax.separators[node->level], reader->escape);
}

/*
 * Take the text of a struct's next member.  Its data is NULL if the member is
 * missing.
 */
static Span
take_member(ValueReader *reader, const TypeReader *node, int index, Span *rest)
{
	bool last = index == node->type->nchildren - 1;
	Span member;

	if (last && reader->table->syntax.last_member_takes_rest)
		return *rest;
	member = take_item(reader, node->level, rest);
	if (last && rest->data != NULL)
		(void) value_fail(
			reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
			"a struct has more members than its type",
			"Add the others to the type, or set option \"last_column_takes_rest\".");
	return member;
}

static Datum
read_array(ValueReader *reader, TypeReader *node, Span text)
{
	const TypeDesc *element = node->type->children[0];
	int count = count_items(reader, node, text);
	int lower_bound = 1;
	Datum *values = palloc(sizeof(Datum) * count);
	bool *nulls = palloc(sizeof(bool) * count);

	for (int i = 0; i < count; i++)
		nulls[i] =
			!read_item(reader, node->children[0],
					   take_item(reader, node->level, &text), &values[i]);
	return PointerGetDatum(construct_md_array(
		values, nulls, 1, &count, &lower_bound, element->typid,
		element->typlen, element->typbyval, element->typalign));
}

static Datum
read_composite(ValueReader *reader, TypeReader *node, Span text)
{
	TupleDesc tupdesc = node->tupdesc;
	Datum *values = palloc0(sizeof(Datum) * tupdesc->natts);
	bool *nulls = palloc(sizeof(bool) * tupdesc->natts);
	int member = 0;

	for (int i = 0; i < tupdesc->natts; i++)
	{
		nulls[i] = true;
		if (TupleDescAttr(tupdesc, i)->attisdropped)
			continue;
		nulls[i] =
			!read_item(reader, node->children[member],
					   take_member(reader, node, member, &text), &values[i]);
		member++;
	}
	return HeapTupleGetDatum(heap_form_tuple(tupdesc, values, nulls));
}

static int64
integer_of(const TypeDesc *type, Datum value)
{
	return type->typlen == sizeof(int64) ? DatumGetInt64(value) :
										   DatumGetInt32(value);
}

/*
 * Spell a leaf as to_jsonb() does, but without quotes, and whatever the
 * session's settings are.
 */
Span
value_leaf_text(const TypeDesc *type, Datum value)
{
	char *text;

	switch (type->class)
	{
		case TYPE_BOOL:
			return span_from_string(DatumGetBool(value) ? "true" : "false");
		case TYPE_INT:
			text = psprintf(INT64_FORMAT, integer_of(type, value));
			break;
		case TYPE_FLOAT4:
			text = float_to_shortest_decimal(DatumGetFloat4(value));
			break;
		case TYPE_FLOAT8:
			text = double_to_shortest_decimal(DatumGetFloat8(value));
			break;
		case TYPE_NUMERIC:
			text = DatumGetCString(DirectFunctionCall1(numeric_out, value));
			break;
		case TYPE_BYTEA:
			text = DatumGetCString(DirectFunctionCall1(byteaout, value));
			break;
		case TYPE_DATE:
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMPTZ:
			text = JsonEncodeDateTime(NULL, value, type->base_typid, NULL);
			break;
		default:
			return span_make(VARDATA(DatumGetPointer(value)),
							 (int) VARSIZE(DatumGetPointer(value)) - VARHDRSZ);
	}
	return span_from_string(text);
}

static JsonbValue
jsonb_number(Numeric number)
{
	return (JsonbValue){.type = jbvNumeric, .val.numeric = number};
}

/* JSON has no number for NaN and the infinities, so they are strings. */
JsonbValue
value_jsonb_leaf(const TypeDesc *type, Datum value)
{
	Span text;

	if (type->class == TYPE_BOOL)
		return (JsonbValue){.type = jbvBool,
							.val.boolean = DatumGetBool(value)};
	if (type->class == TYPE_INT)
		return jsonb_number(
			DatumGetNumeric(decimal_datum(integer_of(type, value), 0, 0)));
	if (type->class == TYPE_NUMERIC && !numeric_is_nan(DatumGetNumeric(value)))
		return jsonb_number(DatumGetNumeric(value));

	text = value_leaf_text(type, value);
	if ((type->class == TYPE_FLOAT4 && isfinite(DatumGetFloat4(value))) ||
		(type->class == TYPE_FLOAT8 && isfinite(DatumGetFloat8(value))))
		return jsonb_number(DatumGetNumeric(DirectFunctionCall3(
			numeric_in, CStringGetDatum(text.data),
			ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1))));
	return jsonb_string(text);
}

static void
push_item(ValueReader *reader, TypeReader *node, Span text,
		  JsonbIteratorToken token, JsonbParseState **state)
{
	JsonbValue item = {.type = jbvNull};
	Datum value;

	if (!type_is_nested(node->type))
	{
		if (read_item(reader, node, text, &value))
			item = value_jsonb_leaf(node->type, value);
	}
	else if (!value_is_null_marker(reader, text))
	{
		(void) push_nested(reader, node, text, state);
		return;
	}
	(void) pushJsonbValue(state, token, &item);
}

void
value_push_key(Span text, JsonbParseState **state)
{
	JsonbValue key = jsonb_string(text);

	(void) pushJsonbValue(state, WJB_KEY, &key);
}

static JsonbValue *
push_array(ValueReader *reader, TypeReader *node, Span text,
		   JsonbParseState **state)
{
	bool empty = text.len == 0;

	(void) pushJsonbValue(state, WJB_BEGIN_ARRAY, NULL);
	while (!empty && text.data != NULL)
		push_item(reader, node->children[0],
				  take_item(reader, node->level, &text), WJB_ELEM, state);
	return pushJsonbValue(state, WJB_END_ARRAY, NULL);
}

static JsonbValue *
push_struct(ValueReader *reader, TypeReader *node, Span text,
			JsonbParseState **state)
{
	(void) pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < node->type->nchildren; i++)
	{
		value_push_key(span_from_string(node->type->child_names[i]), state);
		push_item(reader, node->children[i],
				  take_member(reader, node, i, &text), WJB_VALUE, state);
	}
	return pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

/*
 * If two keys are equal, Hive keeps the first and jsonb keeps the last.  So we
 * add the entries in reverse order.
 */
static JsonbValue *
push_map(ValueReader *reader, TypeReader *node, Span text,
		 JsonbParseState **state)
{
	TypeReader *key_node = node->children[0];
	int count = count_items(reader, node, text);
	Span *entries = palloc(sizeof(Span) * count);
	JsonbValue *result;
	int pushed = 0;

	for (int i = 0; i < count; i++)
		entries[i] = take_item(reader, node->level, &text);

	(void) pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	for (int i = count - 1; i >= 0; i--)
	{
		Span key_text = take_item(reader, node->level + 1, &entries[i]);
		Datum key;

		if (!read_item(reader, key_node, key_text, &key))
		{
			(void) value_fail(reader, ERRCODE_NULL_VALUE_NOT_ALLOWED,
							  "a key of a map is null", NULL);
			continue;
		}
		if (entries[i].data == NULL && !reader->hive)
			(void) value_fail(
				reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
				"a key of a map has no value",
				"Set options \"map_key_delimiter\" and \"collection_delimiter\" to the file's separators.");
		value_push_key(value_leaf_text(key_node->type, key), state);
		push_item(reader, node->children[1], entries[i], WJB_VALUE, state);
		pushed++;
	}

	result = pushJsonbValue(state, WJB_END_OBJECT, NULL);
	if (result->val.object.nPairs < pushed)
		(void) value_fail(
			reader, ERRCODE_DUPLICATE_JSON_OBJECT_KEY_VALUE,
			"a map has a key twice",
			"To keep the first, as Hive does, set option \"on_error\" to 'hive'.");
	return result;
}

static JsonbValue *
push_nested(ValueReader *reader, TypeReader *node, Span text,
			JsonbParseState **state)
{
	if (node->type->class == TYPE_ARRAY)
		return push_array(reader, node, text, state);
	if (node->type->class == TYPE_MAP)
		return push_map(reader, node, text, state);
	return push_struct(reader, node, text, state);
}

bool
value_build_jsonb(ValueReader *reader, TypeReader *node, Span text,
				  PushNested push, Datum *value)
{
	MemoryContext outer = MemoryContextSwitchTo(reader->scratch);
	ValueProblem *problem = reader->problem;
	bool was_bad = reader->bad;
	JsonbParseState *state = NULL;
	JsonbValue *pushed = push(reader, node, text, &state);
	Jsonb *built = pushed != NULL ? JsonbValueToJsonb(pushed) : NULL;

	MemoryContextSwitchTo(outer);
	if (built != NULL)
		*value = datumCopy(JsonbPGetDatum(built), false, -1);
	if (reader->bad && !was_bad)
	{
		problem->reason = pstrdup(problem->reason);
		problem->hint = problem->hint ? pstrdup(problem->hint) : NULL;
	}
	MemoryContextReset(reader->scratch);
	return built != NULL;
}

bool
value_read_present(ValueReader *reader, TypeReader *node, Span text,
				   Datum *value)
{
	if (!type_is_nested(node->type))
		return value_read_scalar(reader, node, text, value);

	if (node->type->base_typid == JSONBOID)
		return value_build_jsonb(reader, node, text, push_nested, value);
	if (node->type->class == TYPE_ARRAY)
		*value = read_array(reader, node, text);
	else
		*value = read_composite(reader, node, text);
	return true;
}
