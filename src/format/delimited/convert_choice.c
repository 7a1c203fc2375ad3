/*
 * convert_choice.c
 *		Chooses a column's form and fast path, from its type and options.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "datatype/timestamp.h"

#include "format/delimited/convert.h"
#include "text/fast_uuid.h"

static bool
could_be_value(Span marker)
{
	return marker.len == FAST_UUID_LENGTH ||
		   (marker.len > 0 &&
			strchr("0123456789-.tfTF", marker.data[0]) != NULL);
}

static VectorForm
form_for(const TypeDesc *type)
{
	switch (type->class)
	{
		case TYPE_BOOL:
		case TYPE_INT:
		case TYPE_DATE:
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMPTZ:
			return FORM_INT;
		case TYPE_FLOAT4:
		case TYPE_FLOAT8:
			return FORM_FLOAT;
		case TYPE_NUMERIC:
			return type->scale >= 0 && type->scale <= PG_UINT8_MAX ?
					   FORM_DECIMAL :
					   FORM_DATUM;
		default:
			return type_is_string(type) ? FORM_TEXT : FORM_DATUM;
	}
}

static FastPath
fast_path_for(const TableDesc *table, const ColumnDesc *desc)
{
	const TypeDesc *type = desc->type;
	bool hive = table->on_error == ON_ERROR_HIVE;
	bool plain_number = desc->decimal_separator.len == 1 &&
						(!hive || desc->decimal_separator.data[0] == '.');
	bool plain_time = desc->time_format == NULL;

	/* Constraints, and rounding to a precision, are for the slow path. */
	if (type->is_domain)
		return FAST_NONE;
	if (type->class == TYPE_TIMESTAMP || type->class == TYPE_TIMESTAMPTZ)
		plain_time &= table->syntax.hive_timestamp_formats == NULL &&
					  (type->base_typmod < 0 ||
					   type->base_typmod == MAX_TIMESTAMP_PRECISION);

	switch (type->class)
	{
		case TYPE_BOOL:
			return FAST_BOOL;
		case TYPE_INT:
			return FAST_INT;
		case TYPE_FLOAT4:
			return plain_number ? FAST_FLOAT4 : FAST_NONE;
		case TYPE_FLOAT8:
			return plain_number ? FAST_FLOAT8 : FAST_NONE;
		case TYPE_NUMERIC:
			if (!plain_number || form_for(type) != FORM_DECIMAL ||
				type->scale > type->precision)
				return FAST_NONE;
			return type->precision > 0 && type->precision <= DECIMAL_DIGITS ?
					   FAST_FIXED_DECIMAL :
					   FAST_DECIMAL;
		case TYPE_DATE:
			return plain_time ? FAST_DATE : FAST_NONE;
		case TYPE_TIMESTAMP:
			return plain_time ? FAST_TIMESTAMP : FAST_NONE;
		case TYPE_TIMESTAMPTZ:
			return plain_time && !hive ? FAST_TIMESTAMPTZ : FAST_NONE;
		case TYPE_TEXT:
		case TYPE_VARCHAR:
			return FAST_TEXT;
		case TYPE_BPCHAR:
			return type->max_chars < 0 ? FAST_TEXT : FAST_BPCHAR;
		default:
			return type->base_typid == UUIDOID ? FAST_UUID : FAST_NONE;
	}
}

void
choose_conversion(BatchColumn *column)
{
	const TableDesc *table = column->batch->table;
	const ColumnDesc *desc = column->desc;

	column->form = form_for(desc->type);
	column->fast_path =
		desc->role == COLUMN_DATA ? fast_path_for(table, desc) : FAST_NONE;

	column->markers_first =
		column->form != FORM_TEXT && could_be_value(table->syntax.null_marker);
	for (int i = 0; i < desc->nnull_values; i++)
		column->markers_first |=
			column->form == FORM_TEXT || could_be_value(desc->null_values[i]);
}
