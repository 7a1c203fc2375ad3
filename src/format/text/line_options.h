/*
 * line_options.h
 *		The options that say which lines of a text file are rows.
 */
#ifndef HIVEFDW_FORMAT_TEXT_LINE_OPTIONS_H
#define HIVEFDW_FORMAT_TEXT_LINE_OPTIONS_H

#include "table/options.h"
#include "table/table.h"

/* These are entries for a format's array of ValidOptions. */
#define LINE_OPTIONS                                                          \
	{"header", ON_TABLE, "skip skiprows skip_header skip.header.line.count"}, \
		{"footer", ON_TABLE,                                                  \
		 "skipfooter skip_footer skip.footer.line.count"},                    \
	{                                                                         \
		"comment", ON_TABLE, ""                                               \
	}
#define NULL_OPTION                                                           \
	{                                                                         \
		"null", ON_TABLE, "nullstr null_string serialization.null.format"     \
	}

/* This is the first member of the options of every text format. */
typedef struct LineOptions
{
	int header_lines;
	bool header_match;

	/* Is "header" a number or false, which say what to skip with no check? */
	bool header_is_unchecked;

	int footer_lines;
	bool footer_is_set;
	Span comment; /* empty if there is none */

	/* Does a backslash hide a line end, and is a CR without an LF data? */
	bool escaped_line_ends;
} LineOptions;

extern void parse_line_options(const TableDesc *table, LineOptions *options);

/* Check an option whose value is looked for within a line, and return it. */
extern Span within_line(const char *name, Span value);

/* The table must have a text format. */
static inline const LineOptions *
line_options(const TableDesc *table)
{
	return table->format_options;
}

static inline bool
is_comment(const LineOptions *options, Span line)
{
	return options->comment.len > 0 &&
		   span_starts_with(line, options->comment);
}

#endif /* HIVEFDW_FORMAT_TEXT_LINE_OPTIONS_H */
