/*
 * total.h
 *		Looks for a total at the end of a file.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_TOTAL_H
#define HIVEFDW_FORMAT_DELIMITED_TOTAL_H

#include "format/delimited/layout.h"

/* The records that the window found last must be the last of the file. */
extern void check_for_total(const FileLayout *layout, const Window *window);

#endif /* HIVEFDW_FORMAT_DELIMITED_TOTAL_H */
