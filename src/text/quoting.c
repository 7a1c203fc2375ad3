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

	/* MySQL escapes a line end too, even in quotes. */
	if (dialect->quoting == QUOTING_CSV)
		return in_quotes &&
			   (next == dialect->quote || next == dialect->escape ||
				next == '\n' || next == '\r');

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

static bool
is_doubled_quote_at(const Dialect *dialect, Span field, int at)
{
	return field.data[at] == dialect->quote && at + 1 < field.len &&
		   field.data[at + 1] == dialect->quote;
}

/*
 * Only quotes that enclose the whole field, apart from spaces, are dropped.
 * Any other field is its own value, so that no quote is ever lost.
 */
static int
unquote_csv(const Dialect *dialect, Span field, char *out, bool *quoted)
{
	Span trimmed = span_trim(field);
	int len = (int) (trimmed.data - field.data);
	Span padding = span_from(field, len + trimmed.len);

	memcpy(out, field.data, field.len);
	if (trimmed.len == 0 || trimmed.data[0] != dialect->quote)
		return field.len;

	for (int at = 1; at < trimmed.len; at++)
	{
		int plain = plain_length(dialect, span_from(trimmed, at));

		memcpy(out + len, trimmed.data + at, plain);
		len += plain;
		at += plain;
		if (at == trimmed.len)
			break;

		if (is_escape_at(dialect, trimmed, at, true) ||
			is_doubled_quote_at(dialect, trimmed, at))
			at++;
		else if (trimmed.data[at] == dialect->quote)
		{
			if (at + 1 < trimmed.len)
				break;
			memcpy(out + len, padding.data, padding.len);
			*quoted = true;
			return len + padding.len;
		}
		out[len++] = trimmed.data[at];
	}
	memcpy(out, field.data, field.len);
	return field.len;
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
 * The tokenizer lets every quote open or close, wherever it stands.  So an
 * inch mark, or a quote that was never closed, hides all delimiters and line
 * ends up to the next quote.  Such a field gives itself away by having text
 * outside its quotes.
 */
QuoteFault
find_quote_fault(const Dialect *dialect, Span field)
{
	bool in_quotes = false;
	bool spans_lines = false;
	bool hides_delimiter = false;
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
		else if (span_starts_with(span_from(field, at), dialect->delimiter))
			hides_delimiter = true;
	}

	if (spans_lines && (in_quotes || text_outside))
		return QUOTE_JOINS_LINES;
	if (in_quotes)
		return QUOTE_UNCLOSED;
	if (!text_outside || dialect->quoting != QUOTING_CSV)
		return QUOTES_SOUND;
	if (field.data[0] == dialect->quote)
		return QUOTE_CLOSED_EARLY;
	return hides_delimiter ? QUOTE_JOINS_FIELDS : QUOTES_SOUND;
}
