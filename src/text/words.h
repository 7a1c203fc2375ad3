/*
 * words.h
 *		Parsers for many short values at once, each packed into a 64-bit word.
 *
 * The caller gathers the words.  The remaining work is the same branch-free
 * arithmetic for each of them, which the compiler turns into vector
 * instructions.  As with the other fast parsers, a value that is declined may
 * still be valid, and must be given to a slower parser.
 */
#ifndef HIVEFDW_WORDS_H
#define HIVEFDW_WORDS_H

#include "text/fast_time.h"
#include "text/tokenizer.h"

/* This is the result for a declined value.  As a float it would be -0. */
#define WORD_DECLINED INT64_MIN

typedef enum WordType
{
	WORDS_OF_INTEGERS,
	WORDS_OF_FIXED_DECIMALS,   /* rescaled to "scale" */
	WORDS_OF_ALIGNED_DECIMALS, /* with just "scale" decimals, 1 to 7 */
	WORDS_OF_DECIMALS,		   /* each scale is returned in "extras" */
	WORDS_OF_FLOATS,		   /* the results are the bits of doubles */
	WORDS_OF_DATES
} WordType;

typedef struct WordFormat
{
	WordType type;
	char point;
	int scale;
	int64_t max; /* of the magnitude of an integer or a fixed decimal */
} WordFormat;

/*
 * Pack a value into its last eight bytes and an extra word.  For a number, the
 * extra word is a mask of the bytes that belong to it, or zero if it is too
 * long.  For a date, it holds the length and the first two bytes.
 */
static ALWAYS_INLINE void
gather_word(Span text, bool is_date, uint64_t *word, uint64_t *extra)
{
	static const uint64_t masks[] = {0,
									 UINT64_MAX << 56,
									 UINT64_MAX << 48,
									 UINT64_MAX << 40,
									 UINT64_MAX << 32,
									 UINT64_MAX << 24,
									 UINT64_MAX << 16,
									 UINT64_MAX << 8,
									 UINT64_MAX,
									 0};

	*word = load_word(text.data + text.len - 8);
	if (is_date)
		*extra = (uint32_t) text.len | load_word(text.data) << 48;
	else
		*extra = masks[(uint32_t) text.len < 9 ? (uint32_t) text.len : 9];
}

/* Parse the gathered words.  Returns false if any was declined. */
extern bool parse_words(SimdLevel simd, const WordFormat *format, int count,
						const uint64_t *words, uint64_t *extras,
						int64_t *results);

#endif /* HIVEFDW_WORDS_H */
