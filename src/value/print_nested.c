/*
 * print_nested.c
 *		Arrays, maps and structs, joined by Hive's separators.
 *
 * Much has no spelling of its own here: an array of one empty string, other
 * bounds than 1 to n, a key that the struct lacks.  We print the nearest thing
 * and tell the caller that we are not sure of it, so that it is read back.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/arrayaccess.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "value/buffer.h"
#include "value/print.h"

static void spell_json(Speller *speller, JsonbValue *json, StringInfo out);

static void
append_separator(const Speller *speller, int deeper, StringInfo out)
{
	append_byte(out, speller->table->separators[speller->level + deeper]);
}

/* Would the text not be split off as one item? */
static inline bool
has_outer_separator(const Speller *speller, Span text)
{
	const TableDesc *table = speller->table;

	for (int level = 0; level < speller->level; level++)
	{
		if (table->separators[level] == (char) table->escape ||
			memchr(text.data, table->separators[level], text.len) != NULL)
			return true;
	}
	return false;
}

/* A lone NULL looks like a NULL array, which may_be_misread() notices. */
static bool
spell_null_item(const Speller *speller, StringInfo out)
{
	Span marker = speller->table->null_marker;

	append_span(out, marker);
	return marker.len > 0 && !has_outer_separator(speller, marker) &&
		   marker.data[marker.len - 1] != (char) speller->table->escape;
}

/* Returns true if the item is sure to be read as the same value. */
static bool
spell_item(Speller *speller, Datum value, bool isnull, StringInfo out)
{
	int start = out->len;

	CHECK_FOR_INTERRUPTS();
	if (isnull)
		return spell_null_item(speller, out);
	return spell_value(speller, value, out) &&
		   !has_outer_separator(speller, text_since(out, start)) &&
		   !may_be_misread(speller, text_since(out, start), true);
}

static bool
spell_array(Speller *speller, Datum value, StringInfo out)
{
	const TypeDesc *type = speller->type->children[0];
	AnyArrayType *array = DatumGetAnyArrayP(value);
	int count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
	bool sure = AARR_NDIM(array) == 1 && AARR_LBOUND(array)[0] == 1;
	array_iter items;

	array_iter_setup(&items, array);
	for (int i = 0; i < count; i++)
	{
		bool isnull;
		Datum item = array_iter_next(&items, &isnull, i, type->typlen,
									 type->typbyval, type->typalign);

		if (i > 0)
			append_separator(speller, 0, out);
		sure &= spell_item(speller->children[0], item, isnull, out);
	}
	return sure;
}

static bool
spell_composite(Speller *speller, Datum value, StringInfo out)
{
	HeapTupleData tuple = {.t_data = DatumGetHeapTupleHeader(value)};
	TupleDesc tupdesc = lookup_rowtype_tupdesc(speller->type->base_typid, -1);
	int member = 0;
	bool sure = true;

	tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
	for (int i = 0; i < tupdesc->natts && member < speller->type->nchildren;
		 i++)
	{
		bool isnull;
		Datum item;

		if (TupleDescAttr(tupdesc, i)->attisdropped)
			continue;
		if (member > 0)
			append_separator(speller, 0, out);
		item = heap_getattr(&tuple, i + 1, tupdesc, &isnull);
		sure &= spell_item(speller->children[member++], item, isnull, out);
	}
	ReleaseTupleDesc(tupdesc);
	return sure;
}

static void
refuse_shape(const Speller *speller, const char *expected)
{
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		errmsg("cannot write a value of column \"%s\" to table \"%s\"",
			   speller->column->name, speller->table->name),
		errdetail("The value has something else where %s belongs.", expected),
		errhint("Give it the shape of the column's option \"hive_type\"."));
}

/* A leaf or a key is read as its Hive type, to be spelled like any other. */
static void
spell_json_leaf(Speller *speller, const JsonbValue *json, StringInfo out)
{
	Oid input;
	Oid parameter;
	char *text;

	if (json->type == jbvString)
		text = pnstrdup(json->val.string.val, json->val.string.len);
	else if (json->type == jbvNumeric)
		text = DatumGetCString(DirectFunctionCall1(
			numeric_out, NumericGetDatum(json->val.numeric)));
	else if (json->type == jbvBool)
		text = pstrdup(json->val.boolean ? "true" : "false");
	else
	{
		refuse_shape(speller, "a single value");
		return;
	}

	getTypeInputInfo(speller->type->base_typid, &input, &parameter);
	(void) spell_item(
		speller, OidInputFunctionCall(input, text, parameter, -1), false, out);
}

/* The elements of an array, or the entries of a map. */
static void
spell_json_items(Speller *speller, JsonbContainer *container, StringInfo out)
{
	JsonbIterator *iterator = JsonbIteratorInit(container);
	JsonbIteratorToken token;
	JsonbValue item;
	int count = 0;

	while ((token = JsonbIteratorNext(&iterator, &item, true)) != WJB_DONE)
	{
		if (token == WJB_ELEM || token == WJB_KEY)
		{
			if (count++ > 0)
				append_separator(speller, 0, out);
			spell_json(speller->children[0], &item, out);
		}
		else if (token == WJB_VALUE)
		{
			append_separator(speller, 1, out);
			spell_json(speller->children[1], &item, out);
		}
	}
}

static void
spell_json_struct(Speller *speller, JsonbContainer *container, StringInfo out)
{
	for (int i = 0; i < speller->type->nchildren; i++)
	{
		const char *name = speller->type->child_names[i];

		if (i > 0)
			append_separator(speller, 0, out);
		spell_json(speller->children[i],
				   getKeyJsonValueFromContainer(container, name,
												(int) strlen(name), NULL),
				   out);
	}
}

static void
spell_json(Speller *speller, JsonbValue *json, StringInfo out)
{
	TypeClass class = speller->type->class;

	check_stack_depth();
	if (json == NULL || json->type == jbvNull)
		(void) spell_item(speller, (Datum) 0, true, out);
	else if (!type_is_nested(speller->type))
		spell_json_leaf(speller, json, out);
	else if (json->type != jbvBinary ||
			 JsonContainerIsScalar(json->val.binary.data) ||
			 JsonContainerIsArray(json->val.binary.data) !=
				 (class == TYPE_ARRAY))
		refuse_shape(speller, class == TYPE_ARRAY ? "an array" : "an object");
	else if (class == TYPE_STRUCT)
		spell_json_struct(speller, json->val.binary.data, out);
	else
		spell_json_items(speller, json->val.binary.data, out);
}

bool
spell_nested(Speller *speller, Datum value, StringInfo out)
{
	JsonbValue json;

	check_stack_depth();
	if (speller->type->base_typid != JSONBOID)
		return speller->type->class == TYPE_ARRAY ?
				   spell_array(speller, value, out) :
				   spell_composite(speller, value, out);

	JsonbToJsonbValue(DatumGetJsonbP(value), &json);
	spell_json(speller, &json, out);
	return false;
}
