/*
 * wide.h
 *		Decimals that need more than 64 bits, as nearly all quotients do.
 */
#ifndef HIVEFDW_COLUMN_WIDE_H
#define HIVEFDW_COLUMN_WIDE_H

#include "port/pg_bitutils.h"

#include "column/decimal.h"

/*
 * Where the compiler has no 128-bit integers, more is left to PostgreSQL's
 * numeric functions.
 */
#ifdef HAVE_INT128
typedef int128 Wide;
typedef uint128 WideMagnitude;
#define WIDE_DIGITS 38
#else
typedef int64 Wide;
typedef uint64 WideMagnitude;
#define WIDE_DIGITS DECIMAL_DIGITS
#endif

static inline WideMagnitude
wide_magnitude(Wide value)
{
	return value < 0 ? -(WideMagnitude) value : (WideMagnitude) value;
}

/* Returns 10^exponent, for an exponent up to WIDE_DIGITS. */
static inline Wide
wide_unit(int exponent)
{
	int half = exponent / 2;

	return (Wide) power_of_ten(half) * (Wide) power_of_ten(exponent - half);
}

/* Count the decimal digits of a number that is not zero. */
static inline int
count_digits(WideMagnitude magnitude)
{
	int digits = DECIMAL_DIGITS + 1;

	if (magnitude == (uint64) magnitude)
	{
		/* 1233 / 4096 is just under the decimal logarithm of 2. */
		digits = (pg_leftmost_one_pos64((uint64) magnitude) + 1) * 1233 / 4096;
		return digits + (magnitude >= power_of_ten(digits));
	}
	while (digits <= WIDE_DIGITS &&
		   magnitude >= (WideMagnitude) wide_unit(digits))
		digits++;
	return digits;
}

/* The next three functions return false if the result does not fit. */
static inline bool
wide_multiply(Wide a, Wide b, Wide *result)
{
	WideMagnitude product;

	/*
	 * For signed operands, clang would call a runtime library that we do not
	 * link.
	 */
	if (__builtin_mul_overflow(wide_magnitude(a), wide_magnitude(b),
							   &product) ||
		(Wide) product < 0)
		return false;
	*result = (a < 0) != (b < 0) ? -(Wide) product : (Wide) product;
	return true;
}

static inline bool
wide_widen(Wide value, int digits, Wide *result)
{
	*result = value;
	return digits == 0 || (digits <= WIDE_DIGITS &&
						   wide_multiply(value, wide_unit(digits), result));
}

static inline bool
wide_add(Wide a, Wide b, Wide *result)
{
	return !__builtin_add_overflow(a, b, result);
}

/* Returns a palloc'd numeric, as decimal_datum() does. */
extern Datum wide_datum(Wide value, int scale, int dscale);

#endif /* HIVEFDW_COLUMN_WIDE_H */
