/*
 * lines.c
 *		Turns an offset into a line number, by reading the file again.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "format/lines.h"
#include "format/text_stream.h"
#include "text/tokenizer.h"

#define LINES_CHUNK 65536

typedef struct LineCounter
{
	MemoryContext memory;
	const TableDesc *table;
	Store *store;

	/*
	 * This is the open file.  We keep a copy, as the caller may free its own.
	 */
	TableFile *file;
	TextStream *stream;
	char *buffer;
	Span unread;
	int64 offset; /* of "unread" */
	int64 line;
	char previous; /* the byte before it */
} LineCounter;

RowLocator *
line_counter_create(const TableDesc *table, Store *store)
{
	LineCounter *counter = palloc0(sizeof(LineCounter));

	counter->memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw lines", ALLOCSET_SMALL_SIZES);
	counter->table = table;
	counter->store = store;
	return counter;
}

static void
rewind_to(LineCounter *counter, const TableFile *file, int64 offset)
{
	MemoryContext outer = MemoryContextSwitchTo(counter->memory);

	counter->stream = NULL;
	MemoryContextReset(counter->memory);

	counter->buffer = palloc(LINES_CHUNK);
	counter->file = table_file_copy(file);
	counter->stream =
		text_stream_open(counter->table, counter->store, counter->file, 0,
						 Min(offset, file->entry.size));
	counter->unread.len = 0;
	counter->offset = 0;
	counter->line = 1;
	counter->previous = '\0';
	MemoryContextSwitchTo(outer);
}

static void
count_lines(LineCounter *counter, Span text)
{
	if (counter->previous != '\r' && !memchr(text.data, '\r', text.len))
		counter->line += (int64) count_byte(best_simd_level(), text, '\n');
	else
	{
		for (int at = 0; at < text.len; at++)
		{
			char byte = text.data[at];

			counter->line +=
				byte == '\r' || (byte == '\n' && counter->previous != '\r');
			counter->previous = byte;
		}
	}
}

int64
line_at(RowLocator *locator, const TableFile *file, int64 offset)
{
	LineCounter *counter = locator;

	if (offset == 0)
		return 1;
	if (counter->stream == NULL || offset < counter->offset ||
		strcmp(counter->file->path, file->path) != 0)
		rewind_to(counter, file, offset);

	while (counter->offset < offset)
	{
		Span *unread = &counter->unread;
		int len;

		CHECK_FOR_INTERRUPTS();
		if (unread->len == 0)
			*unread =
				span_make(counter->buffer,
						  (int) text_stream_read(
							  counter->stream, counter->buffer, LINES_CHUNK));
		if (unread->len == 0)
			break;

		len = (int) Min(unread->len, offset - counter->offset);
		count_lines(counter, span_make(unread->data, len));
		unread->data += len;
		unread->len -= len;
		counter->offset += len;
	}
	return counter->line;
}
