/*
 * fast_number.h
 *		Parsers for the usual spellings of integers, decimals and floats.
 *
 * Each returns false for any text that it is not sure of, and otherwise gives
 * what PostgreSQL's input function would.  They work on eight bytes at a time,
 * so their text obeys the padding rule, and they are inline because they are
 * the inner loop of a scan.
 */
#ifndef HIVEFDW_FAST_NUMBER_H
#define HIVEFDW_FAST_NUMBER_H

#include <stdint.h>

#include "text/span.h"

/* Any number of this many digits fits in 64 unsigned bits. */
#define FAST_MAX_DIGITS 19

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The magnitude of a PlainDecimal is digits / 10^scale. */
typedef struct PlainDecimal
{
	uint64_t digits;
	int scale;
	bool negative;
} PlainDecimal;

static inline uint64_t
power_of_ten(int exponent)
{
	static const uint64_t powers[FAST_MAX_DIGITS + 1] = {
		1,
		10,
		100,
		1000,
		10000,
		100000,
		1000000,
		10000000,
		100000000,
		1000000000,
		10000000000,
		100000000000,
		1000000000000,
		10000000000000,
		100000000000000,
		1000000000000000,
		10000000000000000,
		100000000000000000,
		1000000000000000000,
		10000000000000000000U};

	return powers[exponent];
}

/* We use masks because a branch would keep a loop from being vectorized. */
static ALWAYS_INLINE uint64_t
mask_if_zero(uint64_t value)
{
	return 0 - (uint64_t) (value == 0);
}

/* Load eight bytes, with the first in the lowest position. */
static inline uint64_t
load_word(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	word = __builtin_bswap64(word);
#endif
	return word;
}

/* Load one to eight characters as digit values, with leading zeros. */
static inline uint64_t
load_digits(const char *text, int len)
{
	return (load_word(text) ^ EACH_BYTE('0')) << (64 - 8 * len);
}

/* Returns a word with the top bit set in each byte that is above nine. */
static inline uint64_t
non_digits(uint64_t word)
{
	return (((word & EACH_BYTE(0x7F)) + EACH_BYTE(0x76)) | word) &
		   EACH_BYTE(0x80);
}

