/*
 * decimal.h
 *		Builds a numeric from a scaled integer, without going through text.
 *
 * numeric.c keeps its layout private, but it is the on-disk format, which
 * pg_upgrade holds fixed: a varlena header; one word with the sign, display
 * scale and weight (or two, in the long form); and digits in base 10000, the
 * first worth 10000^weight, with no zero at either end.
 */
#ifndef HIVEFDW_COLUMN_DECIMAL_H
#define HIVEFDW_COLUMN_DECIMAL_H

#include "text/tokenizer.h"

/* Room for the long form with six digits, which is the most for an int64. */
#define DECIMAL_DATUM_SIZE 20

#define NUMERIC_BASE 10000
#define SHORT_FORM 0x8000
#define SHORT_FORM_NEGATIVE 0x2000
#define SHORT_FORM_DSCALE_SHIFT 7
#define SHORT_FORM_MAX_DSCALE 63
#define SHORT_FORM_WEIGHT_MASK 0x007F
#define LONG_FORM_NEGATIVE 0x4000

/* "result" has DECIMAL_DATUM_SIZE bytes, aligned for an int. */
extern void build_numeric(char *result, int64 value, int scale, int dscale);

/*
 * The same for many values at once, with the compiler's vector instructions.
 * Each result is two words.  The first is zero for a value that is too large
 * for this, as is any from 2^31 up.
 */
extern void build_small_numerics(SimdLevel simd, int count,
								 const int64 *values, int scale,
								 const uint64 *dscales, uint64 *results);

#endif /* HIVEFDW_COLUMN_DECIMAL_H */
