/*
 * read_json.c
 *		Reads a JSON value as any type.
 *
 * A string or a word is read as a field of any text format would be.  An array
 * becomes an array, and an object a composite value whose members are bound by
 * name.  Types json and jsonb take a value as it is, unless option hive_type
 * gives it a shape.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "text/json.h"
#include "value/read_internal.h"

/* Most arrays have so few elements that they need no allocation. */
#define FEW_ITEMS 16

typedef struct ArrayItems
{
	int ndims; /* 0 until an element has been seen */
	int dims[MAXDIM];
	int count;
	int capacity;
	Datum *values;
	bool *nulls;
} ArrayItems;

static bool
fail_malformed(ValueReader *reader)
{
	return value_fail(reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
					  "not valid JSON", NULL);
}

/* Is the text the kind of container that "open" begins? */
static bool
expect_container(ValueReader *reader, Span text, char open)
{
	return text.data[0] == open ||
		   value_fail(reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
					  open == '{' ? "not a JSON object" : "not a JSON array",
					  "Type jsonb can hold any JSON value.");
}

static bool
is_missing(Span text)
{
	return text.data == NULL || json_is_null(text);
}

/* Read an element or a member. */
static bool
read_item(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	bool present;

	*value = (Datum) 0;
	present = value_read_json(reader, node, text, value);
	if (node->domain != NULL)
		present = value_check_domain(reader, node, *value, present);
	return present;
}

/* Read the text between the quotes of a string. */
static bool
read_string(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	if (memchr(text.data, '\\', text.len) != NULL)
		text = json_unescape(text, palloc(text.len));
	if (text.data == NULL)
		return value_fail(reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
						  "string has an invalid escape", NULL);
	return !value_in_null_values(reader, text) &&
		   value_read_scalar(reader, node, text, value);
}

static bool
read_leaf(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	bool localized = reader->localized;
	bool present;

	if (node->type->base_typid == JSONOID ||
		node->type->base_typid == JSONBOID)
		return value_read_scalar(reader, node, text, value);
	if (text.data[0] == '"')
		return read_string(reader, node,
						   span_make(text.data + 1, text.len - 2), value);
	if (value_in_null_values(reader, text))
		return false;
	if (type_is_string(node->type) && !json_is_valid(text, JSON_LENIENT))
		return fail_malformed(reader);

	/* A number of JSON's own has a point, whatever the options say. */
	reader->localized = false;
	present = value_read_scalar(reader, node, text, value);
	reader->localized = localized;
	return present;
}

static void
add_element(ValueReader *reader, TypeReader *node, Span text,
			ArrayItems *array)
{
	if (array->count == array->capacity)
	{
		array->capacity *= 2;
		array->values = memcpy(palloc(array->capacity * sizeof(Datum)),
							   array->values, array->count * sizeof(Datum));
		array->nulls = memcpy(palloc(array->capacity * sizeof(bool)),
							  array->nulls, array->count * sizeof(bool));
	}
	array->nulls[array->count] =
		!read_item(reader, node, text, &array->values[array->count]);
	array->count++;
}

/*
 * An array in an array is a further dimension, unless an element can hold it.
 */
static bool
add_dimension(ValueReader *reader, TypeReader *element, Span text, int dim,
			  ArrayItems *array)
{
	const TypeDesc *type = element->type;
	bool holds_arrays = type->class == TYPE_ARRAY ||
						type->base_typid == JSONOID ||
						type->base_typid == JSONBOID;
	JsonItems items = json_items(text);
	bool regular = true;
	int length = 0;

	for (; regular && json_next_item(&items); length++)
	{
		CHECK_FOR_INTERRUPTS();
		if (items.value.data[0] == '[' && !holds_arrays)
		{
			regular = dim + 1 < MAXDIM && array->ndims != dim + 1;
			if (regular &&
				!add_dimension(reader, element, items.value, dim + 1, array))
				return false;
			continue;
		}
		if (array->ndims == 0)
			array->ndims = dim + 1;
		regular = array->ndims == dim + 1;
		add_element(reader, element, items.value, array);
	}
	if (items.malformed)
		return fail_malformed(reader);

	if (array->dims[dim] == 0)
		array->dims[dim] = length;
	return (regular && array->dims[dim] == length &&
			(length > 0 || dim == 0)) ||
		   value_fail(reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
					  "the arrays in an array are empty or differ in shape",
					  "Declare the column as jsonb.");
}

static bool
read_array(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	const TypeDesc *type = node->type->children[0];
	int lower_bounds[MAXDIM];
	Datum values[FEW_ITEMS];
	bool nulls[FEW_ITEMS];
	ArrayItems array = {
		.capacity = FEW_ITEMS, .values = values, .nulls = nulls};

	if (!expect_container(reader, text, '[') ||
		!add_dimension(reader, node->children[0], text, 0, &array))
		return false;
	for (int i = 0; i < array.ndims; i++)
		lower_bounds[i] = 1;
	*value = PointerGetDatum(construct_md_array(
		array.values, array.nulls, array.ndims, array.dims, lower_bounds,
		type->typid, type->typlen, type->typbyval, type->typalign));
	return true;
}

/* This is what an object has for one member of a struct. */
typedef struct Member
{
	Span key;
	Span value; /* its data is NULL if the member is missing */
	bool ambiguous;
} Member;

