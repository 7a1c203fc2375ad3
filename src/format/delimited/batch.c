/*
 * batch.c
 *		Some records of one file, and which of them are rows.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "format/delimited/batch.h"
#include "format/delimited/check.h"
#include "text/quoting.h"

typedef enum Verdict
{
	RECORD_IS_ROW,
	RECORD_IS_SKIPPED,
	RECORD_IS_BAD,
	RECORD_IS_BEYOND_REPAIR
} Verdict;

static void
mark_notable_starts(Batch *batch)
{
	const DelimitedOptions *options = batch->window->options;
	bool *notable = batch->notable_start;

	for (const char *byte = BLANK_BYTES "\r\n"; *byte; byte++)
		notable[(uint8) *byte] = true;
	if (options->comment.len > 0)
		notable[(uint8) options->comment.data[0]] = true;
	if (!options->header_match)
		return;

	for (const char *byte = USUAL_DELIMITERS; *byte; byte++)
		notable[(uint8) *byte] = true;
	notable[(uint8) options->delimiter.data[0]] = true;
	if (options->quote != NO_BYTE)
		notable[options->quote] = true;
}

Batch *
batch_create(Window *window, const Layout *layout)
{
	const TableDesc *table = window->table;
	Batch *batch = palloc0(sizeof(Batch));

	batch->table = table;
	batch->window = window;
	batch->layout = layout;
	batch->scan_memory = CurrentMemoryContext;
	batch->memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw batch", ALLOCSET_DEFAULT_SIZES);
	batch->arena.memory = CurrentMemoryContext;
	batch->columns = palloc0(table->ncolumns * sizeof(BatchColumn *));
	batch->file_values = palloc0(table->ncolumns * sizeof(Datum));
	batch->file_nulls = palloc0(table->ncolumns * sizeof(bool));
	mark_notable_starts(batch);
	return batch;
}

void
batch_reset(Batch *batch)
{
	MemoryContextReset(batch->memory);
	arena_reset(&batch->arena);
	if (batch->any_faulty)
		memset(batch->faulty, 0, sizeof(batch->faulty));
	batch->any_faulty = false;
	batch->nrows = 0;
	batch->serial++;
}

static const char *
field_count_hint(const Batch *batch, int record, Span text, int count)
{
	const TableDesc *table = batch->table;
	const DelimitedOptions *options = batch->window->options;
	const Window *window = batch->window;
	int expected = batch->layout->nfields;

	if (options->kind == FORMAT_TEXT && memchr(text.data, '"', text.len))
		return "If fields are quoted, set option \"format\" to 'csv'.";
	if (!options->header_match && count == table->ndata && expected < count)
		return "If the file starts with a title, set option \"header\" to 'match' or to the number of lines above the data.  Option \"on_error\" can let uneven rows through.";
	if (count < expected && record == window->index.nrecords - 1 &&
		window_found_last(window))
		return "If this line is a footer, set option \"footer\".  Option \"on_error\" can let uneven rows through.";
	if (count < expected)
		return "Option \"comment\" can mark lines that are not data, and option \"on_error\" can let uneven rows through.";
	if (options->kind != FORMAT_TEXT)
		return "A field that holds the delimiter, such as a number with a decimal comma, must be quoted.  Option \"on_error\" can let uneven rows through.";
	return "If the last column may hold the delimiter, set option \"last_column_takes_rest\".  Option \"on_error\" can let uneven rows through.";
}

static Verdict
judge_quotes(const Batch *batch, int record, int *count, ValueProblem *problem)
{
	const Window *window = batch->window;
	const Dialect *dialect = &batch->layout->dialect;

	for (int field = 0; field < *count; field++)
	{
		QuoteFault fault = find_quote_fault(
			dialect,
			index_field(&window->index, dialect, window->text, record, field));

		if (fault == QUOTES_SOUND)
			continue;
		problem->reason = fault == QUOTE_UNCLOSED ?
							  "quote is not closed" :
							  "stray quote joins this line to the next ones";
		problem->hint =
			dialect->quoting == QUOTING_OPENCSV ?
				"If quoted fields hold line ends, set option \"format\" to 'csv'." :
				"A field with a quote in it must be quoted, and that quote doubled.  If quotes are data, set option \"format\" to 'text'; if they are escaped, set option \"escape\".";

		/* There is no telling which rows it swallowed, so none may skip it. */
		if (fault == QUOTE_JOINS_LINES || window->runaway_quote)
			return RECORD_IS_BEYOND_REPAIR;
		*count = field;
		return RECORD_IS_BAD;
	}
	return RECORD_IS_ROW;
}

static bool
quotes_are_suspect(const Batch *batch)
{
	const Window *window = batch->window;
	unsigned both = SAW_STRAY_QUOTE | SAW_QUOTED_LINE_END;

	return (window->index.flags & both) == both;
}

