/*
 * layout.c
 *		Describes how one file arranges its fields.
 */
#include "postgres.h"

#include "format/delimited/layout.h"
#include "text/cursor.h"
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
		.merges_delimiters = options->merges_delimiters,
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
		layout->field_of[i] = table->data[i]->field;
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

int
fields_directive_length(Span line)
{
	Span rest = line;

	if (!cursor_take_word(&rest, "#fields"))
		return 0;
	(void) cursor_take_any(&rest, ":");
	return cursor_skip(&rest, " \t") ? line.len - rest.len : 0;
}

bool
is_separator_hint(Span line)
{
	return cursor_take_word(&line, "sep=") && line.len == 1;
}

bool
is_null_row(const FileLayout *layout, Span line)
{
	Span delimiter = layout->dialect.delimiter;

	if (!layout->may_have_null_rows || line.len == 0 ||
		line.len != (layout->nfields - 1) * delimiter.len)
		return false;
	while (cursor_take_prefix(&line, delimiter))
		continue;
	return line.len == 0;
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
}

bool
is_skipped_line(const FileLayout *layout, const Window *window, Span record)
{
	if (is_null_row(layout, record))
		return false;
	return is_comment(window->lines, record) ||
		   (layout->has_directives && cursor_peek(record) == '#') ||
		   (layout->dialect.escaped_line_ends &&
			span_equal(record, span_from_string(END_MARKER))) ||
		   (!layout->blank_lines_are_rows && is_blank_line(window, record));
}
