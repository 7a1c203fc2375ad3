/*
 * printable.c
 *		Makes bytes from a file or a directory fit to send to a client.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "value/printable.h"

char *
printable_text(Span text, int limit)
{
	bool utf8 = GetDatabaseEncoding() == PG_UTF8;
	StringInfoData shown;
	int at = 0;

	initStringInfo(&shown);
	while (at < text.len && shown.len < limit)
	{
		unsigned char byte = text.data[at];
		int len = 0;

		if (IS_HIGHBIT_SET(byte) ? utf8 : byte >= ' ' || byte == '\t')
			len = pg_encoding_verifymbchar(PG_UTF8, text.data + at,
										   text.len - at);
		if (len > 0)
			appendBinaryStringInfo(&shown, text.data + at, len);
		else
			appendStringInfo(&shown, "\\x%02X", byte);
		at += Max(len, 1);
	}
	if (at < text.len)
		appendStringInfoString(&shown, "...");
	return shown.data;
}

const char *
printable_path(const char *path)
{
	Span text = span_from_string(path);

	return pg_verifymbstr(text.data, text.len, true) ?
			   path :
			   printable_text(text, PG_INT32_MAX);
}
