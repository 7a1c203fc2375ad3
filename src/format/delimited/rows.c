/*
 * rows.c
 *		Decides which of the window's records are rows of the table.
 *
 * Nearly every record has the expected number of fields and starts with an
 * ordinary byte, and one tight loop accepts those.  Any other record is
 * classified on its own, as a row, a line to skip or a bad row.
 */
#include "postgres.h"

#include "format/delimited/check.h"
#include "format/delimited/rows.h"
#include "format/delimited/total.h"
#include "text/cursor.h"
#include "text/fast_number.h"
#include "text/quoting.h"

typedef enum RecordClass
{
	RECORD_IS_ROW,
	RECORD_IS_SKIPPED, /* a comment or a blank line */
	RECORD_IS_BAD,
	RECORD_IS_FATAL /* bad, and on_error cannot let it through */
} RecordClass;

void
row_index_init(RowIndex *index, const ReadRequest *request, Window *window,
			   const FileLayout *layout)
{
	const DelimitedOptions *options = delimited_options(window->table);
	bool *is_suspect = index->is_suspect_start;

	index->request = request;
	index->window = window;
	index->layout = layout;
	index->nrows = 0;
	index->padding.file = NULL;

	memset(is_suspect, false, sizeof(index->is_suspect_start));
	for (const char *byte = BLANK_BYTES "\r\n"; *byte; byte++)
		is_suspect[(uint8) *byte] = true;
	if (options->lines.comment.len > 0)
		is_suspect[(uint8) options->lines.comment.data[0]] = true;
	if (options->kind == FORMAT_COPY)
		is_suspect[(uint8) END_MARKER[0]] = true;

	/* A repeated header may follow a byte order mark. */
	if (options->lines.header_match || options->lines.header_lines > 0)
		is_suspect[(uint8) UTF8_BOM[0]] = true;
	if (!options->lines.header_match)
		return;
	is_suspect['#'] = true;

	/* A spreadsheet saves an empty row as delimiters and empty quotes. */
	for (const char *byte = USUAL_DELIMITERS; *byte; byte++)
		is_suspect[(uint8) *byte] = true;
	is_suspect[(uint8) options->delimiter.data[0]] = true;
	if (options->quote != NO_BYTE)
		is_suspect[options->quote] = true;
}

static const char *
field_count_hint(const RowIndex *index, int record, Span text, int count)
{
	const TableDesc *table = index->window->table;
	const DelimitedOptions *options = delimited_options(index->window->table);
	const Window *window = index->window;
	int expected = index->layout->nfields;

	if (options->kind == FORMAT_TEXT && options->escape == '\\' &&
		count < expected)
		return "If a backslash at the end of a line continues the value, set option \"format\" to 'copy' and drop option \"escape\".  Option \"on_error\" can let uneven rows through.";
	if (has_run_of_spaces(index->layout, window, record))
		return "If a run of spaces is one delimiter, set option \"merge_delimiters\" to 'true'.  If the last column may hold spaces, set option \"last_column_takes_rest\".";
	if (options->kind == FORMAT_TEXT && memchr(text.data, '"', text.len))
		return "If fields are quoted, set option \"format\" to 'csv'.";
	if (!options->lines.header_match && count == table->nfields &&
		expected < count)
		return "If the file starts with a title, set option \"header\" to 'match' or to the number of lines above the data.  Option \"on_error\" can let uneven rows through.";
	if (count < expected && record == window->index.nrecords - 1 &&
		window_found_last(window))
		return "If this line is a footer, set option \"footer\".  Option \"on_error\" can let uneven rows through.";
	if (count < expected)
		return "Option \"comment\" can mark lines that are not data, and option \"on_error\" can let uneven rows through.";
	if (has_quoting(options))
		return "A field that holds the delimiter, such as a number with a decimal comma, must be quoted.  Option \"on_error\" can let uneven rows through.";
	return "If the last column may hold the delimiter, set option \"last_column_takes_rest\".  Option \"on_error\" can let uneven rows through.";
}

static const char *const quote_fault_reasons[] = {
	[QUOTE_UNCLOSED] = "quote is not closed",
	[QUOTE_JOINS_LINES] = "stray quote joins this line to the next ones",
	[QUOTE_JOINS_FIELDS] = "stray quote joins two fields",
	[QUOTE_CLOSED_EARLY] = "text follows the quote that ends a field",
};

static const char *
quote_hint(const Dialect *dialect, Span record)
{
	char escaped[] = {'\\', dialect->quote};

	if (dialect->quoting == QUOTING_OPENCSV)
		return "If quoted fields hold line ends, set option \"format\" to 'csv'.";
	if (!dialect->has_escape &&
		memmem(record.data, record.len, escaped, sizeof(escaped)) != NULL)
		return "If a backslash escapes a quote, as Spark and MySQL write it, set option \"escape\" to '\\'.";
	return "A field with a quote in it must be quoted, and that quote doubled.  If quotes are data, set option \"format\" to 'text'; if they are escaped, set option \"escape\".";
}

