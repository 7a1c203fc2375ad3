/*
 * pattern.c
 *		Any pattern must end on any line, and give groups that lie within it.
 *
 * The input is a pattern, a line end and the line.
 */
#include "fuzz.h"

#include "mb/pg_wchar.h"

#include "format/regex/pattern.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *) data;
	const char *end = memchr(text, '\n', size);
	Pattern *pattern;
	int32 *bounds;
	int ngroups;
	Span line;

	if (end == NULL || !pg_verifymbstr(text, (int) (end - text), true))
		return 0;
	line = span_make(end + 1, (int) (text + size - end - 1));
	pattern = pattern_compile(span_make(text, (int) (end - text)));
	ngroups = pattern_group_count(pattern);
	bounds = palloc(2 * sizeof(int32) * ngroups);

	if (pattern_match(pattern, line, false, ngroups, 0, bounds) !=
		LINE_MATCHES)
		return 0;
	for (const int32 *group = bounds; ngroups-- > 0; group += 2)
	{
		if (group[0] > group[1] || group[1] > line.len ||
			(group[0] < 0) != (group[1] < 0))
			abort();
	}
	return 0;
}
