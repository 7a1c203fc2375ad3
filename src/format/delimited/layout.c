/*
 * layout.c
 *		What the start of a file says about the rest of it.
 */
#include "postgres.h"

#include "format/delimited/check.h"
#include "format/delimited/header.h"
#include "text/quoting.h"

/* How many records are looked at to judge a file. */
#define FIRST_ROWS 8

static Dialect
table_dialect(const TableDesc *table)
{
	const DelimitedOptions *options = table->format_options;
	return (Dialect){
		.delimiter = options->delimiter,
		.quoting = options->kind == FORMAT_TEXT || options->quote == NO_BYTE ?
					   QUOTING_NONE :
				   options->kind == FORMAT_CSV ? QUOTING_CSV :
												 QUOTING_OPENCSV,
		.quote = (char) options->quote,
		.has_escape =
			options->escape != NO_BYTE && options->escape != options->quote,
		.escape = (char) options->escape,
		.comment = options->comment,
	};
}

void
layout_init(Layout *layout, const TableDesc *table)
{
	*layout = (Layout){.dialect = table_dialect(table)};
	layout->field_of = palloc(table->ndata * sizeof(int));
	for (int i = 0; i < table->ndata; i++)
		layout->field_of[i] = i;
}

Span
plain_field(const Window *window, const Dialect *dialect, int record,
			int field)
{
	Span text = span_trim(
		index_field(&window->index, dialect, window->text, record, field));
	char *value;
	bool quoted;

	if (dialect->quoting == QUOTING_NONE ||
		memchr(text.data, dialect->quote, text.len) == NULL)
		return text;

	value = palloc(text.len);
	text.len = unquote_field(
		dialect, index_record(&window->index, window->text, record), text,
		value, &quoted);
	return span_trim(span_make(value, text.len));
}

static bool
is_comment(const TableDesc *table, Span record)
{
	const DelimitedOptions *options = table->format_options;
	return options->comment.len > 0 &&
		   span_starts_with(record, options->comment);
}

bool
layout_skips(const Layout *layout, const Window *window, Span record)
{
	return is_comment(window->table, record) ||
		   (!layout->blank_lines_are_rows && is_blank_line(window, record));
}

/*
 * Skip a header of so many lines.  Comments do not count, unless one is the
 * header itself ("#id,name"); nor do blank lines above a header of one line.
 */
static void
skip_header(const Layout *layout, Window *window, bool check)
{
	const TableDesc *table = window->table;
	const DelimitedOptions *options = window->options;
	bool skip_blank =
		options->header_lines == 1 && table->on_error != ON_ERROR_HIVE;
	int left = options->header_lines;

	while (left > 0 && window_peek(window, &layout->dialect, 1, false) > 0)
	{
		Span line = index_record(&window->index, window->text, 0);

		if (is_comment(table, line) ?
				names_the_columns(layout, window, 0) :
				!(skip_blank && is_blank_line(window, line)))
		{
			if (check)
				check_header_order(layout, window, 0);
			left--;
		}
		window_consume(window, 1);
	}
}

/*
 * Find the first records that have something in them, and put their numbers in
 * rows[].  Lines above them that are not rows are consumed.
 */
static int
peek_first_rows(const Layout *layout, Window *window, int *rows)
{
	int nrecords;

	while ((nrecords =
				window_peek(window, &layout->dialect, FIRST_ROWS, true)) > 0)
	{
		bool all_skipped = true;
		int nrows = 0;

		for (int i = 0; i < nrecords; i++)
		{
			Span record = index_record(&window->index, window->text, i);

			if (layout_skips(layout, window, record))
				continue;
			all_skipped = false;
			if (!is_blank_line(window, record))
				rows[nrows++] = i;
		}
		if (!all_skipped)
			return nrows;
		window_consume(window, nrecords);
	}
	return 0;
}

/*
 * Some programs end the header with a delimiter and not the rows, and some the
 * reverse.  The first row shows which.
 */
static void
allow_trailing_delimiter(Layout *layout, const Window *window, int record,
						 int named_fields)
{
	int count = index_field_count(&window->index, window->text, record);

	if (count == layout->nfields + 1 &&
		plain_field(window, &layout->dialect, record, count - 1).len == 0)
		layout->trailing_delimiter = true;
	else if (count == layout->nfields - 1 && count == named_fields)
		layout->nfields = count;
}

void
read_layout(Layout *layout, Window *window, bool check)
{
	const TableDesc *table = window->table;
	const DelimitedOptions *options = window->options;
	int rows[FIRST_ROWS];
	int named_fields = 0;
	int nrows;

	check = check && !window->ours;
	layout->dialect = table_dialect(table);
	layout->header = span_make("", 0);
	layout->spaced = false;
	layout->trailing_delimiter = false;
	layout->nfields = Max(table->ndata, 1);

	if (options->header_match)
		named_fields = match_header(layout, window);
	else
		skip_header(layout, window, check);

	layout->blank_lines_are_rows = table->on_error == ON_ERROR_HIVE ||
								   (table->ndata <= 1 && named_fields <= 1);
	nrows = peek_first_rows(layout, window, rows);
	layout->data_start = window_position(window);
	if (nrows == 0)
		return;

	if (options->header_match)
		allow_trailing_delimiter(layout, window, rows[0], named_fields);
	else
		layout->nfields =
			index_field_count(&window->index, window->text, rows[0]);

	if (check)
		check_first_rows(layout, window, rows, nrows);
}
