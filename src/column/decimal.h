/*
 * decimal.h
 *		Conversions between type numeric and scaled integers.
 *
 * PostgreSQL keeps the layout of a numeric private, but it is the on-disk
 * format, which pg_upgrade holds fixed.  After the varlena header comes one
 * word with the sign, the display scale and the weight (two words in the long
 * form).  Digits in base 10000 follow.  The first is worth 10000^weight, and
 * neither the first nor the last is zero.
 */
#ifndef HIVEFDW_COLUMN_DECIMAL_H
#define HIVEFDW_COLUMN_DECIMAL_H

#include "common/int.h"

#include "column/datum.h"
#include "text/fast_number.h"
#include "text/print.h"
#include "text/tokenizer.h"

/* Any number with this many digits fits an int64.  No scale is greater. */
#define DECIMAL_DIGITS 18

/* The size of the longest numeric that a scaled int64 can turn into. */
#define DECIMAL_DATUM_SIZE 20

#define NUMERIC_BASE 10000
#define NUMERIC_BASE_DIGITS 4

#define SHORT_FORM 0x8000
#define SHORT_FORM_NEGATIVE 0x2000
#define SHORT_FORM_DSCALE_SHIFT 7
#define SHORT_FORM_MAX_DSCALE 63
#define SHORT_FORM_WEIGHT_MASK 0x007F
#define LONG_FORM_NEGATIVE 0x4000

/* Both of these bits are set in NaN and the infinities. */
#define NUMERIC_FORM_MASK (SHORT_FORM | LONG_FORM_NEGATIVE)

/* The number value / 10^scale, shown with "dscale" digits after the point. */
typedef struct Decimal
{
	int64 value;
	int scale;
	int dscale;
} Decimal;

/* Returns the integer that stands for 1 at a scale. */
static inline int64
decimal_unit(int scale)
{
	Assert(scale >= 0 && scale <= DECIMAL_DIGITS);
	return (int64) power_of_ten(scale);
}

/* Append "digits" zeros to a value.  Returns false if it overflows. */
static inline bool
decimal_widen(int64 value, int digits, int64 *result)
{
	return !pg_mul_s64_overflow(value, decimal_unit(digits), result);
}

/* Divide by a positive number, and round down or up. */
static inline int64
divide_floor(int64 value, int64 divisor)
{
	return value / divisor - (value % divisor < 0);
}

static inline int64
divide_ceiling(int64 value, int64 divisor)
{
	return value / divisor + (value % divisor > 0);
}

/*
 * Take apart the contents of a numeric, as varlena_span() returns them.
 * Returns false for NaN and the infinities.
 */
static inline bool
unpack_numeric(Span bytes, NumericDigits *decimal)
{
	uint16 header;
	int header_size = sizeof(header);

	memcpy(&header, bytes.data, sizeof(header));
	if ((header & NUMERIC_FORM_MASK) == SHORT_FORM)
	{
		decimal->negative = (header & SHORT_FORM_NEGATIVE) != 0;
		decimal->scale =
			header >> SHORT_FORM_DSCALE_SHIFT & SHORT_FORM_MAX_DSCALE;
		decimal->weight = (int8) ((header & SHORT_FORM_WEIGHT_MASK) << 1) / 2;
	}
	else if ((header & NUMERIC_FORM_MASK) != NUMERIC_FORM_MASK)
	{
		int16 weight;

		memcpy(&weight, bytes.data + header_size, sizeof(weight));
		header_size += sizeof(weight);
		decimal->negative = (header & LONG_FORM_NEGATIVE) != 0;
		decimal->scale = header & ~NUMERIC_FORM_MASK;
		decimal->weight = weight;
	}
	else
		return false;
	decimal->digits = bytes.data + header_size;
	decimal->ndigits = (bytes.len - header_size) / 2;
	return true;
}

/*
 * Convert a numeric, at the least scale that holds it.  Returns false if it is
 * not finite, or if it does not fit an int64 with at most DECIMAL_DIGITS
 * places.  The display scale must also fit a uint8, as it does in a Vector.
 */
extern bool decimal_from_datum(Datum datum, Decimal *result);

/* Returns a palloc'd numeric.  The arguments are the fields of a Decimal. */
extern Datum decimal_datum(int64 value, int scale, int dscale);

/* Build it in DECIMAL_DATUM_SIZE bytes that are aligned for an int. */
extern void build_numeric(char *result, int64 value, int scale, int dscale);

/*
 * Build many numerics at once, with SIMD instructions.  Each takes two words
 * of "results".  The first word is zero if the value is too large for this
 * method, as is any from 2^31 up.
 */
extern void build_small_numerics(SimdLevel simd, int count,
								 const int64 *values, int scale,
								 const uint64 *dscales, uint64 *results);

#endif /* HIVEFDW_COLUMN_DECIMAL_H */
