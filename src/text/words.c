/*
 * words.c
 *		Parsers for many short values at once, each packed into a 64-bit word.
 *
 * To stay vectorizable, everything here is 64 bits wide, a test gives a mask
 * of all ones or none, and faults are ORed into "bad" instead of returning.
 */
#include "text/simd.h"
#include "text/words.h"

typedef struct ShortNumber
{
	uint64_t digits;
	uint64_t scale;
	uint64_t negative; /* a mask */
	uint64_t bad;
} ShortNumber;

static ALWAYS_INLINE uint64_t
count_bytes(uint64_t mask)
{
	return ((mask & EACH_BYTE(1)) * EACH_BYTE(1)) >> 56;
}

/* Returns value * 10^exponent, for an exponent below eight. */
static ALWAYS_INLINE uint64_t
shift_decimal(uint64_t value, uint64_t exponent)
{
	value += (value * 9) & (0 - (exponent & 1));
	value += (value * 99) & (0 - (exponent >> 1 & 1));
	return value + ((value * 9999) & (0 - (exponent >> 2 & 1)));
}

/*
 * Parse the number in the bytes of "word" that "field" selects.
 *
 *		word	x x - 1 2 . 5 0		the bytes before the field are noise
 *		digits	0 0 0 0 1 2 5 0
 *
 * "point" is the byte where the point must be, unless it may be anywhere.
 */
static ALWAYS_INLINE ShortNumber
short_number(uint64_t word, uint64_t field, bool anywhere, uint64_t point,
			 uint64_t points)
{
	uint64_t first = field ^ (field << 8);
	ShortNumber number = {
		.negative = mask_if_zero((word ^ EACH_BYTE('-')) & first),
	};
	uint64_t digits;
	uint64_t before;
	uint64_t after;

	field &= ~(first & number.negative);
	digits = (word ^ EACH_BYTE('0')) & field;
	number.bad = mask_if_zero(field);

	if (anywhere)
	{
		uint64_t bit = non_digits(digits) >> 7;

		point = (bit << 8) - bit;
		number.bad |= (bit & (bit - 1)) | (bit >> 56);
	}
	else
		number.bad |= (non_digits(digits) & ~point) | (point & ~field);
	number.bad |= (word ^ points) & point;

	before = (point - 1) & ~point & ~mask_if_zero(point);
	after = ~(before | point);
	number.scale = count_bytes(after) & 7;
	number.digits = join_digits((digits & before) << 8 | (digits & after));
	return number;
}

static ALWAYS_INLINE uint64_t
signed_result(ShortNumber number, uint64_t magnitude)
{
	return (magnitude ^ number.negative) - number.negative;
}

/* Below 2^52, the bits of a double can be had without a conversion. */
static ALWAYS_INLINE double
small_double(uint64_t value)
{
	union
	{
		uint64_t bits;
		double value;
	} sum = {value | UINT64_C(0x4330000000000000)};

	return sum.value - 0x1p52;
}

static ALWAYS_INLINE uint64_t
float_result(ShortNumber number)
{
	union
	{
		double value;
		uint64_t bits;
	} quotient = {small_double(number.digits) /
				  small_double(shift_decimal(1, number.scale))};

	return quotient.bits | number.negative << 63;
}

/* Parse an ISO date.  February 29 is declined, to avoid a leap year test. */
static ALWAYS_INLINE uint64_t
date_result(uint64_t word, uint64_t extra, uint64_t *bad)
{
	uint32_t century = (extra >> 48) ^ 0x3030;
	uint64_t pairs = three_pairs(word, '-', bad);
	uint32_t year = (century & 0xFF) * 1000 + (century >> 8) * 100 +
					((uint32_t) pairs & 0xFF);
	uint32_t month = (pairs >> 24) & 0xFF;
	uint32_t day = (pairs >> 48) & 0xFF;
	uint32_t length = 30 + ((month + (month >> 3)) & 1) - (month == 2 ? 2 : 0);

	/* Each difference has its top bit set if a number is out of range. */
	*bad |= non_digits(century) | ((extra & UINT32_MAX) ^ FAST_DATE_LENGTH) |
			((year - 1) | (month - 1) | (12 - month) | (day - 1) |
			 (length - day)) >>
				31;
	return days_since_2000(year, month, day);
}

