/*
 * boundary.c
 *		Cuts delimited files into splits, and finds a split's first record.
 *
 * A split owns the records whose first byte lies in it.  So its first record
 * follows the first line end at or after the byte before the split.
 *
 * In CSV that line end must be outside quotes.  The text near it cannot tell
 * us whether it is, because quoted text may look just like rows.  What does
 * tell is whether an odd number of quotes has gone before.  So each process
 * counts the quotes of its split as soon as it has read it, and leaves the
 * result in the split's state.  If the result for the previous split is not
 * there yet, it counts that one too rather than wait.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "format/delimited/boundary.h"
#include "format/settings.h"
#include "text/quoting.h"

#define LOCAL_SPLIT_SIZE (2 * 1024 * 1024)
#define REMOTE_SPLIT_SIZE (64 * 1024 * 1024)

/* A split whose quotes are counted is read at once, and must fit the cache. */
#define QUOTED_SPLIT_SIZE (256 * 1024)

#define LOCAL_SAMPLE_SIZE (16 * 1024)
#define REMOTE_SAMPLE_SIZE (256 * 1024)

/* A sample tries this many lines in search of the start of a record. */
#define SAMPLE_ATTEMPTS 32

/* It believes that it has found one if this many records look right. */
#define SAMPLE_PROOF_RECORDS 4

/* A split's state says whether a quote is open just before its last byte. */
typedef enum QuoteState
{
	QUOTE_STATE_UNKNOWN = 0,
	QUOTE_STATE_OUTSIDE,
	QUOTE_STATE_INSIDE
} QuoteState;

/* Returns END_OF_FILE if files are not to be cut. */
static int64
split_size(const TableDesc *table, const Store *store, SplitPurpose purpose)
{
	const DelimitedOptions *options = delimited_options(table);
	bool local = store_is_local(store);
	bool quoted = options->kind == FORMAT_CSV;

	/* A sample can put up with a wrong guess at where a record starts. */
	if (purpose == SPLIT_FOR_SAMPLING)
		return local ? LOCAL_SAMPLE_SIZE : REMOTE_SAMPLE_SIZE;

	if (purpose == SPLIT_FOR_ONE_PROCESS && scan_split_size == 0)
		return END_OF_FILE;

	/* After a conversion, offsets in the text are not offsets in the file. */
	if (table->encoding != NULL)
		return END_OF_FILE;

	/* The footer may begin in any split. */
	if (options->footer_lines > 0)
		return END_OF_FILE;

	/* A quote in a comment or after an escape would spoil the count. */
	if (quoted &&
		(options->comment.len > 0 || options->escape != options->quote))
		return END_OF_FILE;

	if (scan_split_size > 0)
		return scan_split_size;

	/*
	 * Counting quotes may fetch a split twice, and one process parses faster
	 * than a network delivers.
	 */
	if (!local)
		return quoted ? END_OF_FILE : REMOTE_SPLIT_SIZE;

	return quoted ? QUOTED_SPLIT_SIZE : LOCAL_SPLIT_SIZE;
}

bool
delimited_is_splittable(const TableDesc *table, const Store *store)
{
	return split_size(table, store, SPLIT_FOR_WORKERS) != END_OF_FILE;
}

/*
 * Reading begins one byte before a split.  A sample cannot do that, because
 * its text may be in an encoding whose code units we must not cut.
 */
static int
lookbehind(const ReadRequest *request)
{
	return request->purpose == SPLIT_FOR_SAMPLING ? 0 : 1;
}

void
delimited_split_file(const ReadRequest *request, const TableFile *file,
					 SplitList *splits)
{
	int64 size = split_size(request->table, request->store, request->purpose);
	int64 nsplits =
		file->codec == CODEC_NONE ? (file->entry.size - 1) / size + 1 : 1;
	int64 start = 0;

	/* Reads begin at round offsets, as servers fetch and verify by block. */
	for (int64 i = 1; i < nsplits; i++)
	{
		int64 stop = i * size + lookbehind(request);

		split_list_add(splits, start, stop);
		start = stop;
	}
	split_list_add(splits, start, END_OF_FILE);
}

int64
split_read_offset(const ReadRequest *request, const Split *split)
{
	return Max(split->start - lookbehind(request), 0);
}

bool
must_count_quotes(const ReadRequest *request)
{
	return delimited_options(request->table)->kind == FORMAT_CSV &&
		   request->purpose != SPLIT_FOR_SAMPLING;
}

