/*
 * lines.h
 *		Turns an offset into a line number, by reading the file again.
 *
 * These are the create_locator and locate_row callbacks for any format whose
 * positions are offsets in a TextStream.
 */
#ifndef HIVEFDW_FORMAT_LINES_H
#define HIVEFDW_FORMAT_LINES_H

#include "format/format.h"

extern RowLocator *line_counter_create(const TableDesc *table, Store *store);

/* If offsets are asked for in ascending order, the file is read only once. */
extern int64 line_at(RowLocator *locator, const TableFile *file, int64 offset);

#endif /* HIVEFDW_FORMAT_LINES_H */
