/*
 * record.c
 *		The text form of every file that hivefdw keeps for itself.
 *
 *		hivefdw <kind> <version>
 *		<key> TAB <field> TAB <field>
 *		...
 *		end
 *
 * Tab, newline and backslash in a field are written \t, \n and \\.  The last
 * line shows that the file is whole.  A release must go on reading the
 * versions before its own, and refuses later ones.
 */
#include "postgres.h"

#include "warehouse/record.h"

#define LAST_LINE "end\n"

#define DAMAGED "it is damaged"

/* Returns the version in which this release writes a kind of record. */
static int
current_version(const char *kind)
{
	return strcmp(kind, MANIFEST_KIND) == 0 ? 2 : 1;
}

void
record_begin(StringInfo record, const char *kind)
{
	initStringInfo(record);
	appendStringInfo(record, "hivefdw %s %d\n", kind, current_version(kind));
}

void
record_add(StringInfo record, const char *key, ...)
{
	va_list fields;
	const char *field;

	appendStringInfoString(record, key);
	va_start(fields, key);
	while ((field = va_arg(fields, const char *)) != NULL)
	{
		appendStringInfoChar(record, '\t');
		for (const char *c = field; *c != '\0'; c++)
		{
			if (*c == '\t' || *c == '\n')
				appendStringInfoString(record, *c == '\t' ? "\\t" : "\\n");
			else if (*c == '\\')
				appendStringInfoString(record, "\\\\");
			else
				appendStringInfoChar(record, *c);
		}
	}
	va_end(fields);
	appendStringInfoChar(record, '\n');
}

void
record_end(StringInfo record)
{
	appendStringInfoString(record, LAST_LINE);
}

/* Splits and unescapes, in place, text that ends with a newline. */
static bool
split_lines(char *text, List **lines)
{
	List *line = NIL;
	char *field = text;
	char *out = text;

	for (const char *in = text; *in != '\0'; in++)
	{
		char c = *in;

		if (c == '\t' || c == '\n')
		{
			*out++ = '\0';
			line = lappend(line, field);
			field = out;
		}
		else if (c != '\\')
			*out++ = c;
		else if (*++in == 't' || *in == 'n')
			*out++ = *in == 't' ? '\t' : '\n';
		else if (*in == '\\')
			*out++ = '\\';
		else
			return false;

		if (c == '\n')
		{
			*lines = lappend(*lines, line);
			line = NIL;
		}
	}
	return true;
}

const char *
record_parse(const char *kind, const char *text, size_t length, List **lines)
{
	char *prefix = psprintf("hivefdw %s ", kind);
	char *copy = pnstrdup(text, length);
	char *body;
	long version;

	*lines = NIL;
	if (strlen(copy) != length || strncmp(copy, prefix, strlen(prefix)) != 0)
		return DAMAGED;
	version = strtol(copy + strlen(prefix), &body, 10);
	if (version > current_version(kind))
		return "it was written by a later release of hivefdw";

	if (version < 1 || *body != '\n' || strlen(body) <= strlen(LAST_LINE) ||
		strcmp(copy + length - strlen("\n" LAST_LINE), "\n" LAST_LINE) != 0)
		return DAMAGED;
	copy[length - strlen(LAST_LINE)] = '\0';
	return split_lines(body + 1, lines) ? NULL : DAMAGED;
}

static StoreStatus
refuse_record(Store *store, const char *path, const char *problem)
{
	return store_fail(store, STORE_FAILED, ERRCODE_DATA_EXCEPTION,
					  "could not use file \"%s\": %s", path, problem);
}

StoreStatus
record_damaged(Store *store, const char *path)
{
	return refuse_record(store, path, DAMAGED);
}

StoreStatus
record_read(Store *store, const char *path, const char *kind, List **lines)
{
	StringInfoData text;
	StoreStatus status = store_get(store, path, &text);
	const char *problem;

	if (status != STORE_OK)
		return status;
	problem = record_parse(kind, text.data, text.len, lines);
	return problem == NULL ? STORE_OK : refuse_record(store, path, problem);
}

bool
record_line_is(const List *line, const char *key, int nfields)
{
	return list_length(line) == nfields + 1 &&
		   strcmp(linitial(line), key) == 0;
}

char *
record_field(const List *lines, const char *key)
{
	const ListCell *cell;

	foreach(cell, lines)
	{
		const List *line = lfirst(cell);

		if (record_line_is(line, key, 1))
			return lsecond(line);
	}
	return NULL;
}
