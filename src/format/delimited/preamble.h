/*
 * preamble.h
 *		Reads the start of a file: its titles, its header and its first rows.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_PREAMBLE_H
#define HIVEFDW_FORMAT_DELIMITED_PREAMBLE_H

#include "format/delimited/layout.h"

/*
 * Learn a file's layout, and leave the window at its first row.  Every process
 * that reads a part of the file does this.  Only one of them should "check"
 * that the table's options fit the first rows.
 */
extern void read_preamble(FileLayout *layout, Window *window, bool check);

#endif /* HIVEFDW_FORMAT_DELIMITED_PREAMBLE_H */
