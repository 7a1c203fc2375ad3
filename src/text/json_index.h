/*
 * json_index.h
 *		Finds the punctuation in lines of JSON.
 */
#ifndef HIVEFDW_TEXT_JSON_INDEX_H
#define HIVEFDW_TEXT_JSON_INDEX_H

#include "text/fast_number.h"
#include "text/tokenizer.h"

/*
 * A mark is the offset of a bracket, brace, colon, comma or line end that is
 * outside a string.
 *
 *		text	{"a":1,"b":["x,"]}LF
 *		marks	^   ^ ^   ^^    ^^^
 *
 * A line has a fault if it leaves a string open, if two values follow each
 * other without a colon or a comma, or if no value follows one of those.  In a
 * line without faults, there is at most one string or word between two marks.
 * Whether the marks are in a proper order is for the caller to find out.
 */
typedef struct JsonIndex
{
	Span text;
	int32_t *marks;	  /* has room for text.len + 2 * INDEX_SLACK */
	char *bytes;	  /* the byte at each mark; has as much room */
	uint64_t *faults; /* has room for a bit for each byte, and a word more */

	bool has_faults;
	bool has_escapes;
} JsonIndex;

/* The index's text must consist of whole lines, and obey the padding rule. */
extern void json_index_build(SimdLevel simd, JsonIndex *index);

/* Is there a fault from offset "start" to "end", both included? */
extern bool json_index_has_fault(const JsonIndex *index, int start, int end);

static inline char
json_mark_byte(const JsonIndex *index, int mark)
{
	return index->bytes[mark];
}

/* Returns the text between a mark and the next one. */
static inline Span
json_text_after(const JsonIndex *index, int mark)
{
	int start = index->marks[mark] + 1;

	return span_make(index->text.data + start, index->marks[mark + 1] - start);
}

/* These tests hold only for the byte of a mark. */
static inline bool
json_mark_opens(char byte)
{
	return (byte | 0x20) == '{';
}

static inline bool
json_mark_closes(char byte)
{
	return (byte | 0x20) == '}';
}

/*
 * Returns the mark that closes the array or object which "mark" opens, or -1
 * if the line ends first.
 *
 * We take eight marks at a time, and tell them apart by their bits.  Brackets
 * and braces have bit 6, with bit 1 if they open and bit 2 if they close.  A
 * line end has neither bit 5 nor bit 6.  Multiplying by a one in each byte
 * sums up the bytes so far, which gives the depth after each mark.
 */
static inline int
json_closing_mark(const JsonIndex *index, int mark)
{
	const uint64_t ones = EACH_BYTE(1);
	char close = (char) (json_mark_byte(index, mark) + 2);
	int depth = 1;

	for (mark++;; mark += 8)
	{
		uint64_t word = load_word(index->bytes + mark);
		uint64_t opened = (word >> 6 & word >> 1 & ones) * ones;
		uint64_t closed = (word >> 6 & word >> 2 & ones) * ones;
		uint64_t depths = opened + (depth < 64 ? depth : 64) * ones - closed;
		uint64_t stops =
			(((depths - ones) & ~depths) >> 7 | ~(word >> 6 | word >> 5)) &
			ones;

		if (stops != 0)
		{
			mark += __builtin_ctzll(stops) / 8;
			return json_mark_byte(index, mark) == close ? mark : -1;
		}
		depth += (int) (opened >> 56) - (int) (closed >> 56);
	}
}

#endif /* HIVEFDW_TEXT_JSON_INDEX_H */
