/*
 * time_pattern.c
 *		libFuzzer target for date templates, Java's patterns and Hive's types.
 *
 * The input is an option's value, a line break, and a field to read by it.
 */
#include "fuzz.h"

#include "table/hive_type.h"
#include "text/field_text.h"
#include "text/moment.h"

static void
read_by_pattern(Span option, PatternSyntax syntax, Span field)
{
	MomentPattern *pattern = malloc(moment_pattern_size(option));
	Moment moment;

	if (moment_pattern_compile(option, syntax, pattern) == NULL &&
		moment_parse_pattern(field, pattern, &moment) == MOMENT_OK &&
		(moment.nanos < 0 || moment.nanos > 86400 * NANOS_PER_SECOND))
		abort();
	free(pattern);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Span field = span_make((const char *) data, (int) size);
	Span option = field_take_item(&field, '\n', -1);
	const char *end;
	const char *problem;
	HiveType *type;

	if (field.data != NULL)
	{
		read_by_pattern(option, PATTERN_POSTGRES, field);
		read_by_pattern(option, PATTERN_JAVA, field);
	}

	/* A type's name must read back as the same type. */
	type = hive_type_parse_prefix(pnstrdup(option.data, option.len), &end,
								  &problem);
	if (type != NULL &&
		strcmp(hive_type_name(hive_type_parse(hive_type_name(type))),
			   hive_type_name(type)) != 0)
		abort();
	return 0;
}
