/*
 * wide.h
 *		Decimals that need more than 64 bits, as nearly all quotients do.
 */
#ifndef HIVEFDW_VECTOR_KERNELS_WIDE_H
#define HIVEFDW_VECTOR_KERNELS_WIDE_H

#include "port/pg_bitutils.h"

#include "vector/kernels/decimal.h"
#include "vector/rows.h"

/* Without 128-bit integers, all still works, but more is left to numeric. */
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

/* 10^exponent, up to 10^WIDE_DIGITS. */
static inline Wide
wide_unit(int exponent)
{
	int half = exponent / 2;

	return (Wide) power_of_ten(half) * (Wide) power_of_ten(exponent - half);
}

/* Of a number that is not zero. */
static inline int
count_digits(WideMagnitude magnitude)
{
	int digits = DECIMAL_DIGITS + 1;

	if (magnitude == (uint64) magnitude)
	{
		/* 1233 / 4096 is just under the logarithm of 2. */
		digits = (pg_leftmost_one_pos64((uint64) magnitude) + 1) * 1233 / 4096;
		return digits + (magnitude >= power_of_ten(digits));
	}
	while (digits <= WIDE_DIGITS &&
		   magnitude >= (WideMagnitude) wide_unit(digits))
		digits++;
	return digits;
}

/* These return false if the result does not fit. */
static inline bool
wide_multiply(Wide a, Wide b, Wide *result)
{
	WideMagnitude product;

	/* For signed operands, some compilers need a library of their own. */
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

/* For a Vector in FORM_DECIMAL or FORM_WIDE. */
static inline Wide
wide_at(const Vector *vector, int row)
{
	return vector->form == FORM_WIDE ? ((const Wide *) vector->ints)[row] :
									   vector->ints[row];
}

/* As decimal_datum(). */
extern Datum wide_datum(Wide value, int scale, int dscale);

#endif /* HIVEFDW_VECTOR_KERNELS_WIDE_H */
