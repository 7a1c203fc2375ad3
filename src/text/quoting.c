/*
 * quoting.c
 *		Takes the quotes off the fields of CSV and OpenCSV.
 *
 * The two agree on a field that is simply wrapped in quotes.  They differ over
 * escapes, and over quotes that stand anywhere else.
 */
#include "text/quoting.h"

static Span
span_from(Span text, int at)
{
	return span_make(text.data + at, text.len - at);
}

/* Does the byte at "at" make the next one literal? */
static bool
is_escape_at(const Dialect *dialect, Span field, int at, bool in_quotes)
{
	char next;

	if (!dialect->has_escape || field.data[at] != dialect->escape ||
		at + 1 == field.len)
		return false;
	next = field.data[at + 1];
	if (dialect->quoting == QUOTING_CSV)
		return in_quotes &&
			   (next == dialect->quote || next == dialect->escape);
	return next == dialect->quote || next == dialect->escape ||
		   span_starts_with(span_from(field, at + 1), dialect->delimiter);
}

/* Returns the number of bytes before the first quote or escape. */
static int
plain_length(const Dialect *dialect, Span text)
{
	const char *quote;
	int len = 0;

	if (dialect->has_escape)
	{
		while (len < text.len && text.data[len] != dialect->quote &&
			   text.data[len] != dialect->escape)
			len++;
		return len;
	}
	quote = memchr(text.data, dialect->quote, text.len);
	return quote != NULL ? (int) (quote - text.data) : text.len;
}

/*
 * As in COPY, quotes may open and close anywhere in a field, and are dropped.
 */
static int
unquote_csv(const Dialect *dialect, Span field, char *out, bool *quoted)
{
	bool in_quotes = false;
	int len = 0;

	for (int at = 0; at < field.len; at++)
	{
		Span rest = span_from(field, at);
		int plain = plain_length(dialect, rest);

		memcpy(out + len, rest.data, plain);
		len += plain;
		at += plain;
		if (at == field.len)
			break;

		if (field.data[at] != dialect->quote)
			at += is_escape_at(dialect, field, at, in_quotes);
		else if (in_quotes && !dialect->has_escape && at + 1 < field.len &&
				 field.data[at + 1] == dialect->quote)
			at++;
		else
		{
			in_quotes = !in_quotes;
			*quoted = true;
			continue;
		}
		out[len++] = field.data[at];
	}
	return len;
}

/*
 * OpenCSV keeps a quote that has no delimiter or line end beside it, unless it
 * is among the first three characters of the line.
 */
static bool
is_embedded_quote(const Dialect *dialect, Span record, int at)
{
	Span delimiter = dialect->delimiter;
	int characters = 0;

	if (at + 1 == record.len ||
		span_starts_with(span_from(record, at + 1), delimiter))
		return false;
	if (at >= delimiter.len &&
		span_starts_with(span_from(record, at - delimiter.len), delimiter))
		return false;
	for (int i = 0; i < at && characters < 3; i++)
		characters += (record.data[i] & 0xC0) != 0x80;
	return characters == 3;
}

static int
unquote_opencsv(const Dialect *dialect, Span record, Span field, char *out,
				bool *quoted)
{
	int field_start = (int) (field.data - record.data);
	bool in_quotes = false;
	bool in_field = false;
	int len = 0;

	for (int at = 0; at < field.len; at++)
	{
		char byte = field.data[at];

		if (dialect->has_escape && byte == dialect->escape)
		{
			if (is_escape_at(dialect, field, at, in_quotes))
				out[len++] = field.data[++at];
			in_field = true;
		}
		else if (byte != dialect->quote)
		{
			out[len++] = byte;
			in_field = true;
		}
		else if ((in_quotes || in_field) && at + 1 < field.len &&
				 field.data[at + 1] == dialect->quote)
		{
			out[len++] = field.data[++at];
			in_field = !in_field;
		}
		else
		{
			if (is_embedded_quote(dialect, record, field_start + at))
			{
				if (len > 0 && span_trim(span_make(out, len)).len == 0)
					len = 0;
				else
					out[len++] = byte;
			}
			in_quotes = !in_quotes;
			in_field = !in_field;
			*quoted = true;
		}
	}
	return len;
}

int
unquote_field(const Dialect *dialect, Span record, Span field, char *out,
			  bool *quoted)
{
	*quoted = false;
	if (dialect->quoting == QUOTING_OPENCSV)
		return unquote_opencsv(dialect, record, field, out, quoted);
	return unquote_csv(dialect, field, out, quoted);
}

/*
 * COPY lets an inch mark, or a quote that was never closed, swallow all lines
 * up to the next quote.  Such a field gives itself away by having text outside
 * its quotes.
 */
QuoteFault
find_quote_fault(const Dialect *dialect, Span field)
{
	bool in_quotes = false;
	bool spans_lines = false;
	bool text_outside = false;

	field = span_trim(field);
	for (int at = 0; at < field.len; at++)
	{
		if (is_escape_at(dialect, field, at, in_quotes))
			at++;
		else if (field.data[at] == dialect->quote)
			in_quotes = !in_quotes;
		else if (!in_quotes)
			text_outside = true;
		else if (is_line_end(field.data[at]))
			spans_lines = true;
	}

	if (spans_lines && (in_quotes || text_outside))
		return QUOTE_JOINS_LINES;
	return in_quotes ? QUOTE_UNCLOSED : QUOTES_SOUND;
}
