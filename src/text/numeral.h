/*
 * numeral.h
 *		The syntax of numbers, in every spelling that we read.
 */
#ifndef HIVEFDW_NUMERAL_H
#define HIVEFDW_NUMERAL_H

#include <stdint.h>

#include "text/span.h"

/* This is U+2212, which some locales use in place of a hyphen. */
#define MINUS_SIGN "\xE2\x88\x92"

/* A larger exponent is taken as this one, which no type can hold either. */
#define NUMERAL_MAX_EXPONENT 1000000

/* PostgreSQL's numeric can hold so many digits before and after the point. */
#define NUMERIC_MAX_WHOLE_DIGITS 131072
#define NUMERIC_MAX_FRACTION_DIGITS 16383

/*
 * A Numeral holds the parts of a written number, which has the form [sign]
 * [digits] [. [digits]] [e [sign] digits] with at least one digit.
 */
typedef struct Numeral
{
	bool negative;
	Span whole;
	Span fraction;
	bool has_exponent;
	int exponent;
} Numeral;

extern bool numeral_parse(Span text, Numeral *numeral);

/* Get the part before the point.  Fails unless it is from -max - 1 to max. */
extern bool numeral_whole(const Numeral *numeral, int64_t max,
						  int64_t *result);

extern bool numeral_fraction_is_zero(const Numeral *numeral);

/*
 * Could the point be a thousands separator, as in 12.000 for twelve thousand?
 */
extern bool numeral_may_be_grouped(const Numeral *numeral);

/* Does it fit numeric(precision, scale), once rounded half away from zero? */
extern bool numeral_fits(const Numeral *numeral, int precision, int scale);

/* Does it fit a numeric that has no precision? */
static inline bool
numeral_fits_numeric(const Numeral *numeral)
{
	return numeral->whole.len + numeral->exponent <=
			   NUMERIC_MAX_WHOLE_DIGITS &&
		   numeral->fraction.len - numeral->exponent <=
			   NUMERIC_MAX_FRACTION_DIGITS;
}

/*
 * Rewrite a localized number with a decimal point, a plain minus and no
 * thousands separators.  "out" must have room for text.len bytes.  The
 * result's data is NULL if a separator is misplaced, since that may mean that
 * the two separators have been mixed up.
 */
extern Span numeral_delocalize(Span text, Span decimal, Span thousands,
							   char *out);

/* numeral_from_accounting() makes a text at most this much longer. */
#define ACCOUNTING_GROWTH 2

/*
 * Rewrite "(12.00)" and "12.00-" as "-12.00", and "12%" as "12e-2".  Any other
 * text is returned as it is.  What is still wrong with the number is left for
 * numeral_parse() to find.
 */
extern Span numeral_from_accounting(Span text, char *out);

/*
 * If Java would read the text as a floating-point number, return the part of
 * it from which strtod() reads the same value.  Otherwise the result's data is
 * NULL.
 */
extern Span numeral_java_float(Span text);

#endif /* HIVEFDW_NUMERAL_H */
