/*
 * decimal.c
 *		Conversions between type numeric and scaled integers.
 */
#include "postgres.h"

#include "column/decimal.h"
#include "text/simd.h"

/* A scaled int64 has at most this many digits in base 10000. */
#define MAX_NUMERIC_DIGITS 6

/* x * multiplier >> shift is x / 10^n, for any x below 2^31. */
static const struct
{
	uint32 multiplier;
	int shift;
} reciprocals[] = {{1, 0},
				   {3435973837, 35},
				   {1374389535, 37},
				   {274877907, 38},
				   {3518437209, 45}};

static pg_attribute_always_inline uint64
short_form_header(uint64 negative, uint64 dscale, uint64 weight)
{
	return SHORT_FORM | negative * SHORT_FORM_NEGATIVE |
		   dscale << SHORT_FORM_DSCALE_SHIFT |
		   (weight & SHORT_FORM_WEIGHT_MASK);
}

void
build_numeric(char *result, int64 value, int scale, int dscale)
{
	uint64 magnitude = (uint64) apply_sign(value, value < 0);
	uint64 last_unit = power_of_ten(4 - (-scale & 3));
	uint16 *out = (uint16 *) (result + VARHDRSZ);
	uint16 digits[MAX_NUMERIC_DIGITS]; /* least significant first */
	int ndigits = 0;
	int least = 0;
	int weight;

	/*
	 * The point falls between two digits, so the last digit may be only partly
	 * used.
	 */
	digits[ndigits++] =
		(uint16) (magnitude % last_unit * (NUMERIC_BASE / last_unit));
	for (magnitude /= last_unit; magnitude > 0; magnitude /= NUMERIC_BASE)
		digits[ndigits++] = (uint16) (magnitude % NUMERIC_BASE);
	while (least < ndigits && digits[least] == 0)
		least++;
	weight = value == 0 ? 0 : ndigits - 1 - (scale + 3) / 4;

	if (dscale <= SHORT_FORM_MAX_DSCALE)
		*out++ = (uint16) short_form_header(value < 0, dscale, weight);
	else
	{
		*out++ = (uint16) ((value < 0 ? LONG_FORM_NEGATIVE : 0) | dscale);
		*out++ = (uint16) weight;
	}
	while (ndigits > least)
		*out++ = digits[--ndigits];
	SET_VARSIZE(result, (char *) out - result);
}

Datum
decimal_datum(int64 value, int scale, int dscale)
{
	char *result = palloc(DECIMAL_DATUM_SIZE);

	build_numeric(result, value, scale, dscale);
	return PointerGetDatum(result);
}

bool
decimal_from_datum(Datum datum, Decimal *result)
{
	NumericDigits number;
	int places;

	*result = (Decimal){0};
	if (!unpack_numeric(varlena_span(datum), &number) ||
		number.scale > PG_UINT8_MAX)
		return false;
	result->dscale = number.scale;
	if (number.ndigits == 0)
		return true;

	/* This is negative if zeros stand between the last digit and the point. */
	places = (number.ndigits - 1 - number.weight) * NUMERIC_BASE_DIGITS;
	for (int i = 0; i < number.ndigits; i++)
	{
		int width = NUMERIC_BASE_DIGITS;
		int16 digit;

		memcpy(&digit, number.digits + i * sizeof(digit), sizeof(digit));
		while (i == number.ndigits - 1 && places > 0 && digit % 10 == 0)
		{
			digit /= 10;
			width--;
			places--;
		}
		if (!decimal_widen(result->value, width, &result->value) ||
			pg_add_s64_overflow(result->value,
								number.negative ? -digit : digit,
								&result->value))
			return false;
	}
	result->scale = Max(places, 0);
	return abs(places) <= DECIMAL_DIGITS &&
		   decimal_widen(result->value, result->scale - places,
						 &result->value);
}

/*
 * A value below 2^31 has at most three digits in base 10000.  They are packed
 * into one word, from which leading and trailing zeros are dropped with masks,
 * since a branch would keep the compiler from vectorizing the loop.
 */
static pg_attribute_always_inline void
build_in_words(int count, const int64 *restrict values, int scale,
			   const uint64 *restrict dscales, uint64 *restrict results)
{
	int last_places = 4 - (-scale & 3);
	uint32 last_unit = (uint32) power_of_ten(last_places);
	uint32 last_filler = NUMERIC_BASE / last_unit;
	uint32 multiplier = reciprocals[last_places].multiplier;
	int shift = reciprocals[last_places].shift;
	uint64 top_weight = (uint64) (2 - (scale + 3) / 4);

	for (int i = 0; i < count; i++, results += 2)
	{
		uint64 negative = (uint64) values[i] >> 63;
		uint64 magnitude = ((uint64) values[i] ^ (0 - negative)) + negative;
		uint32 upper =
			(uint32) ((uint64) (uint32) magnitude * multiplier >> shift);
		uint32 top = upper / NUMERIC_BASE;
		uint32 middle = upper - top * NUMERIC_BASE;
		uint32 last = ((uint32) magnitude - upper * last_unit) * last_filler;
		uint64 digits = (top | middle << 16) | (uint64) last << 32;
		uint64 no_top = mask_if_zero(top);
		uint64 no_middle = mask_if_zero(upper);
		uint64 fits = mask_if_zero(magnitude >> 31 | dscales[i] >> 6 |
								   (NUMERIC_BASE - 1 - top) >> 31);
		uint64 ndigits;
		uint64 weight;

		digits ^= (digits ^ digits >> 16) & no_top;
		digits ^= (digits ^ digits >> 16) & no_middle;
		ndigits = 3 + mask_if_zero(digits) + mask_if_zero(digits >> 16) +
				  mask_if_zero(digits >> 32);
		weight = (top_weight + no_top + no_middle) & ~mask_if_zero(digits);

		results[0] = ((VARHDRSZ + 2 + 2 * ndigits) << 2 |
					  short_form_header(negative, dscales[i], weight) << 32 |
					  digits << 48) &
					 fits;
		results[1] = digits >> 16;
	}
}

#if defined(__x86_64__)
TARGET_AVX512 static void
build_avx512(int count, const int64 *values, int scale, const uint64 *dscales,
			 uint64 *results)
{
	build_in_words(count, values, scale, dscales, results);
}

TARGET_AVX2 static void
build_avx2(int count, const int64 *values, int scale, const uint64 *dscales,
		   uint64 *results)
{
	build_in_words(count, values, scale, dscales, results);
}
#endif

void
build_small_numerics(SimdLevel simd, int count, const int64 *values, int scale,
					 const uint64 *dscales, uint64 *results)
{
#if defined(WORDS_BIGENDIAN)
	memset(results, 0, count * 2 * sizeof(uint64));
#elif defined(__x86_64__)
	if (simd == SIMD_AVX512)
		build_avx512(count, values, scale, dscales, results);
	else if (simd == SIMD_AVX2)
		build_avx2(count, values, scale, dscales, results);
	else
		build_in_words(count, values, scale, dscales, results);
#else
	build_in_words(count, values, scale, dscales, results);
#endif
}
