/*
 * print_nested.c
 *		Prints arrays, maps and structs, joined by Hive's separators.
 *
 * Some values have no spelling of their own here: an array of one empty
 * string, an array with other bounds than 1 to n, or an object with a key that
 * the struct lacks.  We print the nearest thing and tell the caller that we
 * are not sure of it, so that the caller reads it back.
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

static void print_json(ValuePrinter *printer, JsonbValue *json,
					   StringInfo out);

static void
append_separator(const ValuePrinter *printer, int deeper, StringInfo out)
{
	append_byte(out,
				printer->table->syntax.separators[printer->level + deeper]);
}

/* Does the text hold a separator of a value around it? */
static inline bool
has_outer_separator(const ValuePrinter *printer, Span text)
{
	const TableDesc *table = printer->table;

	for (int level = 0; level < printer->level; level++)
	{
		if (table->syntax.separators[level] == (char) table->syntax.escape ||
			memchr(text.data, table->syntax.separators[level], text.len) !=
				NULL)
			return true;
	}
	return false;
}

/* A lone NULL looks like a NULL array, which may_be_misread() notices. */
static bool
print_null_item(const ValuePrinter *printer, StringInfo out)
{
	Span marker = printer->table->syntax.null_marker;

	append_span(out, marker);
	return marker.len > 0 && !has_outer_separator(printer, marker) &&
		   marker.data[marker.len - 1] != (char) printer->table->syntax.escape;
}

/* Returns true if the item is sure to be read as the same value. */
static bool
print_item(ValuePrinter *printer, Datum value, bool isnull, StringInfo out)
{
	int start = out->len;

	CHECK_FOR_INTERRUPTS();
	if (isnull)
		return print_null_item(printer, out);
	return print_value(printer, value, out) &&
		   !has_outer_separator(printer, text_since(out, start)) &&
		   !may_be_misread(printer, text_since(out, start), true);
}

static bool
print_array(ValuePrinter *printer, Datum value, StringInfo out)
{
	const TypeDesc *type = printer->type->children[0];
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
			append_separator(printer, 0, out);
		sure &= print_item(printer->children[0], item, isnull, out);
	}
	return sure;
}

void
deform_composite(const TypeDesc *type, Datum value, Datum *values, bool *nulls)
{
	HeapTupleData tuple = {.t_data = DatumGetHeapTupleHeader(value)};
	TupleDesc tupdesc = lookup_rowtype_tupdesc(type->base_typid, -1);
	Datum *all_values = palloc(tupdesc->natts * sizeof(Datum));
	bool *all_nulls = palloc(tupdesc->natts * sizeof(bool));
	int member = 0;

	tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
	heap_deform_tuple(&tuple, tupdesc, all_values, all_nulls);
	memset(nulls, true, type->nchildren * sizeof(bool));
	for (int i = 0; i < tupdesc->natts && member < type->nchildren; i++)
	{
		if (TupleDescAttr(tupdesc, i)->attisdropped)
			continue;
		values[member] = all_values[i];
		nulls[member++] = all_nulls[i];
	}
	ReleaseTupleDesc(tupdesc);
}

static bool
print_composite(ValuePrinter *printer, Datum value, StringInfo out)
{
	int count = printer->type->nchildren;
	Datum *values = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));
	bool sure = true;

	deform_composite(printer->type, value, values, nulls);
	for (int i = 0; i < count; i++)
	{
		if (i > 0)
			append_separator(printer, 0, out);
		sure &= print_item(printer->children[i], values[i], nulls[i], out);
	}
	return sure;
}

static void
refuse_shape(const ValuePrinter *printer, const char *expected)
{
	ereport(
		ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
		errmsg("cannot write a value of column \"%s\" to table \"%s\"",
			   printer->column->name, printer->table->name),
		errdetail("The value has something else where %s belongs.", expected),
		errhint("Give it the shape of the column's option \"hive_type\"."));
}

/* A leaf or a key is read as its Hive type, to be spelled like any other. */
static void
print_json_leaf(ValuePrinter *printer, const JsonbValue *json, StringInfo out)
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
		refuse_shape(printer, "a single value");
		return;
	}

	getTypeInputInfo(printer->type->base_typid, &input, &parameter);
	(void) print_item(
		printer, OidInputFunctionCall(input, text, parameter, -1), false, out);
}

/* Print the elements of an array, or the entries of a map. */
static void
print_json_items(ValuePrinter *printer, JsonbContainer *container,
				 StringInfo out)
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
				append_separator(printer, 0, out);
			print_json(printer->children[0], &item, out);
		}
		else if (token == WJB_VALUE)
		{
			append_separator(printer, 1, out);
			print_json(printer->children[1], &item, out);
		}
	}
}

static void
print_json_struct(ValuePrinter *printer, JsonbContainer *container,
				  StringInfo out)
{
	for (int i = 0; i < printer->type->nchildren; i++)
	{
		const char *name = printer->type->child_names[i];

		if (i > 0)
			append_separator(printer, 0, out);
		print_json(printer->children[i],
				   getKeyJsonValueFromContainer(container, name,
												(int) strlen(name), NULL),
				   out);
	}
}

static void
print_json(ValuePrinter *printer, JsonbValue *json, StringInfo out)
{
	TypeClass class = printer->type->class;

	check_stack_depth();
	if (json == NULL || json->type == jbvNull)
		(void) print_item(printer, (Datum) 0, true, out);
	else if (!type_is_nested(printer->type))
		print_json_leaf(printer, json, out);
	else if (json->type != jbvBinary ||
			 JsonContainerIsScalar(json->val.binary.data) ||
			 JsonContainerIsArray(json->val.binary.data) !=
				 (class == TYPE_ARRAY))
		refuse_shape(printer, class == TYPE_ARRAY ? "an array" : "an object");
	else if (class == TYPE_STRUCT)
		print_json_struct(printer, json->val.binary.data, out);
	else
		print_json_items(printer, json->val.binary.data, out);
}

bool
print_value(ValuePrinter *printer, Datum value, StringInfo out)
{
	JsonbValue json;

	if (!type_is_nested(printer->type))
		return print_scalar(printer, value, out);

	check_stack_depth();
	if (printer->type->base_typid != JSONBOID)
		return printer->type->class == TYPE_ARRAY ?
				   print_array(printer, value, out) :
				   print_composite(printer, value, out);

	JsonbToJsonbValue(DatumGetJsonbP(value), &json);
	print_json(printer, &json, out);
	return false;
}
