/*
 * reader.h
 *		Reads the lines of JSON files into batches.
 */
#ifndef HIVEFDW_FORMAT_JSON_READER_H
#define HIVEFDW_FORMAT_JSON_READER_H

#include "format/json/object.h"
#include "format/text/line_reader.h"

/* This is the FormatReader of format json. */
typedef struct JsonReader
{
	LineReader lines;
	JsonIndex index;
	int capacity;  /* the longest text that the index has room for */
	int next_mark; /* no line that is still to be parsed starts before it */

	/* Each column that the scan may read has a slot in each row. */
	JsonKeys *keys;
	int nslots;
	int *slot_of; /* by a column's position */
	int32 *slots;

	List *members; /* the state of member.c */
} JsonReader;

/* Say why a line is not a JSON object. */
extern ValueProblem json_line_problem(Span line);

/*
 * Raise an error if another column has one of this column's keys.  Columns can
 * share a key only in reading, and only if it is the only one that they have.
 */
extern void refuse_shared_keys(const TableDesc *table,
							   const ColumnDesc *column);

/* format.h describes this callback. */
extern FormatReader *json_begin_read(const ReadRequest *request);

#endif /* HIVEFDW_FORMAT_JSON_READER_H */