/*
 * Is there an odd number of quotes from the byte before a split up to, but not
 * including, its last byte?  "text" starts at "offset".  Quotes in the header
 * do not count.
 */
static bool
has_odd_quotes(const Window *window, const FileLayout *layout,
			   const Split *split, Span text, int64 offset)
{
	int64 from = Max(Max(split->start - 1, offset), layout->data_start);
	int64 to = Min(split->stop - 1, offset + text.len);

	if (from >= to)
		return false;
	text = span_make(text.data + (from - offset), (int) (to - from));
	return count_byte(window->simd, text, layout->dialect.quote) % 2 == 1;
}

/* This does the same for a split that is not in the window. */
static bool
read_odd_quotes(const ReadRequest *request, const Window *window,
				const FileLayout *layout, const Split *split)
{
	int64 offset = split_read_offset(request, split);
	int64 size = Min(split->stop, window->file->entry.size) - offset;
	TextStream *stream = text_stream_open(request->table, request->store,
										  window->file, offset, size);
	char *buffer = palloc(size);
	Span text =
		span_make(buffer, (int) text_stream_read(stream, buffer, size));
	bool odd = has_odd_quotes(window, layout, split, text, offset);

	text_stream_close(stream);
	pfree(buffer);
	return odd;
}

/* Is a quote open at the byte before the split? */
static bool
starts_in_quotes(const ReadRequest *request, const Window *window,
				 const FileLayout *layout, Split *split)
{
	bool odd = false;

	while (split->start > 0)
	{
		QuoteState state;

		CHECK_FOR_INTERRUPTS();
		Assert(split[-1].file_number == split->file_number &&
			   split[-1].stop == split->start);
		split--;
		state = (QuoteState) pg_atomic_read_u32(&split->state);
		if (state != QUOTE_STATE_UNKNOWN)
			return odd != (state == QUOTE_STATE_INSIDE);
		odd ^= read_odd_quotes(request, window, layout, split);
	}
	return odd;
}

/*
 * This does the same, and leaves the answer for the next split in this one's
 * state.  The window holds the whole split, except for any header.
 */
static bool
relay_quotes(const ReadRequest *request, const Window *window,
			 const FileLayout *layout, Split *split)
{
	Span text =
		span_make(window->buffer + window->start, window->end - window->start);
	bool odd =
		split->stop != END_OF_FILE &&
		has_odd_quotes(window, layout, split, text, window_position(window));
	bool inside = starts_in_quotes(request, window, layout, split);

	pg_atomic_write_u32(&split->state, inside != odd ? QUOTE_STATE_INSIDE :
													   QUOTE_STATE_OUTSIDE);
	return inside;
}

static bool
looks_like_records(Window *window, const FileLayout *layout)
{
	const Dialect *dialect = &layout->dialect;
	int nrecords = window_peek_buffered(window, dialect, SAMPLE_PROOF_RECORDS);

	for (int i = 0; i < nrecords; i++)
	{
		if (window_field_count(window, i) != layout->nfields)
			return false;
		for (int field = 0; field < layout->nfields; field++)
		{
			Span text =
				index_field(&window->index, dialect, window->text, i, field);

			if (find_quote_fault(dialect, text) != QUOTES_SOUND)
				return false;
		}
	}
	return nrecords > 0;
}

/*
 * A sample cannot count all the quotes before it.  So it skips lines until
 * those that follow look like records.
 */
static void
guess_first_record(Window *window, const FileLayout *layout)
{
	for (int i = 0; i < SAMPLE_ATTEMPTS; i++)
	{
		if (window_position(window) >= window->stop ||
			looks_like_records(window, layout))
			return;
		window_skip_line(window, NO_BYTE, false);
	}
}

void
seek_first_record(const ReadRequest *request, Window *window,
				  const FileLayout *layout, Split *split)
{
	bool counts_quotes = must_count_quotes(request);
	bool inside =
		counts_quotes && relay_quotes(request, window, layout, split);

	if (split->start <= layout->data_start)
	{
		window_skip_to(window, layout->data_start);
		return;
	}

	window_skip_line(window, counts_quotes ? window->options->quote : NO_BYTE,
					 inside);
	if (!counts_quotes && layout->dialect.quoting == QUOTING_CSV)
		guess_first_record(window, layout);
}