static ALWAYS_INLINE bool
parse_words_of(WordType type, const WordFormat *format, int count,
			   const uint64_t *restrict words, uint64_t *restrict extras,
			   int64_t *restrict results)
{
	uint64_t points = EACH_BYTE((uint8_t) format->point);
	uint64_t scale = format->scale;
	uint64_t max = format->max;
	uint64_t point = type == WORDS_OF_ALIGNED_DECIMALS ?
						 UINT64_C(0xFF) << (56 - 8 * scale) :
						 0;
	uint64_t any_declined = 0;

	for (int i = 0; i < count; i++)
	{
		ShortNumber number = short_number(
			words[i], extras[i],
			type != WORDS_OF_INTEGERS && type != WORDS_OF_ALIGNED_DECIMALS,
			point, points);
		uint64_t result = number.digits;

		if (type == WORDS_OF_FIXED_DECIMALS)
		{
			number.bad |= (scale - number.scale) >> 3;
			result = shift_decimal(result, scale - number.scale);
		}
		if (type != WORDS_OF_DECIMALS && type != WORDS_OF_FLOATS)
			number.bad |= (max - result) >> 63;

		if (type == WORDS_OF_DATES)
			result = date_result(words[i], extras[i], &number.bad);
		else if (type == WORDS_OF_FLOATS)
			result = float_result(number);
		else
			result = signed_result(number, result);

		if (type == WORDS_OF_DECIMALS)
			extras[i] = number.scale;
		results[i] =
			(int64_t) (((result ^ WORD_DECLINED) & mask_if_zero(number.bad)) ^
					   WORD_DECLINED);
		any_declined |= number.bad;
	}
	return any_declined == 0;
}

static ALWAYS_INLINE bool
parse_any_words(const WordFormat *format, int count, const uint64_t *words,
				uint64_t *extras, int64_t *results)
{
	switch (format->type)
	{
		case WORDS_OF_INTEGERS:
			return parse_words_of(WORDS_OF_INTEGERS, format, count, words,
								  extras, results);
		case WORDS_OF_FIXED_DECIMALS:
			return parse_words_of(WORDS_OF_FIXED_DECIMALS, format, count,
								  words, extras, results);
		case WORDS_OF_ALIGNED_DECIMALS:
			return parse_words_of(WORDS_OF_ALIGNED_DECIMALS, format, count,
								  words, extras, results);
		case WORDS_OF_DECIMALS:
			return parse_words_of(WORDS_OF_DECIMALS, format, count, words,
								  extras, results);
		case WORDS_OF_FLOATS:
			return parse_words_of(WORDS_OF_FLOATS, format, count, words,
								  extras, results);
		case WORDS_OF_DATES:
			break;
	}
	return parse_words_of(WORDS_OF_DATES, format, count, words, extras,
						  results);
}

#if defined(__x86_64__)
TARGET_AVX512 static bool
parse_words_avx512(const WordFormat *format, int count, const uint64_t *words,
				   uint64_t *extras, int64_t *results)
{
	return parse_any_words(format, count, words, extras, results);
}

TARGET_AVX2 static bool
parse_words_avx2(const WordFormat *format, int count, const uint64_t *words,
				 uint64_t *extras, int64_t *results)
{
	return parse_any_words(format, count, words, extras, results);
}
#endif

bool
parse_words(SimdLevel simd, const WordFormat *format, int count,
			const uint64_t *words, uint64_t *extras, int64_t *results)
{
#if defined(__x86_64__)
	if (simd == SIMD_AVX512)
		return parse_words_avx512(format, count, words, extras, results);
	if (simd == SIMD_AVX2)
		return parse_words_avx2(format, count, words, extras, results);
#endif
	return parse_any_words(format, count, words, extras, results);
}
