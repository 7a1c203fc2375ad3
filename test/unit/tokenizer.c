/*
 * tokenizer.c
 *		The scalar SIMD level against known answers, and the others against it.
 */
#include <stdio.h>

#include "../compare_simd.h"

#define MAX_TEXT 700
#define ROUNDS 3000

static char buffer[TEXT_PADDING + MAX_TEXT + TEXT_PADDING];
static char *const text = buffer + TEXT_PADDING;
static uint64_t seed = 20270101;
static int ntests;
static int nfailed;

static int
random_below(int limit)
{
	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return (int) ((seed >> 33) % limit);
}

static void
report(bool ok, const char *what, const char *which)
{
	printf("%s %d - %s %s\n", ok ? "ok" : "not ok", ++ntests, what, which);
	nfailed += !ok;
}

/* "expected" has each field in brackets, and a space after each record. */
static void
check_answer(int dialect_number, const char *input, const char *expected)
{
	const Dialect *dialect = &test_dialects[dialect_number];
	Span span = span_make(text, snprintf(text, MAX_TEXT, "%s", input));
	FieldIndex index =
		index_with(SIMD_SCALAR, dialect, span, MAX_TEXT, MAX_TEXT);
	char actual[MAX_TEXT] = "";
	int len = 0;

	for (int i = 0; i < index.nrecords; i++)
	{
		for (int j = 0; j < index_field_count(&index, span, i); j++)
		{
			Span field = index_field(&index, dialect, span, i, j);

			len += snprintf(actual + len, MAX_TEXT - len, "[%.*s]", field.len,
							field.data);
		}
		len += snprintf(actual + len, MAX_TEXT - len, " ");
	}
	report(strcmp(actual, expected) == 0, "known answer", "");
	free(index.marks);
	free(index.ends);
}

/* Noise, from dense to sparse, or fields that are mostly well quoted. */
static Span
random_text(void)
{
	static const char noise[] = ",,,\n\r\"\"\\# a\xFE";
	static const char *const pieces[] = {"abc,",  ",",			 "\"a,b\",",
										 "\"\",", "x\n",		 "\"y\"\r\n",
										 "\\N,",  "\"a\"\"b\",", "\"a\nb\","};
	int npieces = random_below(2) ? 0 : 6 + random_below(4);
	int sparseness = 1 + random_below(40);
	int len = random_below(MAX_TEXT - 10);
	int at = 0;

	/* The padding is noise as well. */
	for (size_t i = 0; i < sizeof(buffer); i++)
		buffer[i] = random_below(sparseness) ?
						'z' :
						noise[random_below(sizeof(noise))];
	while (npieces > 0 && at < len)
		at += snprintf(text + at, 10, "%s", pieces[random_below(npieces)]);
	return span_make(text, len);
}

static bool
agrees_in_all_dialects(SimdLevel simd, Span span, int max_records)
{
	for (int i = 0; i < NUM_TEST_DIALECTS; i++)
	{
		if (!simd_level_agrees(simd, &test_dialects[i], span, max_records))
		{
			printf("# dialect %d, length %d\n", i, span.len);
			return false;
		}
	}
	return true;
}

/* The SIMD levels change loops at the first CR, and at the last block. */
static bool
agrees_on_one_oddity(SimdLevel simd)
{
	static const Span oddities[] = {TEST_SPAN("\r"), TEST_SPAN("\r\n"),
									TEST_SPAN("\0"), TEST_SPAN("\xE9"),
									TEST_SPAN("\"\"")};
	static const char line[] = "ab,\"c,d\",e\n";
	const int len = 19 * (int) strlen(line);

	for (size_t i = 0; i < sizeof(oddities) / sizeof(Span); i++)
	{
		for (int place = 0; place < len; place++)
		{
			for (int at = 0; at < len; at++)
				text[at] = line[at % strlen(line)];
			memcpy(text + place, oddities[i].data, oddities[i].len);
			if (!agrees_in_all_dialects(simd, span_make(text, len), MAX_TEXT))
				return false;
		}
	}
	return true;
}

static bool
agrees_on_random_text(SimdLevel simd)
{
	for (int round = 0; round < ROUNDS; round++)
	{
		Span span = random_text();
		int max_records = random_below(2) ? MAX_TEXT : 1 + random_below(20);

		if (!agrees_in_all_dialects(simd, span, max_records))
			return false;
	}
	return true;
}

int
main(void)
{
	check_answer(0, "a,b\r\nc\r,\n\nrest", "[a][b] [c] [][] [] ");
	check_answer(0, "\"a,b\"\n", "[\"a][b\"] ");
	check_answer(3, "a,b,,c,,,d\n", "[a,b][c][,d] ");
	check_answer(5, "a\\,b\\\\,c\\\nd\n", "[a\\,b\\\\][c\\] [d] ");
	check_answer(6, "\"a,\"\"\n\",b\n\"open\n", "[\"a,\"\"\n\"][b] ");
	check_answer(7, "\"a\\\",\",b\\,c\n", "[\"a\\\",\"][b\\][c] ");
	check_answer(8, "#it\"s\na,\"\n#\"\n", "[#it\"s] [a][\"\n#\"] ");
	check_answer(9, "\"a,\nb\\\",c\n", "[\"a,] [b\\\"][c] ");

	for (int simd = 0; simd < NUM_SIMD_LEVELS; simd++)
	{
		const char *name = simd_level_name((SimdLevel) simd);

		if (!simd_level_is_supported((SimdLevel) simd))
			continue;
		report(agrees_on_random_text((SimdLevel) simd),
			   "random text with SIMD level", name);
		report(agrees_on_one_oddity((SimdLevel) simd),
			   "one odd byte with SIMD level", name);
	}
#ifdef __aarch64__
	report(best_simd_level() == SIMD_NEON, "the best SIMD level is", "neon");
#endif

	printf("1..%d\n", ntests);
	return nfailed > 0;
}
