/*
 * field_text.c
 *		Works inside a field, on Hive's separators, escapes and invalid UTF-8.
 */
#include "text/cursor.h"
#include "text/field_text.h"

Span
field_take_item(Span *rest, char separator, int escape)
{
	Span item = *rest;

	for (int i = 0; i < item.len; i++)
	{
		if (item.data[i] == separator)
		{
			(void) cursor_take(rest, i + 1);
			return span_make(item.data, i);
		}
		if ((unsigned char) item.data[i] == escape)
			i++;
	}
	*rest = span_make(NULL, 0);
	return item;
}

int
field_count_items(Span text, char separator, int escape)
{
	int count = 0;

	for (; text.data != NULL; count++)
		(void) field_take_item(&text, separator, escape);
	return count;
}

Span
field_unescape(Span text, int escape, char *out)
{
	int len = 0;

	for (int i = 0; i < text.len; i++)
	{
		char c = text.data[i];

		if ((unsigned char) c == escape && i + 1 < text.len)
		{
			c = text.data[++i];
			if (c == 'n')
				c = '\n';
			else if (c == 'r')
				c = '\r';
		}
		out[len++] = c;
	}
	return span_make(out, len);
}

/* Take up to "max" digits of a base that is 8 or 16. */
static bool
take_digits(Span *text, int base, int max, char *byte)
{
	static const char digits[] = "0123456789abcdefABCDEF";
	int value = 0;
	int count = 0;

	for (; count < max && count < text->len; count++)
	{
		const char *digit = memchr(digits, text->data[count],
								   base == 8 ? 8 : sizeof(digits) - 1);
		int place = digit == NULL ? -1 : (int) (digit - digits);

		if (place < 0)
			break;
		value = value * base + (place < 16 ? place : place - 6);
	}
	if (count > 0)
		*byte = (char) value;
	(void) cursor_take(text, count);
	return count > 0;
}

Span
field_unescape_copy(Span text, char *out)
{
	static const char letters[] = "bfnrtv";
	static const char controls[] = "\b\f\n\r\t\v";
	int len = 0;

	while (text.len > 0)
	{
		char byte = cursor_take(&text, 1).data[0];

		if (byte == '\\' && text.len > 0 && !take_digits(&text, 8, 3, &byte))
		{
			const char *letter;

			byte = cursor_take(&text, 1).data[0];
			letter = memchr(letters, byte, sizeof(letters) - 1);
			if (letter != NULL)
				byte = controls[letter - letters];
			else if (byte == 'x')
				(void) take_digits(&text, 16, 2, &byte);
		}
		out[len++] = byte;
	}
	return span_make(out, len);
}

/* Returns the length of the first character, or of its valid beginning. */
static int
measure_sequence(Span text, bool *valid)
{
	const unsigned char *bytes = (const unsigned char *) text.data;
	unsigned char lead = bytes[0];
	int wanted = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
	unsigned char low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
	unsigned char high = lead == 0xF4 ? 0x8F : 0xBF;
	int len = 1;

	*valid = lead > 0 && lead < 0x80;
	if (lead < 0xC2 || lead > 0xF4)
		return 1;

	for (; len < wanted && len < text.len; len++)
	{
		if (bytes[len] < low || bytes[len] > high)
			break;
		low = 0x80;
		high = 0xBF;
	}

	/* Java sees that it has a surrogate only once it has read all of it. */
	*valid = len == wanted && !(lead == 0xED && bytes[1] >= 0xA0);
	return len;
}

Span
field_repair_utf8(Span text, char *out)
{
	int len = 0;

	while (text.len > 0)
	{
		bool valid;
		Span sequence = cursor_take(&text, measure_sequence(text, &valid));

		if (!valid)
			sequence = span_from_string("\xEF\xBF\xBD");
		memcpy(out + len, sequence.data, sequence.len);
		len += sequence.len;
	}
	return span_make(out, len);
}

int
field_base64_padding(Span text)
{
	int len = text.len;
	bool valid = true;
	int wanted;

	while (len > 0 && text.data[len - 1] == '=')
		len--;

	/*
	 * The test has no branches, because random digits would mispredict them.
	 */
	for (int i = 0; i < len; i++)
	{
		unsigned char c = text.data[i];

		valid &= ((unsigned char) ((c | 0x20) - 'a') < 26) |
				 ((unsigned char) (c - '/') <= '9' - '/') | (c == '+');
	}
	(void) cursor_take(&text, len);

	wanted = (4 - len % 4) % 4;
	if (!valid || wanted == 3)
		return -1;
	if (text.len == 0)
		return wanted;
	return span_equal(text, span_make("==", wanted)) ? 0 : -1;
}
