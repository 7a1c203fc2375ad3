/*
 * window.c
 *		A buffer that slides over a file's text, and finds the records in it.
 *
 * The buffer grows only to hold one long record, or the footer.  The window
 * drops a byte order mark, supplies a missing last line end and holds the
 * footer back, so that it shows nothing but whole records.  In a file that is
 * still growing, it leaves out a last record that is not finished.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "format/text/window.h"
#include "format/settings.h"

/* Copying from the kernel is quickest when both sides are aligned alike. */
#define WINDOW_ALIGN 64

/* This bounds the index, which has four bytes for each field of a record. */
#define MAX_RECORD_FIELDS (1024 * 1024)

void
window_init(Window *window, const TableDesc *table, Reporter *reporter)
{
	*window = (Window){
		.table = table,
		.lines = line_options(table),
		.reporter = reporter,
		.simd = scan_simd_level(),
		.memory = CurrentMemoryContext,
	};
}

static void
refuse_record(Window *window, int64 offset, const char *reason,
			  const char *hint)
{
	Fault fault = {
		.file = window->file,
		.position = offset,
		.problem = {ERRCODE_PROGRAM_LIMIT_EXCEEDED, reason, hint},
	};

	raise_fault(window->reporter, &fault);
}

static int
max_line_bytes(void)
{
	return scan_max_line_size * 1024;
}

static void
refuse_long_record(Window *window, int64 offset)
{
	refuse_record(
		window, offset,
		psprintf("record is longer than %d kB", scan_max_line_size),
		window->quotes_hide_line_ends ?
			"A quote may have been left open.  If not, raise \"hivefdw.max_line_size\"." :
			"If the file is delimited text, raise \"hivefdw.max_line_size\".");
}

/* Move the unread text to the front, and make room for "size" bytes more. */
static void
make_room(Window *window, int size)
{
	int64 position = window_position(window);
	int kept = window->end - window->start;
	int start = (int) (position % WINDOW_ALIGN);
	Size from = window->allocation == NULL ?
					0 :
					window->buffer + window->start - window->allocation;

	/* One byte is for a missing last line end. */
	if (window->allocation == NULL ||
		start + kept + size + 1 > window->capacity)
	{
		Size total;

		window->capacity = WINDOW_ALIGN + kept + size + size / 4 + 1;
		total = window->capacity + 2 * TEXT_PADDING + WINDOW_ALIGN;
		window->allocation = window->allocation == NULL ?
								 MemoryContextAlloc(window->memory, total) :
								 repalloc(window->allocation, total);
		window->buffer = (char *) TYPEALIGN(WINDOW_ALIGN,
											window->allocation + TEXT_PADDING);
	}

	memmove(window->buffer + start, window->allocation + from, kept);
	window->offset = position - start;
	window->start = start;
	window->end = start + kept;
}

/* Does the byte at "at" belong to a line end?  It must follow "start". */
static bool
ends_line(const Window *window, int at)
{
	const char *buffer = window->buffer;
	int backslashes = 0;

	if (!window->lines->escaped_line_ends)
		return is_line_end(buffer[at]);
	if (buffer[at] != '\n')
		return false;

	at -= at > window->start && buffer[at - 1] == '\r';
	while (at > window->start && buffer[--at] == '\\')
		backslashes++;
	return backslashes % 2 == 0;
}

/*
 * Find where the footer would start if the file ended with the last whole line
 * in the buffer.  More text can only move that place further on.
 */
static int
footer_start(Window *window)
{
	const char *buffer = window->buffer;
	int lines = window->lines->footer_lines;
	int at = window->limit;

	while (at > window->start && !ends_line(window, at - 1))
		at--;

	for (; lines > 0 && at > window->start; lines--)
	{
		at--;
		if (at > window->start && buffer[at] == '\n' && buffer[at - 1] == '\r')
			at--;
		while (at > window->start && !ends_line(window, at - 1))
			at--;
	}
	return at;
}

static int
next_read_size(const Window *window)
{
	const TableFile *file = window->file;
	int64 read_to = window->offset + window->end;
	int64 size = window->chunk;
	int kept = window->end - window->start;

	if (window->stop - read_to < size - WINDOW_OVERRUN)
		size = Max(window->stop - read_to, 0) + WINDOW_OVERRUN;

	/* Doubling keeps the search for the end of a long record linear. */
	size = Max(size, Min(kept, max_line_bytes() + WINDOW_CHUNK - kept));

	/* Asking for one byte too many shows us the end without another call. */
	if (file->codec == CODEC_NONE && window->table->encoding == NULL &&
		read_to <= file->entry.size)
		size = Min(size, file->entry.size - read_to + 1);
	return (int) size;
}

