/*
 * lines.h
 *		Turns an offset into a line number, by reading the file again.
 */
#ifndef HIVEFDW_FORMAT_LINES_H
#define HIVEFDW_FORMAT_LINES_H

#include "listing/listing.h"

typedef struct LineCounter LineCounter;

extern LineCounter *line_counter_create(const TableDesc *table, Store *store);

/* Counts from 1.  Offsets asked for in order cost one pass in all. */
extern int64 line_at(LineCounter *counter, const TableFile *file,
					 int64 offset);

#endif /* HIVEFDW_FORMAT_LINES_H */
