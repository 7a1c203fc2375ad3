/*
 * check.c
 *		Looks for signs that the table's options do not fit a file.
 *
 * A query converts only the values that it needs.  Without these checks,
 * count(*) would take a header for a row, and a file with another delimiter
 * would read as one long column and some NULLs.  The checks run for every
 * file, so each returns early when there is nothing to see.
 */
#include "postgres.h"

#include <ctype.h>

#include "format/delimited/check.h"
#include "format/delimited/header.h"
#include "text/cursor.h"

Fault
record_fault(const Window *window, int record, const char *reason,
			 const char *hint)
{
	return (Fault){window->file,
				   window_record_offset(window, record),
				   NULL,
				   window_record(window, record),
				   {ERRCODE_BAD_COPY_FILE_FORMAT, reason, hint}};
}

/*
 * Count the fields that the rows would have with this delimiter.  Returns 0 if
 * they would not all have the same number.
 */
static int
fields_with(const FileLayout *layout, const Window *window, const int *rows,
			int nrows, char delimiter)
{
	const Dialect *dialect = &layout->dialect;
	int nfields = 0;

	for (int i = 0; i < nrows; i++)
	{
		Span record = window_record(window, rows[i]);
		bool in_quotes = false;
		int count = 1;

		for (int at = 0; at < record.len; at++)
		{
			if (record.data[at] == dialect->quote &&
				dialect->quoting != QUOTING_NONE)
				in_quotes = !in_quotes;
			count += !in_quotes && record.data[at] == delimiter;
		}
		if (i > 0 && count != nfields)
			return 0;
		nfields = count;
	}
	return nfields;
}

static const char *
delimiter_hint(char delimiter)
{
	if (delimiter == '\t')
		return "Set option \"delimiter\" to '\\t'.";
	if (delimiter == '\001')
		return "Set option \"delimiter\" to '\\001'.";
	return psprintf("Set option \"delimiter\" to '%c'.", delimiter);
}

/*
 * A file may have fewer fields than the table has columns.  But we suspect the
 * delimiter if another one gives exactly the number of columns, or splits rows
 * that the table's does not.  Returns false in that case.
 */
static bool
check_delimiter(const FileLayout *layout, Window *window, const int *rows,
				int nrows)
{
	const TableDesc *table = window->table;
	const DelimitedOptions *options = delimited_options(window->table);
	bool nested = false;
	char likeliest = '\0';
	Fault fault;

	if (options->lines.header_match || layout->nfields >= table->nfields)
		return true;
	for (int i = 0; i < Min(layout->nfields, table->ndata); i++)
		nested |= type_is_nested(table->data[i]->type);

	for (const char *other = USUAL_DELIMITERS "\001"; *other; other++)
	{
		int nfields;

		if (nested &&
			memchr(table->syntax.separators, *other, MAX_NESTING) != NULL)
			continue;
		nfields = fields_with(layout, window, rows, nrows, *other);
		if (nfields == table->nfields ||
			(nfields > 1 && layout->nfields == 1 && likeliest == '\0'))
			likeliest = *other;

		/* Under format text, quoted delimiters make the counts uneven. */
		if (layout->nfields == 1 && likeliest == '\0' &&
			fields_with(layout, window, rows, 1, *other) >= table->nfields)
			likeliest = *other;
	}
	if (likeliest == '\0')
		return true;

	fault = record_fault(window, rows[0],
						 "fields seem to be separated by another delimiter",
						 delimiter_hint(likeliest));
	report_mismatch(window->reporter, MISMATCH_DELIMITER, true, &fault);
	return false;
}

/* Is it a type that we parse ourselves, and of which a word is not a value? */
static bool
is_typed_column(const ColumnDesc *column)
{
	TypeClass class = column->type->class;

	return !type_is_string(column->type) && class != TYPE_BYTEA &&
		   class != TYPE_OTHER && !type_is_nested(column->type);
}

static Span
column_text(const FileLayout *layout, const Window *window, int record,
			const ColumnDesc *column)
{
	int field = layout->field_of[column->position];

	if (field >= window_field_count(window, record))
		return span_make("", 0);
	return plain_field(window, &layout->dialect, record, field);
}

