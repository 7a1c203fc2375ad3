/*
 * compare_simd.h
 *		Checks each SIMD level of the tokenizer against the scalar one.
 */
#ifndef HIVEFDW_COMPARE_SIMD_H
#define HIVEFDW_COMPARE_SIMD_H

#include <stdlib.h>

#include "text/quoting.h"

#define TEST_SPAN(literal)                                                    \
	{                                                                         \
		literal, sizeof(literal) - 1                                          \
	}

static const Dialect test_dialects[] = {
	{TEST_SPAN(","), QUOTING_NONE},
	{TEST_SPAN("\0"), QUOTING_NONE},
	{TEST_SPAN("\xFE"), QUOTING_NONE},
	{TEST_SPAN(",,"), QUOTING_NONE},
	{TEST_SPAN(",a,"), QUOTING_CSV, '"'},
	{TEST_SPAN(","), QUOTING_NONE, 0, true, '\\'},
	{TEST_SPAN(","), QUOTING_CSV, '"'},
	{TEST_SPAN(","), QUOTING_CSV, '"', true, '\\'},
	{TEST_SPAN(","), QUOTING_CSV, '"', false, 0, TEST_SPAN("#")},
	{TEST_SPAN(","), QUOTING_OPENCSV, '"', true, '\\'},
	{TEST_SPAN(","), QUOTING_NONE, 0, true, '\\', .escaped_line_ends = true},
};

#define NUM_TEST_DIALECTS ((int) (sizeof(test_dialects) / sizeof(Dialect)))

static FieldIndex
index_with(SimdLevel simd, const Dialect *dialect, Span text, int max_marks,
		   int max_records)
{
	FieldIndex index = {
		.marks = malloc((max_marks + INDEX_SLACK) * sizeof(int32_t)),
		.max_marks = max_marks,
		.ends = malloc((max_records + INDEX_SLACK) * sizeof(int32_t)),
		.max_records = max_records,
	};

	tokenize(simd, dialect, text, &index);
	return index;
}

/* Does a field bear out the flags that are clear? */
static bool
keeps_promises(const Dialect *dialect, unsigned flags, Span record, Span field)
{
	bool quotes = dialect->quoting != QUOTING_NONE;
	int wrapped = quotes && field.len >= 2 &&
				  field.data[0] == dialect->quote &&
				  field.data[field.len - 1] == dialect->quote;
	char *value = malloc(field.len + 1);
	bool kept = true;
	bool quoted;

	for (int at = 0; at < field.len; at++)
	{
		char byte = field.data[at];

		kept &= (flags & SAW_NON_ASCII) || (signed char) byte > 0;
		kept &= (flags & SAW_QUOTED_LINE_END) || dialect->escaped_line_ends ||
				!is_line_end(byte);
		kept &= (flags & SAW_ESCAPE) || !dialect->has_escape ||
				byte != dialect->escape;
		kept &= (flags & (SAW_QUOTE | SAW_ESCAPE)) || !quotes ||
				byte != dialect->quote;
	}
	if (quotes)
	{
		Span unquoted = span_make(
			value, unquote_field(dialect, record, field, value, &quoted));

		if (!(flags & (SAW_DOUBLED_QUOTE | SAW_STRAY_QUOTE | SAW_ESCAPE)))
			kept &= span_equal(unquoted, span_make(field.data + wrapped,
												   field.len - 2 * wrapped)) &&
					find_quote_fault(dialect, field) == QUOTES_SOUND;
		if (dialect->quoting == QUOTING_CSV && !(flags & SAW_STRAY_QUOTE))
			kept &= find_quote_fault(dialect, field) == QUOTES_SOUND;
	}
	free(value);
	return kept;
}

static bool
same_records(const Dialect *dialect, Span text, const FieldIndex *a,
			 const FieldIndex *b)
{
	if (a->nrecords != b->nrecords ||
		index_record_start(a, text, a->nrecords) !=
			index_record_start(b, text, b->nrecords))
		return false;

	for (int i = 0; i < a->nrecords; i++)
	{
		Span record = index_record(b, text, i);
		int nfields = index_field_count(a, text, i);
		bool comment = dialect->comment.len > 0 &&
					   span_starts_with(record, dialect->comment);

		if (!span_equal(index_record(a, text, i), record))
			return false;

		/* Nobody asks for the fields of a comment. */
		if (!comment && nfields != index_field_count(b, text, i))
			return false;
		for (int j = 0; !comment && j < nfields; j++)
		{
			Span field = index_field(b, dialect, text, i, j);

			if (field.data != index_field(a, dialect, text, i, j).data ||
				field.len != index_field(a, dialect, text, i, j).len ||
				!keeps_promises(dialect, b->flags, record, field))
				return false;
		}
	}
	return true;
}

/* "text" obeys the padding rule. */
static bool
simd_level_agrees(SimdLevel simd, const Dialect *dialect, Span text,
				  int max_records)
{
	FieldIndex reference =
		index_with(SIMD_SCALAR, dialect, text, text.len + 2, max_records);
	FieldIndex index =
		index_with(simd, dialect, text, text.len + 2, max_records);
	bool agrees =
		same_records(dialect, text, &reference, &index) &&
		count_byte(simd, text, '"') == count_byte(SIMD_SCALAR, text, '"');

	free(reference.marks);
	free(reference.ends);
	free(index.marks);
	free(index.ends);
	return agrees;
}

#endif /* HIVEFDW_COMPARE_SIMD_H */
