/*
 * read_number.c
 *		Reads integers, floats and numeric.
 *
 * Syntax and range are checked here, so that PostgreSQL's input functions are
 * given only what they accept, and all versions of PostgreSQL read the same
 * values.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "column/vector.h"
#include "value/read_internal.h"
#include "text/cursor.h"
#include "text/fast_number.h"
#include "text/numeral.h"

#define HIVE_MAX_EXPONENT 99

/* This leaves room for a sign and a point. */
#define LONGEST_PLAIN_NUMBER (DECIMAL_DIGITS + 2)

static bool
fail_range(ValueReader *reader, const TypeReader *node)
{
	return value_fail(reader, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
					  node->too_large, "Give the column a wider type.");
}

/* Is it NaN or an infinity, as PostgreSQL spells them? */
static bool
is_special(Span text, bool *infinite)
{
	*infinite = false;
	if (span_is_word(text, "nan"))
		return true;
	(void) cursor_take_any(&text, "+-");
	*infinite = span_is_word(text, "infinity") || span_is_word(text, "inf");
	return *infinite;
}

static bool
read_integer(ValueReader *reader, const TypeReader *node,
			 const Numeral *numeral, Datum *value)
{
	int64_t result;

	/* A spreadsheet that writes 1.23457E+11 has lost the other digits. */
	if (numeral->has_exponent)
		return value_fail(reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
						  reader->column->accounting ?
							  "an integer has no exponent or percent sign" :
							  "an integer has no exponent",
						  "Declare the column as numeric.");
	if (!numeral_whole(numeral, node->type->int_max, &result))
		return fail_range(reader, node);

	if (!reader->hive && !reader->localized && numeral_may_be_grouped(numeral))
		return value_fail(
			reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
			"the point may mark decimals or thousands",
			"For decimals, declare the column as numeric. For thousands, set option \"thousands_separator\" to '.' and \"decimal_separator\" to ','.");
	if (!numeral_fraction_is_zero(numeral))
		(void) value_fail(reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
						  "not a whole number",
						  "Declare the column as numeric.");

	*value = node->type->typlen == sizeof(int64) ?
				 Int64GetDatum(result) :
				 Int32GetDatum((int32) result);
	return true;
}

static Datum
float_datum(const TypeDesc *type, double value)
{
	return type->class == TYPE_FLOAT4 ? Float4GetDatum((float4) value) :
										Float8GetDatum(value);
}

/* Java rounds to zero or infinity where PostgreSQL says "out of range". */
static bool
read_float(ValueReader *reader, const TypeReader *node, Span text,
		   Datum *value)
{
	char *string = value_cstring(text);
	bool single = node->type->class == TYPE_FLOAT4;
	double result;

	errno = 0;
	result = single ? strtof(string, NULL) : strtod(string, NULL);
	if (errno == ERANGE && (result == 0 || isinf(result)) && !reader->hive)
		return fail_range(reader, node);
	*value = float_datum(node->type, result);
	return true;
}

static bool
numeric_fits(const ValueReader *reader, const TypeDesc *type,
			 const Numeral *numeral)
{
	int limit = reader->hive && type->precision > 0 ? HIVE_MAX_EXPONENT :
													  NUMERIC_MAX_WHOLE_DIGITS;

	if (abs(numeral->exponent) > limit)
		return false;
	if (type->precision > 0)
		return numeral_fits(numeral, type->precision, type->scale);
	return numeral_fits_numeric(numeral);
}

static bool
read_numeric(const TypeDesc *type, Span text, Datum *value)
{
	*value = DirectFunctionCall3(
		numeric_in, CStringGetDatum(value_cstring(text)),
		ObjectIdGetDatum(InvalidOid), Int32GetDatum(type->base_typmod));
	return true;
}

/*
 * Even the plainest numbers come this way if they are in a nested value or a
 * domain.  So we offer them to the fast parsers, in a copy that has the
 * padding those need.
 */
static bool
read_plain_number(const TypeDesc *type, Span text, Datum *value)
{
	char buffer[TEXT_PADDING + LONGEST_PLAIN_NUMBER + TEXT_PADDING] = {0};
	PlainDecimal decimal;
	double result;

	if (text.len > LONGEST_PLAIN_NUMBER)
		return false;
	text.data = memcpy(buffer + TEXT_PADDING, text.data, text.len);

	if (type->class != TYPE_NUMERIC)
	{
		if (!fast_float(text, '.', type->class == TYPE_FLOAT4, &result))
			return false;
		*value = float_datum(type, result);
		return true;
	}

	if (!fast_decimal(text, '.', &decimal) || decimal.scale > DECIMAL_DIGITS ||
		decimal.digits >= power_of_ten(DECIMAL_DIGITS) ||
		(type->precision > 0 &&
		 (decimal.scale > type->scale || type->scale > DECIMAL_DIGITS)))
		return false;
	*value = decimal_datum(apply_sign(decimal.digits, decimal.negative),
						   decimal.scale,
						   type->precision > 0 ? type->scale : decimal.scale);
	return true;
}

bool
value_read_number(ValueReader *reader, const TypeReader *node, Span text,
				  Datum *value)
{
	const TypeDesc *type = node->type;
	bool is_float = type->class == TYPE_FLOAT4 || type->class == TYPE_FLOAT8;
	Span plain = text;
	Numeral numeral;
	bool infinite;

	if (reader->column->accounting)
		plain = numeral_from_accounting(text,
										palloc(text.len + ACCOUNTING_GROWTH));
	if (reader->localized ||
		(!reader->hive &&
		 span_starts_with(text, span_from_string(MINUS_SIGN))))
		plain = numeral_delocalize(plain, reader->column->decimal_separator,
								   reader->column->thousands_separator,
								   palloc(plain.len));
	if (plain.data != NULL && is_float && reader->hive)
	{
		plain = numeral_java_float(plain);
		if (plain.data != NULL)
			return read_plain_number(type, plain, value) ||
				   read_float(reader, node, plain, value);
	}
	if (plain.data == NULL)
		return value_fail_syntax(reader, node, text);

	if (numeral_parse(plain, &numeral))
	{
		if (type->class == TYPE_INT)
			return read_integer(reader, node, &numeral, value);
		if (!is_float && !numeric_fits(reader, type, &numeral))
			return fail_range(reader, node);
		if (read_plain_number(type, plain, value))
			return true;
	}
	else if (reader->hive || type->class == TYPE_INT ||
			 !is_special(plain, &infinite))
		return value_fail_syntax(reader, node, text);
	else if (infinite && type->precision > 0)
		return fail_range(reader, node);

	return is_float ? read_float(reader, node, plain, value) :
					  read_numeric(type, plain, value);
}