static bool
is_bad_value(const Window *window, const ColumnDesc *column, Span text)
{
	ValueProblem problem;
	Datum value;
	bool isnull;

	return text.len > 0 &&
		   !read_value(value_reader_create(window->table, column), text, false,
					   &value, &isnull, &problem);
}

bool
starts_with_digit(Span text)
{
	int at = text.len > 1 && strchr("+-.$( ", text.data[0]) != NULL;

	return at < text.len && isdigit((unsigned char) text.data[at]);
}

/*
 * If every typed column of the record holds a word or nothing, return the
 * first that holds a word.  The words that people write for a missing value
 * count as nothing.
 */
static const ColumnDesc *
find_label(const FileLayout *layout, const Window *window, int record)
{
	const TableDesc *table = window->table;
	const ColumnDesc *labelled = NULL;
	const ColumnDesc *dashed = NULL;
	bool has_text = false;

	for (int i = 0; i < table->ndata; i++)
	{
		const ColumnDesc *column = table->data[i];
		Span text = column_text(layout, window, record, column);
		bool is_dash = text.len == 1 && strchr("-?.", text.data[0]) != NULL;

		has_text |= !is_typed_column(column) && text.len > 0 && !is_dash;
		if (!is_typed_column(column))
			continue;
		if (starts_with_digit(text))
			return NULL;
		if (is_dash && is_bad_value(window, column, text))
			dashed = column;
		if (text.len == 0 || is_dash || is_missing_value_word(text) ||
			span_equal(text, table->syntax.null_marker))
			continue;
		if (!is_bad_value(window, column, text))
			return NULL;
		if (labelled == NULL)
			labelled = column;
	}

	/* A row of units has dashes for the columns that have no unit. */
	return labelled != NULL || has_text || table->nfields == 1 ? labelled :
																 dashed;
}

static bool
has_digit_start(const FileLayout *layout, const Window *window, int record)
{
	const TableDesc *table = window->table;

	for (int i = 0; i < table->ndata; i++)
	{
		if (is_typed_column(table->data[i]) &&
			starts_with_digit(
				column_text(layout, window, record, table->data[i])))
			return true;
	}
	return false;
}

/* Does the record have a value in a typed column, and no bad one in any? */
static bool
has_typed_values(const FileLayout *layout, const Window *window, int record)
{
	const TableDesc *table = window->table;
	bool seen = false;

	for (int i = 0; i < table->ndata; i++)
	{
		Span text = column_text(layout, window, record, table->data[i]);

		if (!is_typed_column(table->data[i]))
			continue;
		if (is_bad_value(window, table->data[i], text))
			return false;
		seen |= text.len > 0;
	}
	return seen;
}

HeaderShape
check_header(const FileLayout *layout, const Window *window, int record)
{
	const TableDesc *table = window->table;
	int *field_of = palloc(table->ndata * sizeof(int));
	int nfound = find_column_names(window, &layout->dialect, record, field_of);
	int nfields = window_field_count(window, record);
	int misplaced = 0;
	Fault fault;

	for (int i = 0; i < table->ndata; i++)
		misplaced +=
			field_of[i] < nfields && field_of[i] != table->data[i]->field;

	if (nfound == 0 && has_typed_values(layout, window, record))
	{
		fault = record_fault(
			window, record, "header looks like a row of data",
			"Set option \"header\" to 'false' if the files have none, or to 1 to skip each file's first line whatever it holds.");
		report_mismatch(window->reporter, MISMATCH_HEADER, true, &fault);
	}

	/*
	 * If all other names differ, one that matches may do so by chance.  If the
	 * header is short, check_header_width() has the better explanation.
	 */
	if (misplaced > 0 && (nfound > 1 || table->nfields == 1) &&
		!(misplaced == nfields && nfields + 1 == table->nfields &&
		  field_of[0] == NO_FIELD))
	{
		fault = record_fault(
			window, record, "header has the table's columns in another order",
			"Set option \"header\" to 'match' to bind columns by name.");
		report_mismatch(window->reporter, MISMATCH_HEADER_ORDER, true, &fault);
	}
	return (HeaderShape){nfields, nfound};
}

/*
 * If rows have more fields than the header has names, we cannot tell which
 * name is missing.  A title of one field says nothing about the rows.
 */
