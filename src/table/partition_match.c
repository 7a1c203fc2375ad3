/*
 * partition_match.c
 *		Takes paths apart and puts them together by option partition_path.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "storage/path.h"
#include "table/partition.h"
#include "table/partition_path.h"
#include "text/cursor.h"

typedef struct Matcher
{
	const PathPart *parts;
	int nparts;
	int level;	  /* whose text is matched; NO_COLUMN for a path */
	Span *pieces; /* what each part takes in the attempt under way */
	Span *result; /* the same for the first match */
	int nmatches;
} Matcher;

int
partition_path_length(const PartitionPath *path, int depth)
{
	int length = 0;

	for (; depth > 0 && length < path->nparts; length++)
	{
		const PathPart *part = &path->parts[length];

		if (part->kind == PART_BYTE && part->text.data[0] == '/' &&
			--depth == 0)
			break;
	}
	return length;
}

int
partition_path_known(const PartitionPath *path, int depth)
{
	int known = list_length(path->columns);

	for (int i = partition_path_length(path, depth); i < path->nparts; i++)
	{
		if (path->parts[i].level != NO_COLUMN)
			known = Min(known, path->parts[i].level);
	}
	return known;
}

/* Finds the least and the most bytes of "text" that a part could take. */
static void
measure_part(const Matcher *matcher, const PathPart *part, const char *text,
			 int *least, int *most)
{
	*least = 1;
	*most = 0;
	if (matcher->level != NO_COLUMN ? part->level != matcher->level :
									  part->kind == PART_IMPLIED)
		*least = 0;
	else if (part->kind == PART_VALUE)
		*most = (int) strcspn(text, "/");
	else if (part->kind == PART_LETTERS)
	{
		while (char_is_letter(text[*most]))
			++*most;
	}
	else if (part->kind == PART_NUMBER)
	{
		*least = part->min_digits;
		while (*most < part->max_digits && char_is_digit(text[*most]))
			++*most;
	}
	else if (strncmp(text, part->text.data, part->text.len) == 0)
		*least = *most = part->text.len;
}

static bool
is_in_range(const PathPart *part, Span digits)
{
	int number = 0;

	if (part->highest == 0 || digits.len == 0)
		return true;
	for (int i = 0; i < digits.len; i++)
		number = number * 10 + digits.data[i] - '0';
	return number >= part->lowest && number <= part->highest;
}

/* Tries each way to share the text among the parts, until two succeed. */
static void
match_from(Matcher *matcher, int index, const char *text)
{
	const PathPart *part = &matcher->parts[index];
	int least;
	int most;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (index == matcher->nparts)
	{
		if (*text == '\0' && matcher->nmatches++ == 0)
			memcpy(matcher->result, matcher->pieces, index * sizeof(Span));
		return;
	}

	measure_part(matcher, part, text, &least, &most);
	for (int length = least; length <= most && matcher->nmatches < 2; length++)
	{
		matcher->pieces[index] = span_make(text, length);
		if (is_in_range(part, matcher->pieces[index]))
			match_from(matcher, index + 1, text + length);
	}
}

/* Returns what each part takes, or NULL unless there is exactly one way. */
static Span *
match_parts(const PathPart *parts, int nparts, int level, const char *text)
{
	Span *result = palloc(2 * nparts * sizeof(Span));
	Matcher matcher = {parts, nparts, level, result + nparts, result};

	match_from(&matcher, 0, text);
	return matcher.nmatches == 1 ? result : NULL;
}

/* Joins the pieces of a path that belong to one column. */
static Span
column_text(const PathPart *parts, const Span *pieces, int nparts, int level)
{
	char *text;
	int length = 0;

	for (int i = 0; i < nparts; i++)
	{
		if (parts[i].level == level && parts[i].kind == PART_VALUE)
		{
			Span value = partition_unescape(pieces[i]);

			return span_equal(value, span_from_string(DEFAULT_PARTITION)) ?
					   span_make(NULL, 0) :
					   value;
		}
		length += pieces[i].len + parts[i].text.len;
	}

	text = palloc0(length + 1);
	length = 0;
	for (int i = 0; i < nparts; i++)
	{
		Span piece = parts[i].kind == PART_IMPLIED ? parts[i].text : pieces[i];

		if (parts[i].level != level)
			continue;
		memcpy(text + length, piece.data, piece.len);
		length += piece.len;
	}
	return span_make(text, length);
}

bool
partition_path_match(const PartitionPath *path, int depth,
					 const char *location, Span *texts)
{
	int nparts = partition_path_length(path, depth);
	Span *pieces = match_parts(path->parts, nparts, NO_COLUMN, location);

	if (pieces == NULL)
		return false;
	for (int level = partition_path_known(path, depth); --level >= 0;)
		texts[level] = column_text(path->parts, pieces, nparts, level);
	pfree(pieces);
	return true;
}

/* Returns a column's text as a path has it, if that is in one piece. */
static char *
spell_value(const PathColumn *column, const char *text)
{
	int zeros = column->width - (int) strlen(text);

	if (text[0] == '\0')
		return DEFAULT_PARTITION;
	if (zeros > 0 && char_is_digit(text[0]))
		return psprintf("%0*d%s", zeros, 0, text);
	return partition_escape(text);
}

char *
partition_path_print(const PartitionPath *path, char **texts, int *bad_level)
{
	Span **pieces = palloc(list_length(path->columns) * sizeof(Span *));
	StringInfoData out;

	for (int level = 0; level < list_length(path->columns); level++)
	{
		const PathColumn *column = list_nth(path->columns, level);

		*bad_level = level;
		pieces[level] = match_parts(path->parts, path->nparts, level,
									column->format != NULL ?
										texts[level] :
										spell_value(column, texts[level]));
		if (pieces[level] == NULL)
			return NULL;
	}

	initStringInfo(&out);
	for (int i = 0; i < path->nparts; i++)
	{
		const PathPart *part = &path->parts[i];
		Span piece =
			part->level == NO_COLUMN ? part->text : pieces[part->level][i];

		/* The directory must not be a hidden one. */
		if (part->kind == PART_VALUE && path_is_hidden(piece.data) &&
			(out.len == 0 || out.data[out.len - 1] == '/'))
		{
			appendStringInfo(&out, "%%%02X", piece.data[0]);
			piece = span_make(piece.data + 1, piece.len - 1);
		}
		if (part->kind != PART_IMPLIED)
			appendBinaryStringInfo(&out, piece.data, piece.len);
	}
	return out.data;
}
