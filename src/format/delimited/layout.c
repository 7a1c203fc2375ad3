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
is_comment(const DelimitedOptions *options, Span record)
{
	return options->comment.len > 0 &&
		   span_starts_with(record, options->comment);
}

bool
is_skipped_line(const FileLayout *layout, const Window *window, Span record)
{
	return is_comment(window->options, record) ||
		   (!layout->blank_lines_are_rows && is_blank_line(window, record));
}