/* Read more.  Returns false if the file had ended already. */
static bool
window_fill(Window *window)
{
	bool at_file_start = window->offset + window->end == 0;
	int size;
	int len;

	CHECK_FOR_INTERRUPTS();
	if (window->at_end)
		return false;
	if (window->end - window->start > Max(max_line_bytes() + 1, WINDOW_CHUNK))
		refuse_long_record(window, window_position(window));

	size = next_read_size(window);
	make_room(window, size);
	len = (int) text_stream_read(window->stream, window->buffer + window->end,
								 size);
	window->end += len;
	window->at_end = len < size;

	if (at_file_start && span_starts_with(span_make(window->buffer, len),
										  span_from_string(UTF8_BOM)))
		window->start += strlen(UTF8_BOM);

	window->limit = window->end;
	if (window->end > window->start)
	{
		char last = window->buffer[window->end - 1];

		if (window->at_end && !text_stream_is_growing(window->stream) &&
			last != '\n' && (last != '\r' || window->lines->escaped_line_ends))
		{
			window->buffer[window->end++] = '\n';
			window->limit++;
		}
		else if (!window->at_end && last == '\r')
			window->limit--;
	}

	/* Tokenizers load whole blocks, and some branch on all of a block. */
	memset(window->buffer + window->end, 0, TEXT_PADDING);

	if (window->lines->footer_lines > 0)
		window->limit = footer_start(window);
	return true;
}

void
window_open(Window *window, const TableFile *file, TextStream *stream,
			int64 offset, int64 stop, int chunk)
{
	window_close(window);
	window->file = file;
	window->is_own_file = is_written_file(file);
	window->stream = stream;
	window->stop = stop;
	window->chunk = chunk;
	window->at_end = false;
	window->offset = offset;
	window->start = window->limit = window->end = 0;
	window_fill(window);
}

void
window_close(Window *window)
{
	if (window->stream != NULL)
		text_stream_close(window->stream);
	window->stream = NULL;
}

static void
reserve_index(Window *window, int nmarks)
{
	FieldIndex *index = &window->index;

	if (index->ends == NULL)
		index->ends = MemoryContextAlloc(
			window->memory, (BATCH_ROWS + INDEX_SLACK) * sizeof(int32));
	if (nmarks <= index->max_marks)
		return;
	if (index->marks != NULL)
		pfree(index->marks);
	index->marks = MemoryContextAlloc(window->memory,
									  (nmarks + INDEX_SLACK) * sizeof(int32));
	index->max_marks = nmarks;
}

/* Index the whole records within the next "len" bytes. */
static int
index_records(Window *window, const Dialect *dialect, int len, int max_records)
{
	FieldIndex *index = &window->index;
	int max_len = max_line_bytes();

	window->text = window_unread(window);
	window->text.len = Min(window->text.len, len);
	window->text_offset = window_position(window);
	window->runaway_quote = false;
	index->max_records = max_records;

	reserve_index(window, Min(window->text.len + 2, WINDOW_CHUNK / 2));
	tokenize(window->simd, dialect, window->text, index);
	while (index->nrecords == 0 && index->nmarks >= index->max_marks)
	{
		if (index->max_marks >= MAX_RECORD_FIELDS)
			refuse_record(
				window, window->text_offset,
				psprintf("record has more than %d fields", MAX_RECORD_FIELDS),
				"The file may not be delimited text, or may have no line ends.");
		reserve_index(window, MAX_RECORD_FIELDS);
		tokenize(window->simd, dialect, window->text, index);
	}

	for (int i = 0; window->text.len > max_len && i < index->nrecords; i++)
	{
		if (index_record(index, window->text, i).len > max_len)
			refuse_long_record(window, window_record_offset(window, i));
	}
	return index->nrecords;
}

/* Index the next line as a record, even if it leaves a quote open. */
static int
index_line(Window *window, const Dialect *dialect)
{
	Dialect by_line = *dialect;

	if (by_line.quoting == QUOTING_CSV)
		by_line.quoting = QUOTING_OPENCSV;

	while (index_records(window, &by_line, PG_INT32_MAX, 1) == 0)
	{
		if (!window_fill(window))
			return 0;
	}
	return 1;
}

