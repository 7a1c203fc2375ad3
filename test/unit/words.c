/*
 * words.c
 *		The parsers of many words, on every short text and on every date.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "text/words.h"

#define ALPHABET "-.07:"
#define MAX_LENGTH 8

/* Enough for any loop to take its widest vectors. */
#define COPIES 32

/* The digits before the text must not be taken for a part of it. */
static char buffer[32] = "11111111";
static char *const text = buffer + 8;

static int64_t
parse(SimdLevel simd, const WordFormat *format)
{
	uint64_t words[COPIES];
	uint64_t extras[COPIES];
	int64_t results[COPIES];

	for (int i = 0; i < COPIES; i++)
		gather_word(span_from_string(text), format->type == WORDS_OF_DATES,
					&words[i], &extras[i]);
	(void) parse_words(simd, format, COPIES, words, extras, results);
	return results[0];
}

/* A good number may be declined, unless it is written at the scale. */
static bool
number_is_right(SimdLevel simd, const WordFormat *format)
{
	const char *point = strchr(text, '.');
	int places = point != NULL ? (int) strlen(point + 1) : 0;
	char *end;
	long long value = llround(strtod(text, &end) * pow(10, format->scale));
	bool good =
		*end == '\0' && places <= format->scale && llabs(value) <= format->max;
	int64_t result = parse(simd, format);

	if (result != WORD_DECLINED)
		return good && result == value;
	return !good || places != format->scale || (point != NULL && places == 0);
}

static bool
numbers_are_right(SimdLevel simd, const WordFormat *format, int len)
{
	for (const char *c = ALPHABET; len < MAX_LENGTH && *c != '\0'; c++)
	{
		text[len] = *c;
		text[len + 1] = '\0';
		if (!number_is_right(simd, format) ||
			!numbers_are_right(simd, format, len + 1))
			return false;
	}
	return true;
}

static int
month_length(int year, int month)
{
	static const int lengths[] = {0,  31, 28, 31, 30, 31, 30,
								  31, 31, 30, 31, 30, 31, 0};
	bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return year == 0 ? 0 : lengths[month] + (month == 2 && leap);
}

static bool
dates_are_right(SimdLevel simd)
{
	static const int days[] = {0, 1, 28, 29, 30, 31, 32};
	const WordFormat format = {.type = WORDS_OF_DATES};
	int64_t first = -730119; /* of the month */

	for (int i = 0; i < 10000 * 14; i++)
	{
		int length = month_length(i / 14, i % 14);

		for (size_t j = 0; j < sizeof(days) / sizeof(int); j++)
		{
			bool good =
				days[j] >= 1 && days[j] <= (length == 29 ? 28 : length);

			snprintf(text, 24, "%04d-%02d-%02d", i / 14, i % 14, days[j]);
			if (parse(simd, &format) !=
				(good ? first + days[j] - 1 : WORD_DECLINED))
				return false;
		}
		first += length;
	}
	return true;
}

int
main(void)
{
	static const WordFormat formats[] = {
		{WORDS_OF_INTEGERS, '.', 0, 70000},
		{WORDS_OF_FIXED_DECIMALS, '.', 2, 70000},
		{WORDS_OF_ALIGNED_DECIMALS, '.', 2, 70000},
		{WORDS_OF_ALIGNED_DECIMALS, '.', 7, INT32_MAX},
	};
	int ntests = 0;
	int nfailed = 0;

	for (int i = 0; i < NUM_SIMD_LEVELS; i++)
	{
		SimdLevel simd = (SimdLevel) i;
		bool ok;

		if (!simd_level_is_supported(simd))
			continue;
		ok = dates_are_right(simd);
		for (size_t j = 0; ok && j < sizeof(formats) / sizeof(*formats); j++)
			ok = numbers_are_right(simd, &formats[j], 0);
		printf("%s %d - SIMD level %s%s%s\n", ok ? "ok" : "not ok", ++ntests,
			   simd_level_name(simd), ok ? "" : ", on ", ok ? "" : text);
		nfailed += !ok;
	}
	printf("1..%d\n", ntests);
	return nfailed > 0;
}
