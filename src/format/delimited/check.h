/*
 * check.h
 *		Looks for signs that the table's options do not fit a file.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_CHECK_H
#define HIVEFDW_FORMAT_DELIMITED_CHECK_H

#include "format/delimited/layout.h"

/* Records are given by their number among those that the window last found. */
extern void check_header_order(const Layout *layout, const Window *window,
							   int record);
extern void check_first_rows(const Layout *layout, Window *window,
							 const int *rows, int nrows);
extern void check_last_row(const Layout *layout, const Window *window);

#endif /* HIVEFDW_FORMAT_DELIMITED_CHECK_H */
