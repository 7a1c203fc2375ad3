/*
 * check.h
 *		Looks for signs that the table's options do not fit a file.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_CHECK_H
#define HIVEFDW_FORMAT_DELIMITED_CHECK_H

#include "format/delimited/layout.h"

#define RUN_OF_SPACES_REASON "a run of spaces leaves a field empty"
#define RUN_OF_SPACES_HINT                                                    \
	"Set option \"merge_delimiters\" to 'true' if the run is one delimiter, " \
	"and otherwise to 'false'."

/* A scan warns once of each of these. */
typedef enum Mismatch
{
	MISMATCH_DELIMITER,
	MISMATCH_HEADER,
	MISMATCH_HEADER_ORDER,
	MISMATCH_NOT_ROWS,
	MISMATCH_QUOTES,
	MISMATCH_SPACES,
	MISMATCH_TOTAL
} Mismatch;

/* This describes the line that header 'true' skips.  It is zeros if none. */
typedef struct HeaderShape
{
	int nfields;
	int ncolumns_named;
} HeaderShape;

/* Could runs of spaces be meant as one delimiter, with no option to say? */
static inline bool
may_have_runs_of_spaces(const DelimitedOptions *options)
{
	return !options->merging_is_set && options->kind != FORMAT_COPY &&
		   span_equal(options->delimiter, span_from_string(" "));
}

/* A sign, a point or a currency may come before the digit. */
extern bool starts_with_digit(Span text);

/*
 * In these functions, a record is given by its number among those that the
 * window found last.
 */
extern Fault record_fault(const Window *window, int record, const char *reason,
						  const char *hint);
extern bool has_run_of_spaces(const FileLayout *layout, const Window *window,
							  int record);
extern HeaderShape check_header(const FileLayout *layout, const Window *window,
								int record);
extern void check_first_rows(const FileLayout *layout, Window *window,
							 HeaderShape header, const int *rows, int nrows);

#endif /* HIVEFDW_FORMAT_DELIMITED_CHECK_H */
