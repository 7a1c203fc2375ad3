/*
 * print_plain.h
 *		Prints ordinary values of the common types, in their usual spelling.
 *
 * What is printed here is ASCII and depends on no setting.  It is read back as
 * the same value by Hive, and under every on_error mode.  A value for which
 * that is in doubt is declined.
 */
#ifndef HIVEFDW_VALUE_PRINT_PLAIN_H
#define HIVEFDW_VALUE_PRINT_PLAIN_H

#include <math.h>

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "fmgr.h"
#include "utils/date.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "compat.h"
#include "column/decimal.h"
#include "table/table.h"
#include "text/print.h"
#include "value/buffer.h"

static inline char *
print_plain_numeric(StringInfo out, const TypeDesc *type, Datum value)
{
	NumericDigits decimal;
	char *start;
	char *end;

	if (!unpack_numeric(varlena_span(value), &decimal))
		return NULL;
	start = buffer_room(out, print_decimal_room(&decimal));
	end = print_decimal(start, &decimal);

	/* A hive_type can be narrower than the column's own type. */
	if (type->precision > 0 &&
		(decimal.scale != type->scale ||
		 end - start - decimal.negative - (decimal.scale > 0) >
			 type->precision))
		return NULL;
	return end;
}

static inline char *
print_plain_integer(char *out, const TypeDesc *type, Datum value)
{
	int64 number = type->typlen == 8 ? DatumGetInt64(value) :
				   type->typlen == 4 ? DatumGetInt32(value) :
									   DatumGetInt16(value);

	if (number > type->int_max || number < -type->int_max - 1)
		return NULL;
	return print_integer(out, number);
}

/*
 * Print at the end of "out", and return the end of the text, or NULL to
 * decline.  It is for the caller to add the text to the length of "out".
 */
static pg_attribute_always_inline char *
print_plain(StringInfo out, const TypeDesc *type, Datum value)
{
	char *at = buffer_room(out, PRINT_ROOM);

	switch (type->class)
	{
		case TYPE_BOOL:
			return DatumGetBool(value) ? stpcpy(at, "true") :
										 stpcpy(at, "false");
		case TYPE_INT:
			return print_plain_integer(at, type, value);
		case TYPE_FLOAT4:
			if (!isfinite(DatumGetFloat4(value)))
				return NULL;
			return at +
				   float_to_shortest_decimal_bufn(DatumGetFloat4(value), at);
		case TYPE_FLOAT8:
			if (!isfinite(DatumGetFloat8(value)))
				return NULL;
			return at +
				   double_to_shortest_decimal_bufn(DatumGetFloat8(value), at);
		case TYPE_NUMERIC:
			return print_plain_numeric(out, type, value);
		case TYPE_DATE:
			if (!print_takes_date(DatumGetDateADT(value)))
				return NULL;
			return print_date(at, DatumGetDateADT(value));
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMPTZ:
			if (!print_takes_timestamp(DatumGetTimestamp(value)))
				return NULL;
			at = print_timestamp(at, DatumGetTimestamp(value));
			return type->class == TYPE_TIMESTAMP ? at : stpcpy(at, "+00");
		default:
			if (type->base_typid == TIMEOID)
				return print_time(at, DatumGetTimeADT(value));
			if (type->base_typid == UUIDOID)
				return print_uuid(at, DatumGetUUIDP(value)->data);
			return NULL;
	}
}

/*
 * Returns the bytes that print_plain() may use for a type, or NULL if it
 * declines all values of the type.
 */
static inline const char *
plain_alphabet(const TypeDesc *type)
{
	switch (type->class)
	{
		case TYPE_BOOL:
			return "truefals";
		case TYPE_INT:
		case TYPE_DATE:
			return "0123456789-";
		case TYPE_FLOAT4:
		case TYPE_FLOAT8:
		case TYPE_NUMERIC:
			return "0123456789-+.e";
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMPTZ:
			return "0123456789-+.: ";
		default:
			if (type->base_typid == TIMEOID)
				return "0123456789.:";
			if (type->base_typid == UUIDOID)
				return "0123456789abcdef-";
			return NULL;
	}
}

#endif /* HIVEFDW_VALUE_PRINT_PLAIN_H */
