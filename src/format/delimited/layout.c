/*
 * layout.c
 *		Describes how one file arranges its fields.
 */
#include "postgres.h"

#include "format/delimited/layout.h"
#include "text/quoting.h"

Dialect
tokenizer_dialect(const DelimitedOptions *options)
{
	return (Dialect){
		.delimiter = options->delimiter,
		.quoting = !has_quoting(options)	   ? QUOTING_NONE :
				   options->kind == FORMAT_CSV ? QUOTING_CSV :
												 QUOTING_OPENCSV,
		.quote = (char) options->quote,
		.has_escape =
			options->escape != NO_BYTE && options->escape != options->quote,
		.escape = (char) options->escape,
		.escaped_line_ends = options->lines.escaped_line_ends,
		.comment = options->lines.comment,
	};
}

void
layout_init(FileLayout *layout, const TableDesc *table)
{
	*layout =
		(FileLayout){.dialect = tokenizer_dialect(delimited_options(table))};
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
	text.len = unquote_field(dialect, window_record(window, record), text,
							 value, &quoted);
	return span_trim(span_make(value, text.len));
}

bool
is_blank_line(const Window *window, Span line)
{
	const DelimitedOptions *options = delimited_options(window->table);

	/*
	 * In a file that we wrote, a blank line is a row that has no other
	 * spelling.
	 */
	if (window->is_own_file)
		return false;

	for (int at = 0; at < line.len; at++)
	{
		char byte = line.data[at];
		Span rest = span_make(line.data + at, line.len - at);

		if (byte == ' ' ||
			(byte != '\0' && byte != options->delimiter.data[0] &&
			 strchr(BLANK_BYTES, byte) != NULL))
			continue;

		/* Spreadsheets save an empty row as its delimiters. */
		if (!options->lines.header_match || options->kind == FORMAT_COPY)
			return false;
		if (span_starts_with(rest, options->delimiter))
			at += options->delimiter.len - 1;
		else if (byte == options->quote && rest.len > 1 &&
				 rest.data[1] == byte &&
				 (rest.len == 2 || rest.data[2] != byte))
			at++;
		else if (options->delimiter_is_set || byte == '\0' ||
				 strchr(USUAL_DELIMITERS, byte) == NULL)
			return false;
	}
	return true;
}

void
delimited_window_init(Window *window, const TableDesc *table,
					  Reporter *reporter)
{
	window_init(window, table, reporter);
	window->quotes_hide_line_ends =
		delimited_options(table)->kind == FORMAT_CSV;
	if (table->on_error != ON_ERROR_HIVE && table->ndata != 1)
		window->is_blank = is_blank_line;
}

bool
is_skipped_line(const FileLayout *layout, const Window *window, Span record)
{
	return is_comment(window->lines, record) ||
		   (layout->dialect.escaped_line_ends &&
			span_equal(record, span_from_string(END_MARKER))) ||
		   (!layout->blank_lines_are_rows && is_blank_line(window, record));
}
