/*
 * window.h
 *		A buffer that slides over a file's text, and the records in it.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_WINDOW_H
#define HIVEFDW_FORMAT_DELIMITED_WINDOW_H

#include "format/delimited/options.h"
#include "format/report.h"
#include "format/text_stream.h"
#include "text/tokenizer.h"

/* With its index and a few columns, this stays in the L2 cache. */
#define WINDOW_CHUNK (128 * 1024)

/* How much of a file's start is looked at to learn its layout. */
#define WINDOW_PEEK (64 * 1024)

/* Read past the end of a split, in the hope of finishing its last record. */
#define WINDOW_OVERRUN 2048

/* What people separate fields with, when no option says. */
#define USUAL_DELIMITERS ",;\t|"

/* A line of these is blank.  The last ends a file saved under DOS. */
#define BLANK_BYTES " \t\x1A"

typedef struct Window
{
	const TableDesc *table;
	const DelimitedOptions *options;
	Reporter *reporter;
	SimdLevel simd;
	MemoryContext memory;

	const TableFile *file;
	bool ours; /* did hivefdw write it? */
	TextStream *stream;
	int64 stop; /* records that start here or later are not ours */
	int chunk;
	bool at_end; /* of the file */

	char *allocation;
	char *buffer; /* within it, aligned and padded */
	int capacity;
	int64 offset; /* of buffer[0] */
	int start;	  /* of the next record */
	int limit;	  /* what lies beyond may be the footer, or half a CRLF */
	int end;

	/* The records found last.  They stay put until the next search. */
	Span text;
	int64 text_offset;
	FieldIndex index;
	bool runaway_quote; /* the record's quote is open to the end of the file */
} Window;

extern void window_init(Window *window, const TableDesc *table,
						Reporter *reporter);

/* Takes over "stream", which stands at "offset", and reads one chunk. */
extern void window_open(Window *window, const TableFile *file,
						TextStream *stream, int64 offset, int64 stop,
						int chunk);
extern void window_close(Window *window);

static inline int64
window_position(const Window *window)
{
	return window->offset + window->start;
}

static inline Span
window_unread(const Window *window)
{
	return span_make(window->buffer + window->start,
					 Max(window->limit - window->start, 0));
}

static inline int64
window_record_offset(const Window *window, int record)
{
	return window->text_offset +
		   index_record_start(&window->index, window->text, record);
}

/* Index the next records that start before "stop", and return how many. */
extern int window_records(Window *window, const Dialect *dialect,
						  int max_records);

/*
 * The same, ignoring "stop".  What it finds does not depend on how the file
 * was cut into reads.  Unless it is "patient" it gives up on a first record
 * that spans lines and is very long, as a stray quote in a title would make.
 */
extern int window_peek(Window *window, const Dialect *dialect, int max_records,
					   bool patient);

/* Index what is in the buffer already, reading nothing. */
extern int window_glance(Window *window, const Dialect *dialect,
						 int max_records);

/* Move past the first so many of the records found. */
extern void window_consume(Window *window, int nrecords);

/* Move forward to "offset", or to "stop" if that comes first. */
extern void window_skip_to(Window *window, int64 offset);

/* Move past the next line end outside quotes; NO_BYTE means none count. */
extern void window_skip_line(Window *window, int quote, bool in_quotes);

/* Do the records found reach the end of the file, or its footer? */
extern bool window_found_last(const Window *window);

/* Does the line hold nothing that could be a value? */
extern bool is_blank_line(const Window *window, Span line);

#endif /* HIVEFDW_FORMAT_DELIMITED_WINDOW_H */
