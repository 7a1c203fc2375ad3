/*
 * preamble.c
 *		Reads the start of a file: its titles, its header and its first rows.
 */
#include "postgres.h"

#include "format/delimited/check.h"
#include "format/delimited/header.h"
#include "format/delimited/preamble.h"

/* We judge a file by this many of its first records. */
#define FIRST_ROWS 8

/* Skip a header that is given as a number of lines.  Comments do not count. */
static void
skip_header_lines(const FileLayout *layout, Window *window)
{
	int left = window->lines->header_lines;

	while (left > 0 && window_peek(window, &layout->dialect, 1, false) > 0)
	{
		/* A comment may be the header itself, as in "#id,name". */
		if (!is_comment(window->lines, window_record(window, 0)) ||
			names_the_columns(layout, window, 0))
			left--;
		window_consume(window, 1);
	}
}

/*
 * Skip the header under header 'true', and any lines above it that cannot be
 * one.  Returns what the checks of the first rows need to know of it.
 */
static HeaderShape
skip_header(FileLayout *layout, Window *window, bool check)
{
	bool skips_blanks = window->table->on_error != ON_ERROR_HIVE;

	for (; window_peek(window, &layout->dialect, 1, false) > 0;
		 window_consume(window, 1))
	{
		Span line = window_record(window, 0);
		HeaderShape shape = {0};

		if (is_comment(window->lines, line) ?
				!names_the_columns(layout, window, 0) :
				is_separator_hint(line) ||
					(skips_blanks && is_blank_line(window, line)))
			continue;

		if (check)
			shape = check_header(layout, window, 0);
		layout->repeated_header =
			span_make(memcpy(palloc(line.len), line.data, line.len), line.len);
		window_consume(window, 1);
		return shape;
	}
	return (HeaderShape){0};
}

/*
 * Could COPY have written the file?  It starts right at the header, and ends
 * lines with LF alone.  The window is just past the header.
 */
static bool
may_be_from_copy(const FileLayout *layout, const Window *window)
{
	const DelimitedOptions *options = delimited_options(window->table);

	return options->kind == FORMAT_CSV && options->lines.footer_lines == 0 &&
		   !layout->spaced &&
		   window_position(window) == layout->header.len + 1;
}

/*
 * Find the first records that have something in them, and put their numbers in
 * rows[].  Lines above them that are not rows are consumed.
 */
static int
peek_first_rows(const FileLayout *layout, Window *window, int *rows)
{
	int nrecords;

	while ((nrecords =
				window_peek(window, &layout->dialect, FIRST_ROWS, true)) > 0)
	{
		bool all_skipped = true;
		int nrows = 0;

		for (int i = 0; i < nrecords; i++)
		{
			Span record = window_record(window, i);

			/* The empty lines after the marker are known by following it. */
			if (span_equal(record, span_from_string(END_MARKER)))
				all_skipped = false;
			if (is_skipped_line(layout, window, record))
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
allow_trailing_delimiter(FileLayout *layout, const Window *window, int record,
						 int named_fields)
{
	int count = window_field_count(window, record);

	if (count == layout->nfields + 1 &&
		plain_field(window, &layout->dialect, record, count - 1).len == 0)
		layout->trailing_delimiter = true;
	else if (count == layout->nfields - 1 && count == named_fields)
		layout->nfields = count;
}

void
read_preamble(FileLayout *layout, Window *window, bool check)
{
	const TableDesc *table = window->table;
	const DelimitedOptions *options = delimited_options(window->table);
	int rows[FIRST_ROWS];
	HeaderShape header = {0};
	int named_fields = 0;
	int nrows;

	check = check && !window->is_own_file;
	layout->dialect = tokenizer_dialect(options);
	layout->header = span_make("", 0);
	layout->repeated_header = layout->header;
	layout->has_directives = false;
	layout->may_have_null_rows = false;
	layout->spaced = false;
	layout->trailing_delimiter = false;
	layout->nfields = Max(table->nfields, 1);

	if (options->lines.header_match)
	{
		named_fields = match_header(layout, window);
		layout->repeated_header = layout->header;
		layout->may_have_null_rows = options->empty_rows == EMPTY_ROWS_KEEP ||
									 (options->empty_rows == EMPTY_ROWS_AUTO &&
									  may_be_from_copy(layout, window));
	}
	else if (options->lines.header_is_unchecked)
		skip_header_lines(layout, window);
	else if (options->lines.header_lines > 0)
		header = skip_header(layout, window, check);

	/* In our own files, a row that looks like the header is a row. */
	if (window->is_own_file || table->on_error == ON_ERROR_HIVE)
		layout->repeated_header.len = 0;

	layout->blank_lines_are_rows = table->on_error == ON_ERROR_HIVE ||
								   (table->nfields <= 1 && named_fields <= 1);
	nrows = peek_first_rows(layout, window, rows);
	layout->data_start = window_position(window);
	if (nrows == 0)
		return;

	if (options->lines.header_match)
		allow_trailing_delimiter(layout, window, rows[0], named_fields);
	else
		layout->nfields = window_field_count(window, rows[0]);

	if (check)
		check_first_rows(layout, window, header, rows, nrows);
}