/* For a record that the quick test in batch_fill() did not pass. */
static Verdict
judge_record(const Batch *batch, int record, int *count, ValueProblem *problem)
{
	const TableDesc *table = batch->table;
	const DelimitedOptions *options = batch->window->options;
	const Window *window = batch->window;
	const Layout *layout = batch->layout;
	Span text = index_record(&window->index, window->text, record);
	int expected = layout->nfields;
	Verdict verdict;

	if (layout_skips(layout, window, text))
		return RECORD_IS_SKIPPED;
	if (text.len == 0 && options->kind == FORMAT_OPENCSV && !window->ours)
		*count = 0;

	if (quotes_are_suspect(batch) &&
		(verdict = judge_quotes(batch, record, count, problem)) !=
			RECORD_IS_ROW)
		return verdict;

	if (*count == expected ||
		(options->last_column_takes_rest &&
		 Min(*count, expected) >= table->ndata) ||
		(layout->trailing_delimiter && *count == expected + 1 &&
		 plain_field(window, &layout->dialect, record, expected).len == 0) ||
		(table->ndata <= 1 && is_blank_line(window, text)))
		return RECORD_IS_ROW;

	problem->reason = psprintf(
		ngettext("row has %d field, but the file's %s has %d",
				 "row has %d fields, but the file's %s has %d", *count),
		*count, options->header_match ? "header" : "first row", expected);
	problem->hint = field_count_hint(batch, record, text, *count);
	return RECORD_IS_BAD;
}

/*
 * Add a record that needs a closer look, if it is a row.  Returns false to end
 * the batch before it: the rows above an error come first, and may be all that
 * the query wants.
 */
static pg_noinline bool
add_notable_record(Batch *batch, int record, int first_mark, int count)
{
	Window *window = batch->window;
	Reporter *reporter = window->reporter;
	Fault fault = {.problem.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT};
	Verdict verdict = judge_record(batch, record, &count, &fault.problem);
	int row = batch->nrows;

	if (verdict == RECORD_IS_SKIPPED)
		return true;
	if (verdict != RECORD_IS_ROW)
	{
		bool fatal =
			reporter_stops(reporter) || (verdict == RECORD_IS_BEYOND_REPAIR &&
										 !reporter_is_diverted(reporter));

		if (fatal && row > 0)
			return false;

		fault.file = window->file;
		fault.offset = window_record_offset(window, record);
		fault.text = index_record(&window->index, window->text, record);
		if (fatal)
			raise_fault(reporter, &fault);
		report_fault(reporter, &fault);

		if (batch->table->on_error != ON_ERROR_SET_NULL &&
			batch->table->on_error != ON_ERROR_HIVE)
			return true;
	}

	batch->first_mark[row] = first_mark;
	batch->nfields[row] = count;
	batch->least_fields = Min(batch->least_fields, count);
	batch->nrows++;
	return true;
}

/* Returns how many of the records it took.  "crlf" is a constant. */
static pg_attribute_always_inline int
add_records(Batch *batch, int nrecords, bool crlf)
{
	const Window *window = batch->window;
	const char *text = window->text.data;
	const int32 *marks = window->index.marks;
	const int32 *ends = window->index.ends;
	int expected = quotes_are_suspect(batch) ? -1 : batch->layout->nfields;
	int first = 0;
	int nrows = 0;
	int record;

	for (record = 0; record < nrecords; record++)
	{
		int count = ends[record] - first;

		if (likely(count == expected &&
				   !batch->notable_start[(uint8) text[marks[first] + 1]]))
		{
			batch->first_mark[nrows] = first;
			batch->nfields[nrows++] = count;
		}
		else
		{
			batch->nrows = nrows;
			if (!add_notable_record(batch, record, first, count))
				break;
			nrows = batch->nrows;
		}
		first =
			crlf ? index_first_mark(&window->index, window->text, record + 1) :
				   ends[record];
	}
	batch->nrows = nrows;
	return record;
}

bool
batch_fill(Batch *batch)
{
	Window *window = batch->window;
	int nrecords = window_records(window, &batch->layout->dialect, BATCH_ROWS);

	if (nrecords == 0)
		return false;
	if (window_found_last(window))
		check_last_row(batch->layout, window);

	batch->least_fields = batch->layout->nfields;
	window_consume(window, window->index.flags & SAW_CR ?
							   add_records(batch, nrecords, true) :
							   add_records(batch, nrecords, false));
	return true;
}

int64
batch_row_offset(const Batch *batch, int row)
{
	const Window *window = batch->window;

	return window->text_offset + window->index.marks[batch->first_mark[row]] +
		   1;
}

/* Under on_error ignore it is rows that count, not values. */
void
batch_report(Batch *batch, int row, const Fault *fault)
{
	Reporter *reporter = batch->window->reporter;

	if (!batch->faulty[row] || batch->table->on_error != ON_ERROR_IGNORE ||
		reporter_is_diverted(reporter))
		report_fault(reporter, fault);
	batch->faulty[row] = true;
	batch->any_faulty = true;
}

Span
batch_record(const Batch *batch, int row)
{
	const Window *window = batch->window;
	const char *text = window->text.data;
	const int32 *mark = &window->index.marks[batch->first_mark[row]];
	int start = *mark + 1;

	/* An unclosed quote may have left the row fewer fields than its record. */
	for (mark += Max(batch->nfields[row], 1); !is_line_end(text[*mark]);)
		mark++;
	return span_make(text + start, *mark - start);
}

MemoryContext
batch_memory(const Batch *batch)
{
	return batch->memory;
}

int
batch_field_count(const Batch *batch)
{
	return batch->layout->nfields + batch->layout->trailing_delimiter;
}

Span
batch_header(const Batch *batch)
{
	return batch->layout->header;
}
