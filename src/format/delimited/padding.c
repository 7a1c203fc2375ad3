/*
 * padding.c
 *		Tells a row of NULLs from the padding that spreadsheets save.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "format/delimited/padding.h"

static bool
is_in_delimiter(const FileLayout *layout, char byte)
{
	Span delimiter = layout->dialect.delimiter;

	return memchr(delimiter.data, byte, delimiter.len) != NULL;
}

/* The end of the file may be in another process's split, so we read it all. */
static void
measure_padding(Padding *padding, const Window *window,
				const FileLayout *layout)
{
	TextStream *stream = text_stream_reopen(window->stream);
	char *buffer = palloc(WINDOW_CHUNK);
	int64 offset = 0;
	bool after_line_end = false;
	size_t len;

	*padding = (Padding){window->file};
	do
	{
		CHECK_FOR_INTERRUPTS();
		len = text_stream_read(stream, buffer, WINDOW_CHUNK);
		for (size_t at = 0; at < len; at++, offset++)
		{
			if (is_in_delimiter(layout, buffer[at]))
				padding->nrows += after_line_end;
			else if (!is_line_end(buffer[at]))
			{
				padding->start = offset + 1;
				padding->nrows = 0;
			}
			after_line_end = is_line_end(buffer[at]);
		}
	} while (len == WINDOW_CHUNK);

	pfree(buffer);
	text_stream_close(stream);
}

int64
count_padding(Padding *padding, const Window *window, const FileLayout *layout,
			  int record)
{
	const char *end = window->text.data + window->text.len;

	if (padding->file != window->file)
	{
		/* Usually a value follows within the text that we have. */
		for (const char *at = window_record(window, record).data; at < end;
			 at++)
		{
			if (!is_line_end(*at) && !is_in_delimiter(layout, *at))
				return 0;
		}
		measure_padding(padding, window, layout);
	}
	return window_record_offset(window, record) >= padding->start ?
			   padding->nrows :
			   0;
}
