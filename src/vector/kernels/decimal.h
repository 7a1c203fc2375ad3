/*
 * decimal.h
 *		Values of type numeric, held as scaled integers.
 */
#ifndef HIVEFDW_VECTOR_KERNELS_DECIMAL_H
#define HIVEFDW_VECTOR_KERNELS_DECIMAL_H

#include "common/int.h"

#include "column/vector.h"
#include "text/fast_number.h"

/* value / 10^scale, shown with "dscale" digits after the point. */
typedef struct Decimal
{
	int64 value;
	int scale;
	int dscale;
} Decimal;

/* The integer that stands for 1 at a scale. */
static inline int64
decimal_unit(int scale)
{
	return (int64) power_of_ten(scale);
}

/* Adds "digits" zeros to a value.  Returns false if it overflows. */
static inline bool
decimal_widen(int64 value, int digits, int64 *result)
{
	return !pg_mul_s64_overflow(value, decimal_unit(digits), result);
}

/*
 * A numeric at the least scale that holds it.  Returns false if it is not
 * finite or does not fit.
 */
extern bool decimal_from_datum(Datum datum, Decimal *result);

#endif /* HIVEFDW_VECTOR_KERNELS_DECIMAL_H */
