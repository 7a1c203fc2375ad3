/*
 * convert.h
 *		Turns the fields of one column of a batch into a vector.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_CONVERT_H
#define HIVEFDW_FORMAT_DELIMITED_CONVERT_H

#include "format/delimited/batch.h"

/* Which parser a column's fields are offered to before the slow path. */
typedef enum FastPath
{
	FAST_NONE,
	FAST_BOOL,
	FAST_INT,
	FAST_FLOAT4,
	FAST_FLOAT8,
	FAST_FIXED_DECIMAL, /* every value of the type fits, at the type's scale */
	FAST_DECIMAL,		/* the scale is settled for each batch */
	FAST_DATE,
	FAST_TIMESTAMP,
	FAST_TIMESTAMPTZ,
	FAST_UUID,
	FAST_TEXT,
	FAST_BPCHAR
} FastPath;

struct BatchColumn
{
	Batch *batch;
	const ColumnDesc *desc;
	VectorForm form;
	FastPath fast_path;
	bool markers_first; /* might a null marker pass for a value? */
	bool unaligned;		/* its decimals have been seen to vary in scale */
	int word_pause;		/* see convert_words.c */
	ValueReader *reader;

	/* Rows of batch "serial" that are in the vector. */
	uint64 serial;
	Selection converted;
	Vector vector;
	int capacity; /* of its arrays, in rows */
	uint8 *scales;

	/* Rows of batch "reported_serial" whose bad value has been counted. */
	uint64 reported_serial;
	bool *reported;

	bool probing;	 /* a bad value is to stop the conversion, not the query */
	bool gave_up;	 /* so it did */
	bool overflowed; /* a numeric does not fit FORM_DECIMAL */
};

/* Finds one column's field, in rows that have it. */
typedef struct FieldCursor
{
	const char *text;
	const int32 *marks; /* moved on, so that a row's first mark is ours */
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

extern void choose_conversion(BatchColumn *column);

/* Fill in column->vector at the given rows. */
extern void convert_fields(BatchColumn *column, const Selection *rows);

/* Convert what can be in bulk; returns the other rows, perhaps in *rest. */
extern const Selection *convert_words(BatchColumn *column, FieldCursor cursor,
									  const Selection *rows, Selection *rest);

/* Put one value into the vector, in the vector's form. */
extern void store_datum(BatchColumn *column, int row, Datum value,
						bool isnull);
extern void store_null(BatchColumn *column, int row);

/* The same for a numeric as PostgreSQL prints it; false if it does not fit. */
extern bool store_decimal(BatchColumn *column, int row, Span text);

/* Convert one field with read_value(), and deal with it if it is bad. */
extern void convert_slowly(BatchColumn *column, int row, Span text,
						   bool quoted);

#endif /* HIVEFDW_FORMAT_DELIMITED_CONVERT_H */
