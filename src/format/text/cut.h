/*
 * cut.h
 *		Cuts text files into splits.
 *
 * A split owns the records whose first byte lies in it.  So its first record
 * follows the first line end at or after the byte before the split.
 */
#ifndef HIVEFDW_FORMAT_TEXT_CUT_H
#define HIVEFDW_FORMAT_TEXT_CUT_H

#include "format/format.h"

/* Returns the size of a split, or END_OF_FILE if files are not to be cut. */
extern int64 text_split_size(const TableDesc *table, const Store *store,
							 SplitPurpose purpose);

extern void cut_text_file(const ReadRequest *request, const TableFile *file,
						  int64 size, SplitList *splits);

/* These callbacks of format.h serve a format whose records are lines. */
extern bool text_is_splittable(const TableDesc *table, const Store *store);
extern void text_split_file(const ReadRequest *request, const TableFile *file,
							SplitList *splits);

/* Returns the offset at which reading a split must begin. */
extern int64 split_read_offset(const ReadRequest *request, const Split *split);

#endif /* HIVEFDW_FORMAT_TEXT_CUT_H */
