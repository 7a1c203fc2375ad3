/*
 * header.h
 *		Compares the names in a header with the table's columns.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_HEADER_H
#define HIVEFDW_FORMAT_DELIMITED_HEADER_H

#include "format/delimited/layout.h"

/*
 * Look for each data column's name in one of the records found last.  This
 * fills field_of[], and returns the number of names that it found.
 */
extern int find_column_names(const Window *window, const Dialect *dialect,
							 int record, int *field_of);

/* Does the record have the names of most of the columns? */
extern bool names_the_columns(const FileLayout *layout, const Window *window,
							  int record);

/*
 * Find the header under header 'match', set the layout from it, and consume
 * it.  Returns the number of fields up to the last one that has a name.
 */
extern int match_header(FileLayout *layout, Window *window);

#endif /* HIVEFDW_FORMAT_DELIMITED_HEADER_H */