/* Returns the members in the order of the type, or NULL if the text is bad. */
static Member *
find_members(ValueReader *reader, TypeReader *node, Span text)
{
	Member *members = palloc0(node->type->nchildren * sizeof(Member));
	JsonKey *key = json_keys_start(node->keys);
	JsonItems items;

	if (!expect_container(reader, text, '{'))
		return NULL;
	items = json_items(text);
	while (json_next_item(&items) &&
		   (key = json_keys_find(node->keys, key, items.key)) != NULL)
	{
		Member *member;
		KeyChoice choice = TAKE_LATER_KEY;

		CHECK_FOR_INTERRUPTS();
		if (key->slot == NO_SLOT)
			continue;
		member = &members[key->slot];
		if (member->key.data != NULL)
			choice = json_keys_choose(node->keys, member->key, items.key,
									  member->ambiguous);
		if (choice != KEEP_EARLIER_KEY)
			*member =
				(Member){items.key, items.value, choice == KEYS_ARE_AMBIGUOUS};
	}
	if (items.malformed || key == NULL)
	{
		(void) fail_malformed(reader);
		return NULL;
	}

	for (int i = 0; i < node->type->nchildren; i++)
	{
		if (members[i].ambiguous)
			(void) value_fail(reader, ERRCODE_AMBIGUOUS_COLUMN,
							  AMBIGUOUS_KEYS_REASON, AMBIGUOUS_KEYS_HINT);
	}
	return members;
}

static bool
read_composite(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	TupleDesc tupdesc = node->tupdesc;
	const Member *members = find_members(reader, node, text);
	Datum *values = palloc0(sizeof(Datum) * tupdesc->natts);
	bool *nulls = palloc(sizeof(bool) * tupdesc->natts);
	int next = 0;

	if (members == NULL)
		return false;
	for (int i = 0; i < tupdesc->natts; i++)
	{
		nulls[i] = true;
		if (TupleDescAttr(tupdesc, i)->attisdropped)
			continue;
		nulls[i] = !read_item(reader, node->children[next],
							  members[next].value, &values[i]);
		next++;
	}
	*value = HeapTupleGetDatum(heap_form_tuple(tupdesc, values, nulls));
	return true;
}

static JsonbValue *push_nested(ValueReader *reader, TypeReader *node,
							   Span text, JsonbParseState **state);

static void
push_item(ValueReader *reader, TypeReader *node, Span text,
		  JsonbIteratorToken token, JsonbParseState **state)
{
	JsonbValue item = {.type = jbvNull};
	Datum value;

	CHECK_FOR_INTERRUPTS();
	if (!type_is_nested(node->type))
	{
		if (read_item(reader, node, text, &value))
			item = value_jsonb_leaf(node->type, value);
	}
	else if (!is_missing(text) &&
			 push_nested(reader, node, text, state) != NULL)
		return;
	(void) pushJsonbValue(state, token, &item);
}

static JsonbValue *
push_struct(ValueReader *reader, TypeReader *node, Span text,
			JsonbParseState **state)
{
	const Member *members = find_members(reader, node, text);

	if (members == NULL)
		return NULL;
	(void) pushJsonbValue(state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < node->type->nchildren; i++)
	{
		value_push_key(span_from_string(node->type->child_names[i]), state);
		push_item(reader, node->children[i], members[i].value, WJB_VALUE,
				  state);
	}
	return pushJsonbValue(state, WJB_END_OBJECT, NULL);
}

/* Returns NULL, and pushes nothing, if the text is not of the right kind. */
static JsonbValue *
push_nested(ValueReader *reader, TypeReader *node, Span text,
			JsonbParseState **state)
{
	bool is_map = node->type->class == TYPE_MAP;
	JsonItems items;
	Datum key;

	if (node->type->class == TYPE_STRUCT)
		return push_struct(reader, node, text, state);
	if (!expect_container(reader, text, is_map ? '{' : '['))
		return NULL;

	(void) pushJsonbValue(state, is_map ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY,
						  NULL);
	for (items = json_items(text); json_next_item(&items);)
	{
		if (!is_map)
			push_item(reader, node->children[0], items.value, WJB_ELEM, state);
		else if (read_item(reader, node->children[0], items.key, &key))
		{
			value_push_key(value_leaf_text(node->children[0]->type, key),
						   state);
			push_item(reader, node->children[1], items.value, WJB_VALUE,
					  state);
		}
		else
			(void) value_fail(reader, ERRCODE_NULL_VALUE_NOT_ALLOWED,
							  "a key of a map is null", NULL);
	}
	if (items.malformed)
		(void) fail_malformed(reader);
	return pushJsonbValue(state, is_map ? WJB_END_OBJECT : WJB_END_ARRAY,
						  NULL);
}

bool
value_read_json(ValueReader *reader, TypeReader *node, Span text, Datum *value)
{
	if (is_missing(text))
		return false;
	if (!type_is_nested(node->type))
		return read_leaf(reader, node, text, value);
	if (node->type->base_typid == JSONBOID)
		return value_build_jsonb(reader, node, text, push_nested, value);
	if (node->type->class == TYPE_ARRAY)
		return read_array(reader, node, text, value);
	return read_composite(reader, node, text, value);
}