static RecordClass
classify_quotes(const RowIndex *index, int record, int *count,
				ValueProblem *problem)
{
	const Window *window = index->window;
	const Dialect *dialect = &index->layout->dialect;

	for (int field = 0; field < *count; field++)
	{
		QuoteFault fault = find_quote_fault(
			dialect,
			index_field(&window->index, dialect, window->text, record, field));

		if (fault == QUOTES_SOUND)
			continue;
		problem->reason = quote_fault_reasons[fault];
		problem->hint = quote_hint(dialect, window_record(window, record));

		/*
		 * We cannot tell which rows the quote has swallowed, so skipping the
		 * record could lose good ones.
		 */
		if (fault == QUOTE_JOINS_LINES || window->runaway_quote)
			return RECORD_IS_FATAL;
		*count = field;
		return RECORD_IS_BAD;
	}
	return RECORD_IS_ROW;
}

/* Might one of the records found have a fault in its quotes? */
static bool
quotes_are_suspect(const RowIndex *index)
{
	unsigned flags = index->window->index.flags;

	return (flags & SAW_STRAY_QUOTE) &&
		   (index->layout->dialect.quoting == QUOTING_CSV ||
			(flags & SAW_QUOTED_LINE_END));
}

/*
 * If the last column takes the rest, a run of spaces shifts the columns
 * without making the row uneven.  So we must look at each row.
 */
static bool
spaces_are_suspect(const RowIndex *index)
{
	const DelimitedOptions *options = delimited_options(index->window->table);

	return options->last_column_takes_rest && may_have_runs_of_spaces(options);
}

/* Joined files have a header each, perhaps after a byte order mark. */
static bool
is_repeated_header(const FileLayout *layout, Span text)
{
	(void) cursor_take_prefix(&text, span_from_string(UTF8_BOM));
	return layout->repeated_header.len > 0 &&
		   span_equal(text, layout->repeated_header);
}

static RecordClass
classify_null_row(RowIndex *index, int record, ValueProblem *problem)
{
	const Window *window = index->window;
	int64 padding;

	if (window->is_own_file ||
		delimited_options(window->table)->empty_rows == EMPTY_ROWS_KEEP)
		return RECORD_IS_ROW;

	padding = count_padding(&index->padding, window, index->layout, record);
	if (padding != 1)
		return padding == 0 ? RECORD_IS_ROW : RECORD_IS_SKIPPED;
	problem->reason =
		"last line may be a row of NULLs, or a spreadsheet's padding";
	problem->hint = "Set option \"empty_rows\" to 'keep' or 'skip'.";
	return RECORD_IS_BAD;
}

/* Classify a record that did not pass the quick test in add_records(). */
static RecordClass
classify_record(RowIndex *index, int record, int *count, ValueProblem *problem)
{
	const TableDesc *table = index->window->table;
	const DelimitedOptions *options = delimited_options(index->window->table);
	const Window *window = index->window;
	const FileLayout *layout = index->layout;
	Span text = window_record(window, record);
	int expected = layout->nfields;
	RecordClass class;

	if (layout->has_directives && fields_directive_length(text) > 0 &&
		!span_equal(text, layout->header))
	{
		problem->reason = "fields change in the middle of the file";
		problem->hint = "Cut the file in two before this line.";
		return RECORD_IS_FATAL;
	}
	if (is_null_row(layout, text))
		return classify_null_row(index, record, problem);
	if (is_skipped_line(layout, window, text) ||
		is_repeated_header(layout, text))
		return RECORD_IS_SKIPPED;
	if (text.len == 0 && options->kind == FORMAT_OPENCSV &&
		!window->is_own_file)
		*count = 0;

	if (quotes_are_suspect(index) &&
		memchr(text.data, layout->dialect.quote, text.len) != NULL &&
		(class = classify_quotes(index, record, count, problem)) !=
			RECORD_IS_ROW)
		return class;

	if (spaces_are_suspect(index) && has_run_of_spaces(layout, window, record))
	{
		problem->reason = RUN_OF_SPACES_REASON;
		problem->hint = RUN_OF_SPACES_HINT;
		return RECORD_IS_BAD;
	}

	if (*count == expected ||
		(options->last_column_takes_rest &&
		 Min(*count, expected) >= table->nfields) ||
		(layout->trailing_delimiter && *count == expected + 1 &&
		 plain_field(window, &layout->dialect, record, expected).len == 0) ||
		(table->nfields <= 1 && is_blank_line(window, text)))
		return RECORD_IS_ROW;

	problem->reason = psprintf(
		ngettext("row has %d field, but the file's %s has %d",
				 "row has %d fields, but the file's %s has %d", *count),
		*count, options->lines.header_match ? "header" : "first row",
		expected);
	problem->hint = field_count_hint(index, record, text, *count);
	return RECORD_IS_BAD;
}

