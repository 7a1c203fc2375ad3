/*
 * check.h
 *		Looks for signs that the table's options do not fit a file.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_CHECK_H
#define HIVEFDW_FORMAT_DELIMITED_CHECK_H

#include "format/delimited/layout.h"

/* A record is given by its number among those that the window found last. */
extern void check_header_order(const FileLayout *layout, const Window *window,
							   int record);
extern void check_first_rows(const FileLayout *layout, Window *window,
							 const int *rows, int nrows);
extern void check_last_row(const FileLayout *layout, const Window *window);

#endif /* HIVEFDW_FORMAT_DELIMITED_CHECK_H */