static void
check_header_width(const FileLayout *layout, Window *window,
				   HeaderShape header, int record)
{
	int nfields = Min(layout->nfields, window_field_count(window, record));
	Fault fault;

	if (nfields > 1 &&
		plain_field(window, &layout->dialect, record, nfields - 1).len == 0)
		nfields--;
	if (nfields <= header.nfields ||
		(header.nfields <= 1 && header.ncolumns_named == 0) ||
		(delimited_options(window->table)->last_column_takes_rest &&
		 header.nfields >= window->table->nfields))
		return;

	fault = record_fault(
		window, record,
		psprintf("row has %d fields, but the file's header has %d", nfields,
				 header.nfields),
		"List a column for each field, such as for the row names that R writes first, and set option \"header\" to 1.");
	report_mismatch(window->reporter, MISMATCH_HEADER_ORDER, true, &fault);
}

static bool
starts_document(Span line)
{
	line = span_trim(line);
	if (cursor_take_word(&line, "<?xml"))
		return true;
	if (cursor_take_any(&line, "[") && line.len == 0)
		return true;
	return cursor_take_any(&line, "{") &&
		   (line.len == 0 || cursor_peek(line) == '"');
}

/*
 * Exports come with manifests, checksums and notes.  Such a file is JSON or
 * XML, or has no delimiter at all, where the table has several columns.
 */
static bool
check_holds_rows(const FileLayout *layout, Window *window, HeaderShape header,
				 int record)
{
	const TableDesc *table = window->table;
	bool is_document;
	Fault fault;

	if (table->nfields <= 1 || window->lines->header_match ||
		header.ncolumns_named > 0)
		return true;

	/* Without quotes, a first field may well be a JSON document. */
	is_document = starts_document(window_record(window, record)) &&
				  (layout->dialect.quoting != QUOTING_NONE ||
				   layout->nfields != table->nfields);
	if ((layout->nfields > 1 && !is_document) ||
		has_typed_values(layout, window, record))
		return true;

	fault = record_fault(
		window, record, "file does not seem to hold the table's rows",
		"If it is a manifest or a note, start its name with _, or leave it out with a glob in option \"location\".  If it does hold rows, check option \"delimiter\"; under on_error 'set_null' they are read as they are.");
	report_mismatch(window->reporter, MISMATCH_NOT_ROWS, true, &fault);
	return false;
}

bool
has_run_of_spaces(const FileLayout *layout, const Window *window, int record)
{
	const DelimitedOptions *options = delimited_options(window->table);
	int nfields = window_field_count(window, record) - 1;

	if (window->is_own_file || !may_have_runs_of_spaces(options))
		return false;

	/* Spaces beyond the table's columns, or within the last, do no harm. */
	if (!options->lines.header_match)
		nfields = Min(nfields, window->table->nfields -
								   options->last_column_takes_rest);
	for (int field = 0; field < nfields; field++)
	{
		if (index_field(&window->index, &layout->dialect, window->text, record,
						field)
				.len == 0)
			return true;
	}
	return false;
}

/* If the rows are as wide as the table, their empty fields are just that. */
static void
check_runs_of_spaces(const FileLayout *layout, Window *window, int record)
{
	Fault fault;

	if (layout->nfields <= window->table->nfields ||
		window->lines->header_match ||
		!has_run_of_spaces(layout, window, record))
		return;
	fault =
		record_fault(window, record, RUN_OF_SPACES_REASON, RUN_OF_SPACES_HINT);
	report_mismatch(window->reporter, MISMATCH_DELIMITER, true, &fault);
}

static bool
has_any_value(const FileLayout *layout, const Window *window, int record)
{
	for (int i = 0; i < window_field_count(window, record); i++)
	{
		if (plain_field(window, &layout->dialect, record, i).len > 0)
			return true;
	}
	return false;
}

