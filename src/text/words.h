/*
 * words.h
 *		Parsers for many short values at once, each packed into a word.
 *
 * The caller gathers the words.  What is left is the same arithmetic for each,
 * with no branch, and the compiler turns that into vector instructions.  As
 * with the other fast parsers, a value that is declined may yet be good.
 */
#ifndef HIVEFDW_WORDS_H
#define HIVEFDW_WORDS_H

#include "text/fast_time.h"
#include "text/tokenizer.h"

/* The result for a value that was declined.  As a float it would be -0. */
#define WORD_DECLINED INT64_MIN

typedef enum WordType
{
	WORDS_OF_INTEGERS,
	WORDS_OF_FIXED_DECIMALS,   /* brought to "scale" */
	WORDS_OF_ALIGNED_DECIMALS, /* written at "scale", from 1 to 7 */
	WORDS_OF_DECIMALS,		   /* each at its own, which replaces its extra */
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
 * A value is its last eight bytes, and an extra word.  For a number that is a
 * mask of the bytes that belong to it, or zero if it does not fit; for a date,
 * its length and its first two bytes.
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

/* Returns false if any was declined. */
extern bool parse_words(SimdLevel simd, const WordFormat *format, int count,
						const uint64_t *words, uint64_t *extras,
						int64_t *results);

#endif /* HIVEFDW_WORDS_H */
