/*
 * window.h
 *		A buffer that slides over a file's text, and finds the records in it.
 */
#ifndef HIVEFDW_FORMAT_TEXT_WINDOW_H
#define HIVEFDW_FORMAT_TEXT_WINDOW_H

#include "format/text/line_options.h"
#include "format/report.h"
#include "format/text_stream.h"
#include "text/tokenizer.h"

/*
 * We read this much at a time.  With its index and a few columns, it stays in
 * the L2 cache.
 */
#define WINDOW_CHUNK (128 * 1024)

/* We look at this much of a file's start to learn its layout. */
#define WINDOW_PEEK (64 * 1024)

/* We read this far past a split, in the hope of finishing its last record. */
#define WINDOW_OVERRUN 2048

#define UTF8_BOM "\xEF\xBB\xBF"

/* A line made of these is blank.  The last one ends a file saved under DOS. */
#define BLANK_BYTES " \t\x1A"

typedef struct Window
{
	const TableDesc *table;
	const LineOptions *lines;
	Reporter *reporter;
	SimdLevel simd;
	MemoryContext memory;

	/* A format may set this after window_init(). */
	bool quotes_hide_line_ends;

	const TableFile *file;
	TextStream *stream;
	int64 stop;		  /* records from here on belong to the next split */
	int chunk;		  /* how much to read at a time */
	bool at_end;	  /* of the file */
	bool is_own_file; /* did hivefdw write it? */

	char *allocation;
	char *buffer; /* within it, aligned and padded */
	int capacity;
	int64 offset; /* of buffer[0] */
	int start;	  /* of the next record */
	int limit;	  /* what lies beyond may be the footer, or half a CRLF */
	int end;

	/* These are the records found last.  They stay until the next search. */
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

/* Returns one of the records found last, without its line end. */
static inline Span
window_record(const Window *window, int record)
{
	return index_record(&window->index, window->text, record);
}

static inline int
window_field_count(const Window *window, int record)
{
	return index_field_count(&window->index, window->text, record);
}

/* Index the next records that start before "stop", and return how many. */
extern int window_records(Window *window, const Dialect *dialect,
						  int max_records);

/*
 * This does the same but ignores "stop", and what it finds does not depend on
 * how the file was cut into reads.  A stray quote in a title can make the
 * first record span many lines.  Unless "read_long_record" is set, we return
 * only the first line of a record that is longer than WINDOW_PEEK.
 */
extern int window_peek(Window *window, const Dialect *dialect, int max_records,
					   bool read_long_record);

/* Index the records that are in the buffer already, without reading more. */
extern int window_peek_buffered(Window *window, const Dialect *dialect,
								int max_records);

/* Move past the first "nrecords" of the records found. */
extern void window_consume(Window *window, int nrecords);

/* Move forward to "offset", or to "stop" if that comes first. */
extern void window_skip_to(Window *window, int64 offset);

/*
 * Move past the next line end that is outside quotes.  If "quote" is NO_BYTE,
 * any line end will do.
 */
extern void window_skip_line(Window *window, int quote, bool in_quotes);

/*
 * Do the same where a backslash hides a line end.  "escaped" says whether one
 * hides the next byte.
 */
extern void window_skip_escaped_line(Window *window, bool escaped);

/* Do the records found reach the end of the file, or its footer? */
extern bool window_found_last(const Window *window);

#endif /* HIVEFDW_FORMAT_TEXT_WINDOW_H */
