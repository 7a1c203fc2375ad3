/*
 * estimate.h
 *		Estimates the length of a table's lines, for the planner.
 */
#ifndef HIVEFDW_FORMAT_TEXT_ESTIMATE_H
#define HIVEFDW_FORMAT_TEXT_ESTIMATE_H

#include "format/format.h"

/* format.h describes this callback. */
extern double estimate_line_length(const TableDesc *table, Store *store,
								   const TableFile *file);

#endif /* HIVEFDW_FORMAT_TEXT_ESTIMATE_H */