/* Is the first row a header, or a further line of one, such as units? */
static void
check_undeclared_header(const FileLayout *layout, Window *window,
						const int *rows, int nrows)
{
	const DelimitedOptions *options = delimited_options(window->table);
	bool has_header =
		options->lines.header_match || options->lines.header_lines > 0;
	const ColumnDesc *labelled;
	Fault fault;

	/* A spreadsheet may have empty rows between its title and its header. */
	while (nrows > 1 && !has_any_value(layout, window, rows[0]))
	{
		rows++;
		nrows--;
	}
	if (has_digit_start(layout, window, rows[0]))
		return;

	/* If later rows have words too, they are more likely bad values. */
	labelled = find_label(layout, window, rows[0]);
	if (labelled != NULL &&
		(nrows == 1 || find_label(layout, window, rows[nrows - 1]) != NULL))
		labelled = NULL;
	if (labelled == NULL && !names_the_columns(layout, window, rows[0]))
		return;

	if (has_header)
		fault = record_fault(
			window, rows[0], "row looks like units or a further header line",
			"Set option \"header\" to the number of lines above the data, or start such lines with the prefix of option \"comment\".");
	else
		fault = record_fault(
			window, rows[0], "row looks like a header",
			"Set option \"header\" to 'true' or 'match', or to the number of lines above the data.");
	if (labelled != NULL)
	{
		fault.column = labelled;
		fault.text = column_text(layout, window, rows[0], labelled);
		fault.problem.sqlstate = ERRCODE_INVALID_TEXT_REPRESENTATION;
		fault.problem.reason =
			psprintf("invalid value, and the %s", fault.problem.reason);
	}
	report_mismatch(window->reporter, MISMATCH_HEADER, true, &fault);
}

/* A row with an odd number of quotes shows that the file is not CSV. */
static bool
quotes_are_paired(const Window *window, const int *rows, int nrows)
{
	for (int i = 0; i < nrows; i++)
	{
		if (count_byte(window->simd, window_record(window, rows[i]), '"') % 2)
			return false;
	}
	return true;
}

static void
check_quotes(const FileLayout *layout, Window *window, const int *rows,
			 int nrows)
{
	for (int i = 0; i < nrows; i++)
	{
		Span record = window_record(window, rows[i]);
		bool opened = false;

		if (memchr(record.data, '"', record.len) == NULL)
			continue;
		for (int field = 0; field < window_field_count(window, rows[i]);
			 field++)
		{
			Span text = plain_field(window, &layout->dialect, rows[i], field);
			bool opens = text.len > 0 && text.data[0] == '"';

			opened |= opens;
			if (opened && text.len > (int) opens &&
				text.data[text.len - 1] == '"')
			{
				Fault fault = record_fault(
					window, rows[i],
					"fields look quoted, but quotes are data in format text",
					"Set option \"format\" to 'csv', or to 'text' if quotes are data.");

				report_mismatch(window->reporter, MISMATCH_QUOTES,
								quotes_are_paired(window, rows, nrows),
								&fault);
				return;
			}
		}
	}
}

static void
check_spaces(const FileLayout *layout, Window *window, const int *rows,
			 int nrows)
{
	bool seen = false;
	Fault fault;

	for (int i = 0; i < nrows; i++)
	{
		for (int field = 1; field < window_field_count(window, rows[i]);
			 field++)
		{
			Span text = index_field(&window->index, &layout->dialect,
									window->text, rows[i], field);

			if (text.len > 0 && text.data[0] == '"' &&
				layout->dialect.quoting != QUOTING_NONE)
				continue;
			if (text.len > 0 && text.data[0] != ' ')
				return;
			seen |= span_trim(text).len > 0;
		}
	}
	if (!seen)
		return;

	fault = record_fault(
		window, rows[0],
		"a space follows every delimiter, and is kept in text",
		"Set option \"trim\" to 'true', or to 'false' to silence this warning.");
	report_mismatch(window->reporter, MISMATCH_SPACES, false, &fault);
}

void
check_first_rows(const FileLayout *layout, Window *window, HeaderShape header,
				 const int *rows, int nrows)
{
	const TableDesc *table = window->table;
	const DelimitedOptions *options = delimited_options(window->table);

	if (!check_delimiter(layout, window, rows, nrows))
		return;
	if (!options->format_is_set && table->nfields > 1)
		check_quotes(layout, window, rows, nrows);
	if (!options->lines.header_is_unchecked)
		check_undeclared_header(layout, window, rows, nrows);
	if (!check_holds_rows(layout, window, header, rows[0]))
		return;
	check_runs_of_spaces(layout, window, rows[0]);
	check_header_width(layout, window, header, rows[0]);
	if (options->kind != FORMAT_COPY && !options->trim_is_set &&
		!options->merges_delimiters && !layout->spaced && table->nfields > 1)
		check_spaces(layout, window, rows, nrows);
}
