/*
 * reader.c
 *		Takes splits from a plan, and sets the window on each one's records.
 *
 * A split's first record follows the first line end at or after the byte
 * before the split.  In CSV that line end must be outside quotes, and nothing
 * near it can tell, for quoted text may look just like rows.  What does tell
 * is whether an odd number of quotes has gone before.  So each process counts
 * the quotes of its split as soon as it has read it, and passes the result on
 * through the plan.  If the result for the split before is not there yet, it
 * counts that one too rather than wait.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "format/delimited/reader.h"
#include "text/quoting.h"

/* How many lines a sample tries in search of the start of a record. */
#define SAMPLE_ATTEMPTS 32
#define SAMPLE_PROOF_RECORDS 4

typedef struct ClaimedSplit
{
	Split split;
	TableFile file;
	int64 offset; /* at which the stream stands */
	TextStream *stream;
} ClaimedSplit;

Reader *
reader_create(const TableDesc *table, Store *store, Reporter *reporter,
			  SplitPlan *plan, bool sampling)
{
	Reader *reader = palloc(sizeof(Reader));

	*reader = (Reader){
		.table = table,
		.store = store,
		.memory = CurrentMemoryContext,
		.plan = plan,
		.sampling = sampling,
		.file_number = -1,
	};
	reader->file_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw layout", ALLOCSET_DEFAULT_SIZES);
	layout_init(&reader->layout, table);
	window_init(&reader->window, table, reporter);
	return reader;
}

static TextStream *
open_range(Reader *reader, const TableFile *file, int64 start, int64 stop)
{
	MemoryContext outer = MemoryContextSwitchTo(reader->memory);
	int64 end = Min(stop, file->entry.size - WINDOW_OVERRUN) + WINDOW_OVERRUN;
	TextStream *stream = text_stream_open(reader->table, reader->store, file,
										  start, end - start);

	MemoryContextSwitchTo(outer);
	return stream;
}

/* Returns false if none is left. */
static bool
claim_split(Reader *reader)
{
	MemoryContext outer;
	ClaimedSplit *claimed;
	Split split;

	if (!split_claim(reader->plan, &split))
		return false;

	outer = MemoryContextSwitchTo(reader->memory);
	claimed = palloc(sizeof(ClaimedSplit));
	claimed->split = split;
	claimed->file = split_plan_file(reader->plan, split.file_number);

	/* Sampled text may be in an encoding whose units we must not cut. */
	claimed->offset = reader->sampling ? split.start : Max(split.start - 1, 0);
	claimed->stream =
		open_range(reader, &claimed->file, claimed->offset, split.stop);
	reader->claimed = lappend(reader->claimed, claimed);
	MemoryContextSwitchTo(outer);
	return true;
}

void
reader_claim_ahead(Reader *reader)
{
	while (store_wants_more_reads(reader->store) && claim_split(reader))
		continue;
}

/* Read the layout through a window that is open at the start of the file. */
static void
learn_layout(Reader *reader, bool check)
{
	MemoryContext outer = MemoryContextSwitchTo(reader->file_memory);

	read_layout(&reader->layout, &reader->window, check);
	MemoryContextSwitchTo(outer);
}

/*
 * Is the number of quotes odd from the byte before a split up to, but without,
 * its last byte?  "text" starts at "offset".  Those in the header do not
 * count.
 */
static bool
has_odd_quotes(const Reader *reader, Split split, Span text, int64 offset)
{
	int64 from = Max(Max(split.start - 1, offset), reader->layout.data_start);
	int64 to = Min(split.stop - 1, offset + text.len);

	return from < to && count_byte(reader->window.simd,
								   span_make(text.data + (from - offset),
											 (int) (to - from)),
								   reader->layout.dialect.quote) %
								2 ==
							1;
}

static bool
read_odd_quotes(Reader *reader, Split split)
{
	int64 offset = Max(split.start - 1, 0);
	TextStream *stream = open_range(reader, &reader->file, offset, split.stop);
	char *buffer = palloc(split.stop - offset);
	size_t len = text_stream_read(stream, buffer, split.stop - offset);
	bool odd =
		has_odd_quotes(reader, split, span_make(buffer, (int) len), offset);

	text_stream_close(stream);
	pfree(buffer);
	return odd;
}