/*
 * Is the text that is left at the end of the file a record that is still being
 * written?  If it has several lines, a stray quote may be hiding finished rows
 * instead.  We rule that out only for a short text whose quotes look right.
 */
static bool
is_unfinished_record(const Window *window)
{
	Span text = window->text;

	if (!text_stream_is_growing(window->stream))
		return false;
	return !(window->index.flags & SAW_QUOTED_LINE_END) ||
		   (!(window->index.flags & SAW_STRAY_QUOTE) &&
			text.len < WINDOW_PEEK);
}

static int
find_records(Window *window, const Dialect *dialect, int max_records)
{
	Span text;

	do
	{
		if (index_records(window, dialect, PG_INT32_MAX, max_records) > 0)
			return window->index.nrecords;
	} while (window_fill(window));

	if (window->text.len > 0 && is_unfinished_record(window))
		return 0;

	/* Only a last escape, or a quote that is never closed, can be left. */
	if (window->text.len > 0 && dialect->escaped_line_ends)
	{
		Fault fault = {
			.file = window->file,
			.position = window_position(window),
			.problem =
				{ERRCODE_BAD_COPY_FILE_FORMAT, "file ends after an escape",
				 "The file may be cut short.  If backslashes are data, set option \"format\" to 'text'."},
		};

		raise_fault(window->reporter, &fault);
	}
	if (window->text.len == 0 || index_line(window, dialect) == 0)
		return 0;
	text = window->text;
	for (int at = index_record_start(&window->index, text, 1); at < text.len;
		 at++)
		window->runaway_quote |= !is_line_end(text.data[at]);
	return 1;
}

int
window_records(Window *window, const Dialect *dialect, int max_records)
{
	FieldIndex *index = &window->index;

	if (window_position(window) >= window->stop)
		return 0;

	/* Refill early, rather than make a batch of the last few records. */
	if (window->end - window->start < WINDOW_CHUNK / 4 &&
		window->offset + window->end < window->stop)
		window_fill(window);

	find_records(window, dialect, max_records);
	while (index->nrecords > 0 &&
		   window_record_offset(window, index->nrecords - 1) >= window->stop)
		index->nrecords--;
	return index->nrecords;
}

int
window_peek(Window *window, const Dialect *dialect, int max_records,
			bool read_long_record)
{
	Span unread = window_unread(window);
	int len = WINDOW_PEEK;

	while (unread.len <= len && window_fill(window))
		unread = window_unread(window);
	if (unread.len > len && unread.data[len - 1] == '\r')
		len--;

	if (index_records(window, dialect, len, max_records) > 0)
		return window->index.nrecords;
	return read_long_record ? find_records(window, dialect, 1) :
							  index_line(window, dialect);
}

int
window_peek_buffered(Window *window, const Dialect *dialect, int max_records)
{
	return index_records(window, dialect, PG_INT32_MAX, max_records);
}

void
window_skip_to(Window *window, int64 offset)
{
	offset = Min(offset, window->stop);
	while (window->offset + window->end < offset)
	{
		window->start = window->end;
		if (!window_fill(window))
			return;
	}
	window->start = (int) Max(window->start, offset - window->offset);
}

void
window_consume(Window *window, int nrecords)
{
	window->start +=
		index_record_start(&window->index, window->text, nrecords);
}

void
window_skip_line(Window *window, int quote, bool in_quotes)
{
	do
	{
		while (window->start < window->limit)
		{
			unsigned char byte = window->buffer[window->start++];

			if (byte == quote)
				in_quotes = !in_quotes;
			else if (!in_quotes && is_line_end((char) byte))
			{
				window->start += byte == '\r' && window->start < window->end &&
								 window->buffer[window->start] == '\n';
				return;
			}
		}
	} while (window_position(window) < window->stop && window_fill(window));
}

void
window_skip_escaped_line(Window *window, bool escaped)
{
	do
	{
		while (window->start < window->limit)
		{
			char byte = window->buffer[window->start++];

			if (byte == '\n' && !escaped)
				return;

			/* One escape hides both bytes of a CRLF. */
			if (byte != '\r' || window->start == window->end ||
				window->buffer[window->start] != '\n')
				escaped = !escaped && byte == '\\';
		}
	} while (window_position(window) < window->stop && window_fill(window));
}

bool
window_found_last(const Window *window)
{
	return window->at_end &&
		   index_record_start(&window->index, window->text,
							  window->index.nrecords) == window->text.len;
}
