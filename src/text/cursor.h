/*
 * cursor.h
 *		Helpers for parsers that step through a span and need no padding.
 *
 * A function that takes something advances the start of the span past it.  If
 * the thing is not there, the span is left unchanged.
 */
#ifndef HIVEFDW_CURSOR_H
#define HIVEFDW_CURSOR_H

#include "text/span.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

static inline bool
char_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool
char_is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline char
char_to_lower(char c)
{
	return (char) (char_is_letter(c) ? c | 0x20 : c);
}

/* Returns the next character, or NUL at the end of the text. */
static inline char
cursor_peek(Span text)
{
	return (char) (text.len > 0 ? text.data[0] : '\0');
}

static inline Span
cursor_take(Span *text, int len)
{
	Span taken = span_make(text->data, len);

	text->data += len;
	text->len -= len;
	return taken;
}

/* Take one character that is in "set" and return it, or return NUL. */
static inline char
cursor_take_any(Span *text, const char *set)
{
	for (; text->len > 0 && *set != '\0'; set++)
		if (*set == text->data[0])
			return cursor_take(text, 1).data[0];
	return '\0';
}

/* Skip characters that are in "set", and return whether there were any. */
static inline bool
cursor_skip(Span *text, const char *set)
{
	int before = text->len;

	while (cursor_take_any(text, set))
		;
	return text->len < before;
}

/* Take an exact prefix.  An empty prefix never matches. */
static inline bool
cursor_take_prefix(Span *text, Span prefix)
{
	if (prefix.len == 0 || !span_starts_with(*text, prefix))
		return false;
	(void) cursor_take(text, prefix.len);
	return true;
}

/* Take a word in any letter case. */
static inline bool
cursor_take_word(Span *text, const char *word)
{
	int len = 0;

	for (; word[len] != '\0'; len++)
		if (len == text->len ||
			char_to_lower(text->data[len]) != char_to_lower(word[len]))
			return false;
	(void) cursor_take(text, len);
	return true;
}

/* Is the whole text this word, in any letter case? */
static inline bool
span_is_word(Span text, const char *word)
{
	return cursor_take_word(&text, word) && text.len == 0;
}

static inline int
cursor_count_digits(Span text)
{
	int count = 0;

	while (count < text.len && char_is_digit(text.data[count]))
		count++;
	return count;
}

static inline Span
cursor_take_digits(Span *text)
{
	return cursor_take(text, cursor_count_digits(*text));
}

/*
 * Take a number of "min" to "max" digits, where "max" is at most 9.  More
 * digits may follow it.
 */
static inline bool
cursor_take_number(Span *text, int min, int max, int *number)
{
	int count = 0;
	int value = 0;

	while (count < max && count < text->len &&
		   char_is_digit(text->data[count]))
		value = value * 10 + (text->data[count++] - '0');
	if (count < min)
		return false;
	(void) cursor_take(text, count);
	*number = value;
	return true;
}

/*
 * Take two hexadecimal digits.  The test has no branches, because the digits
 * are usually random.
 */
static inline bool
cursor_take_hex_byte(Span *text, unsigned char *byte)
{
	bool valid = true;
	unsigned value = 0;

	if (text->len < 2)
		return false;
	for (int i = 0; i < 2; i++)
	{
		unsigned char c = text->data[i];

		valid &= ((unsigned char) (c - '0') < 10) |
				 ((unsigned char) ((c | 0x20) - 'a') < 6);
		value = value * 16 + (c & 15) + 9 * (c >> 6);
	}
	if (!valid)
		return false;
	*byte = (unsigned char) value;
	(void) cursor_take(text, 2);
	return true;
}

/* Trim spaces and control characters from both ends, as Java's trim() does. */
static inline Span
span_trim_as_java(Span text)
{
	while (text.len > 0 && (unsigned char) text.data[0] <= ' ')
		(void) cursor_take(&text, 1);
	while (text.len > 0 && (unsigned char) text.data[text.len - 1] <= ' ')
		text.len--;
	return text;
}

#endif /* HIVEFDW_CURSOR_H */
