/*
 * tokenizer.h
 *		Finds where the records and fields of delimited text end.
 */
#ifndef HIVEFDW_TOKENIZER_H
#define HIVEFDW_TOKENIZER_H

#include <stdint.h>

#include "text/span.h"

/*
 * The instruction set that code runs with.  Every level gives the same
 * results, and the scalar one is the reference.
 */
typedef enum SimdLevel
{
	SIMD_SCALAR,
	SIMD_SSE2,
	SIMD_AVX2,
	SIMD_AVX512,
	SIMD_NEON
} SimdLevel;

#define NUM_SIMD_LEVELS (SIMD_NEON + 1)

typedef enum Quoting
{
	QUOTING_NONE, /* an escape hides any byte but a line end */
	QUOTING_CSV,  /* quotes hide line ends; an escape acts only within them */
	QUOTING_OPENCSV /* a record is one line; an escape acts anywhere */
} Quoting;

typedef struct Dialect
{
	Span delimiter;
	Quoting quoting;
	char quote;
	bool has_escape; /* false if the quote is its own escape */
	char escape;
	Span comment; /* a line with this prefix has no quoting */

	/* With QUOTING_NONE: an escape hides a line end, and a lone CR is data. */
	bool escaped_line_ends;

	/* Is a run of delimiters one, and none at either end of a record? */
	bool merges_delimiters;
} Dialect;

/*
 * These flags say what the tokenizer may have seen.  A flag that is clear
 * guarantees that the indexed records have no such thing, so their readers can
 * skip a test.
 */
#define SAW_CR 0x01
#define SAW_NON_ASCII 0x02 /* or NUL */
#define SAW_ESCAPE 0x04
#define SAW_QUOTE 0x08
#define SAW_DOUBLED_QUOTE 0x10
#define SAW_STRAY_QUOTE 0x20 /* one that neither starts nor ends a field */
#define SAW_QUOTED_LINE_END 0x40

/* The arrays of an index are this much longer than their limits. */
#define INDEX_SLACK 80

/*
 * A mark is the offset of a delimiter or a line end; both bytes of a CRLF have
 * one.  A record is known by the mark that ends it.
 *
 *		text	a , b CR LF c , d LF
 *		marks	-1 1 3 4 6 8
 *		ends	2 5
 */
typedef struct FieldIndex
{
	int32_t *marks;
	int max_marks;
	int32_t *ends;
	int max_records;

	int nmarks;
	int nrecords;
	unsigned flags;
} FieldIndex;

extern const char *simd_level_name(SimdLevel simd);
extern bool simd_level_is_supported(SimdLevel simd);
extern SimdLevel best_simd_level(void);

/*
 * Index the complete records at the start of "text", until either limit is
 * reached.  If the text ends in a CR that an LF may yet follow, the caller
 * must leave that CR out.
 */
extern void tokenize(SimdLevel simd, const Dialect *dialect, Span text,
					 FieldIndex *index);

extern size_t count_byte(SimdLevel simd, Span text, char byte);

static inline bool
is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

/*
 * Returns the mark before a record's first field.  "record" may be nrecords.
 */
static inline int
index_first_mark(const FieldIndex *index, Span text, int record)
{
	int mark;
	int at;

	if (record == 0)
		return 0;
	mark = index->ends[record - 1];
	if (!(index->flags & SAW_CR))
		return mark;
	at = index->marks[mark];
	return mark + (text.data[at] == '\r' && at + 1 < text.len &&
				   text.data[at + 1] == '\n');
}

/* Returns the offset at which a record starts.  "record" may be nrecords. */
static inline int
index_record_start(const FieldIndex *index, Span text, int record)
{
	return index->marks[index_first_mark(index, text, record)] + 1;
}

/* Returns the text of a record, without its line end. */
static inline Span
index_record(const FieldIndex *index, Span text, int record)
{
	int start = index_record_start(index, text, record);

	return span_make(text.data + start,
					 index->marks[index->ends[record]] - start);
}

static inline int
index_field_count(const FieldIndex *index, Span text, int record)
{
	return index->ends[record] - index_first_mark(index, text, record);
}

/* Returns the raw text of a field, with any quotes and escapes. */
static inline Span
index_field(const FieldIndex *index, const Dialect *dialect, Span text,
			int record, int field)
{
	const int32_t *mark =
		&index->marks[index_first_mark(index, text, record) + field];
	int start = mark[0] + (field == 0 ? 1 : dialect->delimiter.len);

	return span_make(text.data + start, mark[1] - start);
}

#endif /* HIVEFDW_TOKENIZER_H */