/* Is a quote open at the byte before the split? */
static bool
starts_in_quotes(Reader *reader, Split split)
{
	bool odd = false;

	while (split.start > 0)
	{
		QuoteState state;

		CHECK_FOR_INTERRUPTS();
		split = split_previous(reader->plan, split);
		state = split_quote_state(reader->plan, split);
		if (state != QUOTE_STATE_UNKNOWN)
			return odd != (state == QUOTE_STATE_INSIDE);
		odd ^= read_odd_quotes(reader, split);
	}
	return odd;
}

/* Pass the count on.  The window holds the whole split, but for the header. */
static bool
relay_quotes(Reader *reader, Split split)
{
	Window *window = &reader->window;
	Span text =
		span_make(window->buffer + window->start, window->end - window->start);
	bool odd = has_odd_quotes(reader, split, text, window_position(window));
	bool inside = starts_in_quotes(reader, split);

	split_set_quote_state(reader->plan, split, inside != odd);
	return inside;
}

static bool
looks_like_records(Reader *reader)
{
	Window *window = &reader->window;
	const Dialect *dialect = &reader->layout.dialect;
	int nrecords = window_glance(window, dialect, SAMPLE_PROOF_RECORDS);

	for (int i = 0; i < nrecords; i++)
	{
		int nfields = index_field_count(&window->index, window->text, i);

		if (nfields != reader->layout.nfields)
			return false;
		for (int field = 0; field < nfields; field++)
		{
			if (find_quote_fault(dialect, index_field(&window->index, dialect,
													  window->text, i,
													  field)) != QUOTES_SOUND)
				return false;
		}
	}
	return nrecords > 0;
}

/* A sample cannot count all quotes before it, so it goes by appearances. */
static void
guess_first_record(Reader *reader)
{
	Window *window = &reader->window;

	for (int i = 0; i < SAMPLE_ATTEMPTS; i++)
	{
		if (window_position(window) >= window->stop ||
			looks_like_records(reader))
			return;
		window_skip_line(window, NO_BYTE, false);
	}
}

static void
seek_first_record(Reader *reader, Split split)
{
	Window *window = &reader->window;
	int64 data_start = reader->layout.data_start;
	bool counts_quotes = split_plan_counts_quotes(reader->plan);
	bool inside = counts_quotes && relay_quotes(reader, split);

	if (split.start <= data_start)
		window_skip_to(window, data_start);
	else
	{
		window_skip_line(
			window, counts_quotes ? window->options->quote : NO_BYTE, inside);
		if (reader->sampling && reader->layout.dialect.quoting == QUOTING_CSV)
			guess_first_record(reader);
	}
}

bool
reader_next_split(Reader *reader)
{
	Window *window = &reader->window;
	ClaimedSplit *claimed;
	Split split;
	bool new_file;
	int chunk = WINDOW_CHUNK;

	window_close(window);
	if (reader->claimed == NIL && !claim_split(reader))
		return false;
	reader_claim_ahead(reader);
	claimed = linitial(reader->claimed);
	split = claimed->split;

	new_file = split.file_number != reader->file_number;
	if (new_file)
	{
		MemoryContextReset(reader->file_memory);
		reader->file_number = split.file_number;
		reader->file = claimed->file;
		reporter_enter_file(window->reporter, split.file_number);
	}
	if (new_file && split.start > 0)
	{
		window_open(window, &reader->file,
					open_range(reader, &reader->file, 0, WINDOW_PEEK), 0,
					WINDOW_PEEK, WINDOW_CHUNK);
		learn_layout(reader, false);
	}

	if (split_plan_counts_quotes(reader->plan) && split.stop != WHOLE_FILE)
		chunk =
			Max(chunk, (int) (split.stop - claimed->offset) + WINDOW_OVERRUN);
	reader->claimed = list_delete_first(reader->claimed);
	window_open(window, &reader->file, claimed->stream, claimed->offset,
				split.stop, chunk);
	pfree(claimed);

	if (split.start == 0)
		learn_layout(reader, true);
	seek_first_record(reader, split);
	return true;
}
