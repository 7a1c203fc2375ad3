/*
 * print.c
 *		Prints numbers, dates and times so that PostgreSQL and Hive read them.
 *
 * All digits are copied four at a time from one table.  A number's leading
 * zeros are dropped by starting the copy later, so that its length, which the
 * processor cannot predict, decides few branches.
 */
#include <string.h>

#include "text/print.h"

/* clang-format off */
#define DIGITS_1(p) p"0" p"1" p"2" p"3" p"4" p"5" p"6" p"7" p"8" p"9"
#define DIGITS_2(p) DIGITS_1(p"0") DIGITS_1(p"1") DIGITS_1(p"2") \
	DIGITS_1(p"3") DIGITS_1(p"4") DIGITS_1(p"5") DIGITS_1(p"6") \
	DIGITS_1(p"7") DIGITS_1(p"8") DIGITS_1(p"9")
#define DIGITS_3(p) DIGITS_2(p"0") DIGITS_2(p"1") DIGITS_2(p"2") \
	DIGITS_2(p"3") DIGITS_2(p"4") DIGITS_2(p"5") DIGITS_2(p"6") \
	DIGITS_2(p"7") DIGITS_2(p"8") DIGITS_2(p"9")

/* This holds "0000" to "9999", padded so that any copy can take four bytes. */
static const char groups[] =
	DIGITS_3("0") DIGITS_3("1") DIGITS_3("2") DIGITS_3("3") DIGITS_3("4")
	DIGITS_3("5") DIGITS_3("6") DIGITS_3("7") DIGITS_3("8") DIGITS_3("9")
	"   ";
/* clang-format on */

#define GROUP 10000

/* Print the last "width" digits of a value below 10000. */
static inline char *
print_digits(char *out, size_t value, int width)
{
	memcpy(out, groups + 4 * (value + 1) - width, 4);
	return out + width;
}

static inline char *
print_first_group(char *out, size_t value)
{
	return print_digits(out, value,
						1 + (value >= 10) + (value >= 100) + (value >= 1000));
}

static inline char *
print_sign(char *out, bool negative)
{
	*out = '-';
	return out + negative;
}

char *
print_integer(char *out, int64_t value)
{
	uint64_t rest = value < 0 ? -(uint64_t) value : (uint64_t) value;
	unsigned later[4];
	int nlater = 0;

	for (; rest >= GROUP; rest /= GROUP)
		later[nlater++] = rest % GROUP;
	out = print_first_group(print_sign(out, value < 0), rest);
	while (nlater > 0)
		out = print_digits(out, later[--nlater], 4);
	return out;
}

/* Zeros at either end of a decimal are not stored. */
static inline uint16_t
decimal_digit(const NumericDigits *decimal, int index)
{
	uint16_t digit = 0;

	if (index >= 0 && index < decimal->ndigits)
		memcpy(&digit, decimal->digits + index * sizeof(digit), sizeof(digit));
	return digit;
}

char *
print_decimal(char *out, const NumericDigits *decimal)
{
	int weight = decimal->weight;

	out = print_sign(out, decimal->negative);
	out = print_first_group(out, weight < 0 ? 0 : decimal_digit(decimal, 0));
	for (int i = 1; i <= weight; i++)
		out = print_digits(out, decimal_digit(decimal, i), 4);
	if (decimal->scale == 0)
		return out;

	*out++ = '.';
	for (int shown = 0; shown < decimal->scale; shown += 4)
		print_digits(out + shown, decimal_digit(decimal, ++weight), 4);
	return out + decimal->scale;
}

/*
 * Years are counted from March, which puts the leap day last.  Centuries,
 * years and months then each follow from one division.
 */
char *
print_date(char *out, int32_t days)
{
	uint32_t quarters = 4 * (uint32_t) (days + 730425) + 3;
	uint32_t century = quarters / 146097;
	uint32_t in_century = quarters % 146097 | 3;
	uint32_t fifths = 5 * (in_century % 1461 / 4) + 2;
	uint32_t month = fifths / 153 + 3;
	bool next_year = month > 12;

	out = print_digits(out, 100 * century + in_century / 1461 + next_year, 4);
	*out++ = '-';
	out = print_digits(out, month - 12 * next_year, 2);
	*out++ = '-';
	return print_digits(out, fifths % 153 / 5 + 1, 2);
}

char *
print_time(char *out, uint64_t microseconds)
{
	uint32_t seconds = microseconds / 1000000;
	uint32_t fraction = microseconds % 1000000;

	out = print_digits(out, seconds / 3600, 2);
	*out++ = ':';
	out = print_digits(out, seconds / 60 % 60, 2);
	*out++ = ':';
	out = print_digits(out, seconds % 60, 2);
	if (fraction == 0)
		return out;

	*out++ = '.';
	out = print_digits(out, fraction / GROUP, 2);
	out = print_digits(out, fraction % GROUP, 4);
	while (out[-1] == '0')
		out--;
	return out;
}

char *
print_timestamp(char *out, int64_t microseconds)
{
	uint64_t since_first = microseconds - PRINT_FIRST_DAY * PRINT_DAY_USECS;

	out = print_date(out, (int32_t) (since_first / PRINT_DAY_USECS) +
							  PRINT_FIRST_DAY);
	*out++ = ' ';
	return print_time(out, since_first % PRINT_DAY_USECS);
}

char *
print_uuid(char *out, const unsigned char bytes[16])
{
	static const char hex[] = "0123456789abcdef";

	for (int i = 0; i < 16; i++)
	{
		if (i == 4 || i == 6 || i == 8 || i == 10)
			*out++ = '-';
		*out++ = hex[bytes[i] >> 4];
		*out++ = hex[bytes[i] & 0xF];
	}
	return out;
}