/* Join neighbours into pairs, the pairs into fours, and the fours into one. */
static inline uint64_t
join_digits(uint64_t word)
{
	word = ((word * (10 << 8 | 1)) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
	word = ((word * (100 << 16 | 1)) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
	return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* Parse a text of one to FAST_MAX_DIGITS digits and nothing else. */
static ALWAYS_INLINE bool
fast_digits(const char *text, int len, uint64_t *result)
{
	uint64_t word;
	uint64_t bad;
	int first;

	if (__builtin_expect((unsigned) len - 1 < 8, 1))
	{
		word = load_digits(text, len);
		*result = join_digits(word);
		return non_digits(word) == 0;
	}
	if ((unsigned) len - 1 >= FAST_MAX_DIGITS)
		return false;

	first = (len - 1) % 8 + 1;
	word = load_digits(text, first);
	bad = non_digits(word);
	*result = join_digits(word);
	for (int at = first; at < len; at += 8)
	{
		word = load_digits(text + at, 8);
		bad |= non_digits(word);
		*result = *result * 100000000 + join_digits(word);
	}
	return bad == 0;
}

static inline bool
take_minus(Span *text)
{
	bool negative = text->data[0] == '-';

	text->data += negative;
	text->len -= negative;
	return negative;
}

static inline int64_t
apply_sign(uint64_t magnitude, bool negative)
{
	uint64_t sign = 0 - (uint64_t) negative;

	return (int64_t) ((magnitude ^ sign) - sign);
}

/* Parse an integer from -max - 1 to max. */
static ALWAYS_INLINE bool
fast_integer(Span text, int64_t max, int64_t *result)
{
	bool negative = take_minus(&text);
	uint64_t magnitude;

	if (!fast_digits(text.data, text.len, &magnitude) ||
		magnitude > (uint64_t) max + negative)
		return false;
	*result = apply_sign(magnitude, negative);
	return true;
}

/* Parse the unsigned part of a decimal that is longer than one word. */
static ALWAYS_INLINE bool
fast_long_decimal(Span text, char point, PlainDecimal *result)
{
	uint64_t fraction;
	uint64_t others;
	int whole = 0;

	if ((unsigned) text.len - 1 > FAST_MAX_DIGITS)
		return false;
	while ((others = non_digits(load_digits(text.data + whole, 8))) == 0 &&
		   whole < text.len)
		whole += 8;
	whole += others ? __builtin_ctzll(others) / 8 : 0;

	result->scale = 0;
	if (whole >= text.len)
		return fast_digits(text.data, text.len, &result->digits);

	result->scale = text.len - whole - 1;
	if (text.data[whole] != point ||
		!fast_digits(text.data, whole, &result->digits) ||
		!fast_digits(text.data + whole + 1, result->scale, &fraction))
		return false;
	result->digits = result->digits * power_of_ten(result->scale) + fraction;
	return true;
}

/* Parse digits, with an optional minus and an optional fraction. */
static ALWAYS_INLINE bool
fast_decimal(Span text, char point, PlainDecimal *result)
{
	uint64_t word;
	uint64_t others;

	result->negative = take_minus(&text);
	if ((unsigned) text.len - 1 >= 8)
		return fast_long_decimal(text, point, result);

	word = load_digits(text.data, text.len);
	others = non_digits(word);
	result->scale = 0;
	if (others != 0)
	{
		int shift = __builtin_ctzll(others) - 7;
		uint64_t before = (UINT64_C(1) << shift) - 1;

		if ((others & (others - 1)) != 0 || shift == 56 ||
			(char) ((word >> shift) ^ '0') != point)
			return false;

		/* Move the whole part up, over the point. */
		word = (word & before) << 8 | (word & (~before << 8));
		result->scale = 7 - shift / 8;
	}
	result->digits = join_digits(word);
	return true;
}

/*
 * Express a decimal as *mantissa times a power of two, and return that power,
 * or zero if we cannot.  The mantissa has ten bits more than a double's.  Its
 * last bit is set if anything was cut off, so that converting it rounds
 * correctly.
 */
static inline double
decimal_to_binary(PlainDecimal decimal, int64_t *mantissa)
{
#ifdef __SIZEOF_INT128__
	uint64_t divisor = power_of_ten(decimal.scale);
	int shift =
		62 + __builtin_clzll(decimal.digits | 1) - __builtin_clzll(divisor);
	unsigned __int128 dividend = (unsigned __int128) decimal.digits
								 << (shift < 0 ? 0 : shift);
	uint64_t quotient = (uint64_t) (dividend / divisor);
	uint64_t bits = (uint64_t) (1023 - shift) << 52;
	double factor;

	if (shift < 0)
		return 0;
	*mantissa =
		(int64_t) (quotient | ((uint64_t) dividend != quotient * divisor));
	memcpy(&factor, &bits, sizeof(factor));
	return factor;
#else
	return 0;
#endif
}

/* Parse a float8 or, if "single" is set, a float4. */
static ALWAYS_INLINE bool
fast_float(Span text, char point, bool single, double *result)
{
	static const double signs[] = {1, -1};
	PlainDecimal decimal;
	int64_t mantissa = 0;
	double value;

	if (!fast_decimal(text, point, &decimal))
		return false;

	/* One division of exact operands is correctly rounded. */
	if (single && decimal.digits < (1 << 24) && decimal.scale <= 10)
		value = (float) (int64_t) decimal.digits /
				(float) (int64_t) power_of_ten(decimal.scale);
	else if (!single && decimal.digits < (UINT64_C(1) << 53))
		value = (double) (int64_t) decimal.digits /
				(double) (int64_t) power_of_ten(decimal.scale);
	else
	{
		value = decimal_to_binary(decimal, &mantissa);
		if (value == 0)
			return false;
		value *= single ? (float) mantissa : (double) mantissa;
	}
	*result = value * signs[decimal.negative];
	return true;
}

#endif /* HIVEFDW_FAST_NUMBER_H */
