/*
 * read_string.c
 *		Reads the text types and bytea.
 */
#include "postgres.h"

#include "common/base64.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "compat.h"
#include "value/read_internal.h"
#include "text/cursor.h"
#include "text/field_text.h"

/* Allocate room for text that may grow "factor" times. */
static char *
allocate_grown(Span text, int factor)
{
	return palloc((Size) text.len * factor + 1);
}

static bool
check_utf8(ValueReader *reader, Span *text)
{
	int valid = pg_encoding_verifymbstr(PG_UTF8, text->data, text->len);

	if (valid == text->len)
		return true;

	if (text->data[valid] == '\0')
		(void) value_fail(
			reader, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
			"text cannot hold a zero byte",
			"If the file is in UTF-16, set option \"encoding\".");
	else if (reader->table->encoding != NULL)
		(void) value_fail(
			reader, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
			psprintf("not valid in encoding %s", reader->table->encoding),
			"Set option \"encoding\" to the encoding of the file.");
	else
		(void) value_fail(
			reader, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE, "not valid UTF-8",
			"Set option \"encoding\" to the encoding of the file, such as 'WIN1252'.");

	if (reader->hive)
		*text = field_repair_utf8(*text, allocate_grown(*text, 3));
	return reader->hive;
}

/* Check the text, and convert it to the database's encoding. */
bool
value_to_server(ValueReader *reader, Span *text)
{
	char *converted;
	Datum consumed;

	if (!check_utf8(reader, text))
		return false;
	if (reader->to_server == NULL)
		return true;

	converted = allocate_grown(*text, MAX_CONVERSION_GROWTH);
	consumed =
		FunctionCall6(reader->to_server, Int32GetDatum(PG_UTF8),
					  Int32GetDatum(GetDatabaseEncoding()),
					  CStringGetDatum(text->data), CStringGetDatum(converted),
					  Int32GetDatum(text->len), BoolGetDatum(true));
	if (DatumGetInt32(consumed) != text->len)
		return value_fail(
			reader, ERRCODE_UNTRANSLATABLE_CHARACTER,
			psprintf("has a character that the database's encoding %s lacks",
					 GetDatabaseEncodingName()),
			NULL);
	*text = span_from_string(converted);
	return true;
}

bool
value_read_string(ValueReader *reader, const TypeReader *node, Span text,
				  Datum *value)
{
	int max_chars = node->type->max_chars;
	int padding = 0;
	struct varlena *result;

	if (!value_to_server(reader, &text))
		return false;

	/* As in SQL, it is no error if only spaces are cut off. */
	if (max_chars >= 0 && text.len > max_chars)
	{
		Span excess = text;

		text = cursor_take(&excess,
						   pg_mbcharcliplen(text.data, text.len, max_chars));
		(void) cursor_skip(&excess, " ");
		if (excess.len > 0)
			(void) value_fail(reader, ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
							  node->too_large, "Declare the column as text.");
	}
	if (max_chars >= 0 && node->type->class == TYPE_BPCHAR)
		padding = max_chars - pg_mbstrlen_with_len(text.data, text.len);

	result = palloc(VARHDRSZ + text.len + padding);
	SET_VARSIZE(result, VARHDRSZ + text.len + padding);
	memcpy(VARDATA(result), text.data, text.len);
	memset(VARDATA(result) + text.len, ' ', padding);
	*value = PointerGetDatum(result);
	return true;
}

/* The \x form in which COPY writes bytea cannot be mistaken for base64. */
static bool
decode_hex(Span text, unsigned char *bytes)
{
	if (!cursor_take_prefix(&text, span_from_string("\\x")))
		return false;
	while (cursor_take_hex_byte(&text, bytes))
		bytes++;
	return text.len == 0;
}

/*
 * This accepts what byteain() accepts, which on PostgreSQL 15 can only raise
 * an error.  Returns the number of bytes, or -1.
 */
static int
decode_as_copy(Span text, unsigned char *bytes)
{
	int len = 0;

	if (span_starts_with(text, span_from_string("\\x")))
		return decode_hex(text, bytes) ? text.len / 2 - 1 : -1;

	while (text.len > 0)
	{
		const char *at = text.data;

		if (!cursor_take_any(&text, "\\"))
			bytes[len++] = cursor_take(&text, 1).data[0];
		else if (cursor_take_any(&text, "\\"))
			bytes[len++] = '\\';
		else if (cursor_take_any(&text, "0123") &&
				 cursor_take_any(&text, "01234567") &&
				 cursor_take_any(&text, "01234567"))
			bytes[len++] = (at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7);
		else
			return -1;
	}
	return len;
}

bool
value_read_binary(ValueReader *reader, Span text, Datum *value)
{
	bytea *result = palloc(VARHDRSZ + text.len + 2);
	void *bytes = VARDATA(result);
	int padding = field_base64_padding(text);
	int len = text.len;

	if (reader->as_copy)
	{
		len = decode_as_copy(text, bytes);
		if (len < 0)
			return value_fail(
				reader, ERRCODE_INVALID_TEXT_REPRESENTATION,
				"not a valid bytea",
				"Export the column in hexadecimal, with \\x before it.");
	}
	else if (padding == 0)
		len = pg_b64_decode(text.data, text.len, bytes, text.len + 2);
	else if (padding > 0)
	{
		char *padded = palloc(text.len + padding);

		memcpy(padded, text.data, text.len);
		memset(padded + text.len, '=', padding);
		len = pg_b64_decode(padded, text.len + padding, bytes, text.len + 2);
	}
	else if (reader->hive)
		memcpy(bytes, text.data, text.len);
	else if (decode_hex(text, bytes))
		len = text.len / 2 - 1;
	else
		return value_fail(
			reader, ERRCODE_INVALID_TEXT_REPRESENTATION, "not valid base64",
			"To keep such a value as bytes, as Hive does, set option \"on_error\" to 'hive'.");

	SET_VARSIZE(result, VARHDRSZ + len);
	*value = PointerGetDatum(result);
	return true;
}
