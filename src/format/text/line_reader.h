/*
 * line_reader.h
 *		Reads formats in which each line is parsed on its own.
 */
#ifndef HIVEFDW_FORMAT_TEXT_LINE_READER_H
#define HIVEFDW_FORMAT_TEXT_LINE_READER_H

#include "format/text/reader.h"

typedef struct LineReader LineReader;

/* This is the first member of the FormatReader of such a format. */
struct LineReader
{
	TextReader text;
	int64 data_start;
	int32 record_of[BATCH_ROWS]; /* a row's number in the window */

	/* The format sets these, and text.source.convert_rows. */

	/* Prepare for lines that make up "text".  This may be NULL. */
	void (*begin_batch)(LineReader *reader, Span text);

	/*
	 * Find the fields of a line, which is to be this row.  If the line is bad,
	 * leave the row with none, give the reason and return false.
	 */
	bool (*parse_line)(LineReader *reader, Span line, int row,
					   ValueProblem *problem);

	/* Is a line plainly data, rather than a header?  This may be NULL. */
	bool (*is_data)(LineReader *reader, Span line);

	/* Look at a file whose window is at its first row.  This may be NULL. */
	void (*check_file)(LineReader *reader);
};

/* In this dialect, each line is one field. */
extern const Dialect whole_lines;

extern void line_reader_init(LineReader *reader, const ReadRequest *request);

/* Move a window that is open at the start of a file past its header. */
extern void skip_header_lines(Window *window);

/* format.h describes these callbacks. */
extern void line_enter_split(FormatReader *arg, SplitReader *opened);
extern bool line_next_batch(FormatReader *arg);

#endif /* HIVEFDW_FORMAT_TEXT_LINE_READER_H */