/* pg_dump writes empty lines after the end marker, and they are not rows. */
static bool
follows_end_marker(RowIndex *index, int record)
{
	Span text = window_record(index->window, record);
	int64 offset = window_record_offset(index->window, record);

	if (!index->layout->dialect.escaped_line_ends)
		return false;
	if (!span_equal(text, span_from_string(END_MARKER)) &&
		(text.len > 0 || offset != index->after_end_marker))
		return false;
	index->after_end_marker = window_record_offset(index->window, record + 1);
	return true;
}

/*
 * Add a record that needs a closer look, if it is a row.  Returns false to end
 * the batch before a record that would raise an error, because the rows above
 * it may be all that the query wants.
 */
static pg_noinline bool
add_suspect_record(RowIndex *index, int record, int first_mark, int count)
{
	Window *window = index->window;
	Reporter *reporter = window->reporter;
	Fault fault = {.problem.sqlstate = ERRCODE_BAD_COPY_FILE_FORMAT};
	RecordClass class = classify_record(index, record, &count, &fault.problem);
	int row = index->nrows;

	if (follows_end_marker(index, record) || class == RECORD_IS_SKIPPED)
		return true;
	if (class != RECORD_IS_ROW)
	{
		bool fatal =
			reporter_stops(reporter) ||
			(class == RECORD_IS_FATAL && !reporter_is_diverted(reporter));

		if (fatal && row > 0)
			return false;

		fault.file = window->file;
		fault.position = window_record_offset(window, record);
		fault.text = window_record(window, record);
		if (fatal)
			raise_fault(reporter, &fault);
		report_fault(reporter, &fault);

		if (index->request->keeps_bad_records)
			batch_mark_bad(index->request->batch, row);
		else if (index->window->table->on_error != ON_ERROR_SET_NULL &&
				 index->window->table->on_error != ON_ERROR_HIVE)
			return true;
	}

	index->first_mark[row] = first_mark;
	index->nfields[row] = count;
	index->least_fields = Min(index->least_fields, count);
	index->nrows++;
	return true;
}

/* Returns the number of records that it took.  "crlf" is a constant. */
static pg_attribute_always_inline int
add_records(RowIndex *index, int nrecords, bool crlf, bool has_header)
{
	const Window *window = index->window;
	const char *text = window->text.data;
	const int32 *marks = window->index.marks;
	const int32 *ends = window->index.ends;
	int expected = quotes_are_suspect(index) || spaces_are_suspect(index) ?
					   -1 :
					   index->layout->nfields;
	Span header = index->layout->repeated_header;
	uint64 header_start = 0;
	uint64 header_mask = 0;
	int first = 0;
	int nrows = 0;
	int record;

	if (has_header)
	{
		memcpy(&header_start, header.data, Min(header.len, 8));
		memset(&header_mask, 0xFF, Min(header.len, 8));
	}

	for (record = 0; record < nrecords; record++)
	{
		const char *start = text + marks[first] + 1;
		int count = ends[record] - first;

		if (likely(count == expected &&
				   !index->is_suspect_start[(uint8) *start] &&
				   (!has_header ||
					(load_word(start) & header_mask) != header_start)))
		{
			index->first_mark[nrows] = first;
			index->nfields[nrows++] = count;
		}
		else
		{
			index->nrows = nrows;
			if (!add_suspect_record(index, record, first, count))
				break;
			nrows = index->nrows;
		}
		first =
			crlf ? index_first_mark(&window->index, window->text, record + 1) :
				   ends[record];
	}
	index->nrows = nrows;
	return record;
}

bool
row_index_fill(RowIndex *index, int max_rows)
{
	Window *window = index->window;
	int nrecords = window_records(window, &index->layout->dialect, max_rows);
	bool has_header = index->layout->repeated_header.len > 0;

	if (nrecords == 0)
		return false;
	if (window_found_last(window))
		check_for_total(index->layout, window);

	index->least_fields = index->layout->nfields;
	if (window->index.flags & SAW_CR)
		nrecords = add_records(index, nrecords, true, has_header);
	else if (has_header)
		nrecords = add_records(index, nrecords, false, true);
	else
		nrecords = add_records(index, nrecords, false, false);
	window_consume(window, nrecords);
	return true;
}

Span
row_text(const RowIndex *index, int row)
{
	const Window *window = index->window;
	const char *text = window->text.data;
	const int32 *mark = &window->index.marks[index->first_mark[row]];
	int start = *mark + 1;

	/* An unclosed quote may have left the row fewer fields than its record. */
	for (mark += Max(index->nfields[row], 1); !is_line_end(text[*mark]);)
		mark++;
	return span_make(text + start, *mark - start);
}
