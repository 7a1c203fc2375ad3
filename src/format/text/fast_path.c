/*
 * fast_path.c
 *		Chooses the fast parser for a column, from its type and options.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "datatype/timestamp.h"

#include "column/builder.h"
#include "format/text/fast_path.h"
#include "text/fast_uuid.h"

static bool
could_be_value(Span marker)
{
	return marker.len == FAST_UUID_LENGTH ||
		   (marker.len > 0 &&
			strchr("0123456789-.tfTF", marker.data[0]) != NULL);
}

FastPath
choose_fast_path(const TableDesc *table, const ColumnDesc *desc)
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
			if (!plain_number || type->scale < 0 ||
				type->scale > PG_UINT8_MAX || type->scale > type->precision)
				return FAST_NONE;
			return decimal_has_fixed_scale(type->precision, type->scale) ?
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

bool
has_fast_path(const TableDesc *table, const ColumnDesc *column)
{
	return choose_fast_path(table, column) != FAST_NONE;
}

bool
markers_look_like_values(const TableDesc *table, const ColumnDesc *desc)
{
	/* The loop for strings looks for the table's own marker by itself. */
	if (type_is_string(desc->type))
		return desc->nnull_values > 0;

	for (int i = 0; i < desc->nnull_values; i++)
	{
		if (could_be_value(desc->null_values[i]))
			return true;
	}
	return could_be_value(table->syntax.null_marker);
}
