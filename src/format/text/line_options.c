/*
 * line_options.c
 *		Parses the options that say which lines of a text file are rows.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "format/text/line_options.h"
#include "text/tokenizer.h"

Span
within_line(const char *name, Span value)
{
	for (int at = 0; at < value.len; at++)
	{
		if (is_line_end(value.data[at]))
			options_conflict(
				psprintf("option \"%s\" cannot contain a line break", name),
				NULL);
	}
	return value;
}

void
parse_line_options(const TableDesc *table, LineOptions *options)
{
	List *given = table->options;
	const char *header = option_string(given, "header");
	bool flag;

	if (header == NULL)
		options->header_lines = 0;
	else if (pg_strcasecmp(header, "match") == 0)
		options->header_match = true;
	else if (header[0] >= '0' && header[0] <= '9')
	{
		options->header_lines =
			(int) option_count(given, "header", PG_INT32_MAX, 0);
		options->header_is_unchecked = true;
	}
	else if (parse_bool(header, &flag))
	{
		options->header_lines = flag ? 1 : 0;
		options->header_is_unchecked = !flag;
	}
	else
		option_invalid(
			given, "header",
			"Valid values are true, false, match and a number of lines.");

	options->footer_lines =
		(int) option_count(given, "footer", PG_INT32_MAX, 0);
	options->footer_is_set = table_has_option(table, "footer");
	options->comment = within_line("comment", option_text(given, "comment"));
}
