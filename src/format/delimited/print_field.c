/*
 * print_field.c
 *		The slow path: any value, or NULL, as a field of a record.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "value/buffer.h"
#include "format/delimited/print_field.h"

void
field_printer_init(FieldPrinter *field, const TableDesc *table,
				   const ColumnDesc *column, EncodingCheck *encoding,
				   const SpecialBytes *special)
{
	field->speller = speller_create(table, column);
	field->reader = value_reader_create(table, column);
	field->encoding = encoding;
	field->special = special;
	field->takes_rest =
		table->last_column_takes_rest && column->position == table->ndata - 1;
}

static bool
has_byte(Span text, int byte)
{
	return byte != NO_BYTE && memchr(text.data, byte, text.len) != NULL;
}

static bool
has_line_break(Span text)
{
	return has_byte(text, '\n') || has_byte(text, '\r');
}

/*
 * Would a delimiter be found at "at"?  It may run on into the real one, as
 * "||" does after "a|".
 */
static bool
delimiter_at(Span delimiter, Span text, int at, bool is_last)
{
	for (int i = 0; i < delimiter.len; i++, at++)
	{
		if (at >= text.len && is_last)
			return false;
		if (delimiter.data[i] !=
			(at < text.len ? text.data[at] : delimiter.data[at - text.len]))
			return false;
	}
	return true;
}

/* Would the text, with no quotes round it, not be found as one field? */
static bool
would_split(const FieldPrinter *field, Span text)
{
	const Speller *speller = field->speller;
	const TableDesc *table = speller->table;
	bool is_last = speller->column->position == table->ndata - 1;

	if (field->takes_rest)
		return false;
	for (int at = 0; at < text.len; at++)
	{
		if (speller->escapes && text.data[at] == (char) table->escape)
		{
			if (++at == text.len)
				return !is_last;
		}
		else if (delimiter_at(table->delimiter, text, at, is_last))
			return true;
	}
	return false;
}

static bool
needs_quotes(const TableDesc *table, Span text)
{
	return text.len == 0 ||
		   has_byte(text, (unsigned char) table->delimiter.data[0]) ||
		   has_byte(text, table->quote) || has_byte(text, table->escape) ||
		   has_line_break(text) ||
		   (table->trim && span_trim(text).len < text.len);
}

/* Quote the text from "start" on, in place. */
static void
add_quotes(const TableDesc *table, StringInfo out, int start)
{
	char quote = (char) table->quote;
	char escape = (char) table->escape;
	int from = out->len;
	int added = 2;
	char *data;
	char *to;

	for (int i = start; i < from; i++)
		added += out->data[i] == quote || out->data[i] == escape;
	to = buffer_room(out, added) + added;
	out->len += added;
	data = out->data;

	*--to = quote;
	while (from > start)
	{
		char byte = *--to = data[--from];

		/* OpenCSV's own writer doubles a quote whatever the escape is. */
		if (byte == quote || byte == escape)
			*--to = (char) (table->format == FORMAT_CSV ? escape : byte);
	}
	*--to = quote;
}

/* Refuse text that the tokenizer or the encoding would not leave whole. */
static void
check_framing(FieldPrinter *field, Span text, bool quoted, Datum value,
			  bool isnull)
{
	const TableDesc *table = field->speller->table;

	if (table->format != FORMAT_CSV && has_line_break(text))
		refuse_value(
			field->speller, value, isnull, "contains a line break",
			table->format == FORMAT_TEXT ?
				"Set option \"escape\", or use format 'csv'." :
				"A record of format 'opencsv' is one line. Use format 'csv'.");
	if (!quoted && would_split(field, text))
		refuse_value(
			field->speller, value, isnull, "would be split at the delimiter",
			"Set option \"escape\", choose another delimiter, or use format 'csv'.");
	if (field->encoding != NULL && !encoding_can_hold(field->encoding, text))
		refuse_value(
			field->speller, value, isnull,
			psprintf("has a character that encoding %s lacks",
					 table->encoding),
			"Set option \"encoding\" to one that has it, such as UTF8.");
}

/* Is the text of a value that is spelled surely a field as it stands? */
static inline bool
is_plain_field(const FieldPrinter *field, Span text)
{
	const Speller *speller = field->speller;

	if (field->special == NULL || may_be_misread(speller, text, false))
		return false;

	/* What is special in a single value has been given an escape. */
	if (speller->escapes && field->encoding == NULL &&
		!type_is_nested(speller->type))
		return true;

	/* Copying it onto itself does no harm. */
	return !copy_finding_special(unconstify(char *, text.data), text,
								 field->special);
}

void
print_field(FieldPrinter *field, Datum value, bool isnull, bool disguise,
			StringInfo out)
{
	Speller *speller = field->speller;
	const TableDesc *table = speller->table;
	int start = out->len;
	bool quoted = false;
	bool sure = false;
	Span text;

	if (isnull)
		append_span(out, table->null_marker);
	else
		sure = spell_value(speller, value, out);
	if (disguise && !isnull && spell_differently(speller, out, start))
		sure = false;
	text = text_since(out, start);
	if (sure && !disguise && is_plain_field(field, text))
		return;

	if (table->format != FORMAT_TEXT && !isnull)
		quoted = disguise || needs_quotes(table, text) ||
				 is_null_marker(speller, text);
	check_framing(field, text, quoted, value, isnull);

	if (!sure || may_be_misread(speller, text, quoted))
		check_read_back(speller, field->reader, text, quoted, value, isnull);
	if (quoted)
		add_quotes(table, out, start);
}

/*
 * A header is one line and knows no escapes, but it is matched by letters and
 * digits alone, so other bytes that are in the way can be replaced.
 */
static void
append_name(const TableDesc *table, const char *name, StringInfo out)
{
	char *text = pstrdup(pg_server_to_any(name, (int) strlen(name), PG_UTF8));
	Span span = span_from_string(text);
	bool can_quote = table->format != FORMAT_TEXT;

	for (int at = 0; at < span.len; at++)
	{
		bool in_the_way = delimiter_at(table->delimiter, span, at, false) ||
						  text[at] == (char) table->escape ||
						  (at == 0 && text[at] == ' ');

		if (has_line_break(span_make(text + at, 1)) ||
			(in_the_way && !can_quote))
			text[at] = table->delimiter.data[0] == '_' ? '-' : '_';
	}

	append_span(out, span);
	if (can_quote && (needs_quotes(table, span) || text[0] == ' '))
		add_quotes(table, out, out->len - span.len);
}

Span
header_record(const TableDesc *table)
{
	StringInfoData out;

	initStringInfo(&out);
	for (int i = 0; i < table->ndata; i++)
	{
		const ColumnDesc *column = table->data[i];

		if (i > 0)
			append_span(&out, table->delimiter);
		append_name(table,
					column->header_name ? column->header_name : column->name,
					&out);
	}
	return text_since(&out, 0);
}
