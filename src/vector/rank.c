/*
 * rank.c
 *		Integers that sort as values do, though they tell fewer of them apart.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "port/pg_bswap.h"
#include "utils/fmgrprotos.h"

#include "vector/rank.h"

/*
 * The rank of a numeric is its decimal exponent, followed by its first digits.
 */
#define RANK_DIGITS 16
#define RANK_DIGITS_BITS 54
#define RANK_MAX_EXPONENT 250

static inline int64
rank_float(double value)
{
	int64 bits;

	if (isnan(value))
		return PG_INT64_MAX;

	/* Adding zero makes a negative zero positive. */
	value += 0.0;
	memcpy(&bits, &value, sizeof(bits));
	return bits < 0 ? bits ^ PG_INT64_MAX : bits;
}

static inline int64
rank_text(Span text)
{
	uint64 prefix =
		text.len < 8 ? load_short_text(text) : load_word(text.data);

	return (int64) (pg_bswap64(prefix) >> 1);
}

/* Returns the rank of the number 0.digits * 10^exponent. */
static inline int64
rank_digits(bool negative, int64 digits, int exponent)
{
	int64 rank = 0;

	if (exponent > RANK_MAX_EXPONENT)
		rank = PG_INT64_MAX;
	else if (exponent >= -RANK_MAX_EXPONENT)
		rank = (int64) (exponent + RANK_MAX_EXPONENT) << RANK_DIGITS_BITS |
			   digits;
	return negative ? -rank : rank;
}

static int64
rank_numeric_datum(Datum datum)
{
	NumericDigits number;
	uint64 digits = 0;
	int count = 0;
	int exponent = 0;

	/* NaN sorts above infinity, so the two may share a rank. */
	if (!unpack_numeric(varlena_span(datum), &number))
		return rank_digits(DatumGetBool(DirectFunctionCall2(
							   numeric_lt, datum, decimal_datum(0, 0, 0))),
						   0, RANK_MAX_EXPONENT + 1);
	if (number.ndigits == 0)
		return 0;

	for (int i = 0; count < RANK_DIGITS; i++)
	{
		int16 digit = 0;

		if (i < number.ndigits)
			memcpy(&digit, number.digits + i * sizeof(digit), sizeof(digit));
		digits = digits * NUMERIC_BASE + digit;
		count = count_digits(digits);
		if (i == 0)
			exponent = number.weight * NUMERIC_BASE_DIGITS + count;
	}
	digits /= power_of_ten(count - RANK_DIGITS);
	return rank_digits(number.negative, (int64) digits, exponent);
}

int64
rank_numeric(const Vector *vector, int row)
{
	Wide value;
	WideMagnitude digits;
	int count;

	if (vector->form == FORM_DATUM)
		return rank_numeric_datum(vector->datums[row]);
	value = vector_wide(vector, row);
	if (value == 0)
		return 0;
	digits = wide_magnitude(value);
	count = count_digits(digits);
	if (count <= RANK_DIGITS)
		digits = (uint64) digits * power_of_ten(RANK_DIGITS - count);
	else
		digits /= (WideMagnitude) wide_unit(count - RANK_DIGITS);
	return rank_digits(value < 0, (int64) digits, count - vector->scale);
}

void
rank_values(const Vector *vector, Oid typid, const Selection *rows,
			int64 *ranks)
{
	int row;

	switch (form_of_type(typid))
	{
		case FORM_INT:
			foreach_row(row, rows)
				ranks[row] = vector->ints[row];
			break;
		case FORM_FLOAT:
			foreach_row(row, rows)
				ranks[row] = rank_float(vector->floats[row]);
			break;
		case FORM_DECIMAL:
		case FORM_WIDE:
			foreach_row(row, rows)
				ranks[row] = rank_numeric(vector, row);
			break;
		case FORM_TEXT:
			foreach_row(row, rows)
				ranks[row] = rank_text(typid == BPCHAROID ?
										   trim_bpchar(vector->texts[row]) :
										   vector->texts[row]);
			break;
		case FORM_DATUM:
			foreach_row(row, rows)
				ranks[row] = 0;
			break;
	}
}
