/*
 * converter.h
 *		The state with which one column is converted from text.
 *
 * A field is offered to up to three parsers in turn.  convert_words.c parses
 * short numbers and dates many at a time, convert.c parses the usual spellings
 * one by one, and convert_slow.c passes all the rest to read_value().
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_CONVERTER_H
#define HIVEFDW_FORMAT_DELIMITED_CONVERTER_H

#include "column/builder.h"
#include "format/delimited/fast_path.h"
#include "format/delimited/rows.h"

typedef struct ColumnConverter
{
	const ColumnDesc *desc;
	const RowIndex *index;
	VectorBuilder out;

	FastPath fast_path;
	bool markers_first; /* might a null marker pass for a value? */
	bool unaligned;		/* have its decimals been seen to vary in scale? */
	int word_pause;		/* calls for which convert_words() is not to try */
	ValueReader *reader;

	/* These rows of batch "reported_serial" have had their fault counted. */
	uint64 reported_serial;
	bool *reported;

	bool tentative; /* is a bad value to stop the conversion, not the query? */
	bool gave_up;	/* has one done so? */
} ColumnConverter;

/* This finds one column's field, in rows that have it. */
typedef struct FieldCursor
{
	const char *text;
	const int32 *marks; /* offset, so that a row's first mark is the field's */
	const int32 *first_mark;
	int skip; /* from the mark before the field to its first byte */
} FieldCursor;

static pg_attribute_always_inline Span
cursor_field(const FieldCursor *cursor, int row)
{
	const int32 *mark = cursor->marks + cursor->first_mark[row];
	int start = mark[0] + cursor->skip;

	return span_make(cursor->text + start, mark[1] - start);
}

/* convert.c */
extern ColumnConverter *converter_create(const ColumnDesc *desc,
										 const RowIndex *index, Batch *batch);

/* Convert the given rows, as a ColumnLoader does. */
extern const Vector *convert_column(ColumnConverter *column,
									const Selection *rows, bool tentative);

/*
 * convert_words.c.  Convert what can be converted in bulk.  Returns the other
 * rows, as either "rows" itself or "rest".
 */
extern const Selection *convert_words(ColumnConverter *column,
									  FieldCursor cursor,
									  const Selection *rows, Selection *rest);

/* convert_slow.c.  Convert one field, and report it if it is bad. */
extern void convert_slowly(ColumnConverter *column, int row, Span text,
						   bool quoted);

#endif /* HIVEFDW_FORMAT_DELIMITED_CONVERTER_H */
