/*
 * options.h
 *		The options of the formats text, csv, opencsv and copy.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_OPTIONS_H
#define HIVEFDW_FORMAT_DELIMITED_OPTIONS_H

#include "format/text/line_options.h"

/* This is in the order of delimited_format_names. */
typedef enum DelimitedKind
{
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_OPENCSV,
	FORMAT_COPY
} DelimitedKind;

/* This says what a line of nothing but delimiters is under header 'match'. */
typedef enum EmptyRows
{
	EMPTY_ROWS_AUTO,
	EMPTY_ROWS_KEEP,
	EMPTY_ROWS_SKIP
} EmptyRows;

/*
 * These options say how a file is cut into records and fields.  Those that say
 * what a field means are in the table's ValueSyntax.  Markers are the bytes to
 * look for after a file has been converted to UTF-8.
 */
typedef struct DelimitedOptions
{
	LineOptions lines;
	DelimitedKind kind;
	Span delimiter;
	int quote;	/* a byte, or NO_BYTE */
	int escape; /* a byte, or NO_BYTE */
	bool last_column_takes_rest;
	bool merges_delimiters;
	EmptyRows empty_rows;

	/* Which options were given, even if with their default values? */
	bool format_is_set;
	bool delimiter_is_set;
	bool trim_is_set;
	bool merging_is_set;
	bool separators_are_set; /* collection_delimiter or map_key_delimiter */
} DelimitedOptions;

/* Can a field be quoted? */
static inline bool
has_quoting(const DelimitedOptions *options)
{
	return options->kind == FORMAT_CSV || options->kind == FORMAT_OPENCSV;
}

extern const char *const delimited_format_names[];
extern const ValidOption delimited_valid_options[];

/* This is the parse_options callback, and returns DelimitedOptions. */
extern const void *delimited_parse_options(const TableDesc *table,
										   ValueSyntax *syntax);

/* Raises an error if the table has another format. */
extern const DelimitedOptions *delimited_options(const TableDesc *table);

#endif /* HIVEFDW_FORMAT_DELIMITED_OPTIONS_H */
