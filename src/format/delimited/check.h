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

/*
 * In these functions, a record is given by its number among those that the
 * window found last.
 */
extern bool has_run_of_spaces(const FileLayout *layout, const Window *window,
							  int record);
extern HeaderShape check_header(const FileLayout *layout, const Window *window,
								int record);
extern void check_first_rows(const FileLayout *layout, Window *window,
							 HeaderShape header, const int *rows, int nrows);
extern void check_last_row(const FileLayout *layout, const Window *window);

#endif /* HIVEFDW_FORMAT_DELIMITED_CHECK_H */
