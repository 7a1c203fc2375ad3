/*
 * padding.h
 *		Tells a row of NULLs from the padding that spreadsheets save.
 *
 * A line such as ",," is what COPY writes for a row of NULLs, and also what a
 * spreadsheet saves for an empty row.  Under header 'match' we skip it, unless
 * COPY could have written the file.  In such a file it is a row if a value
 * comes after it.  Several at the end of the file are padding, and a single
 * one there is ambiguous.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_PADDING_H
#define HIVEFDW_FORMAT_DELIMITED_PADDING_H

#include "format/delimited/layout.h"

/* This describes the empty rows at the end of a file. */
typedef struct Padding
{
	const TableFile *file; /* that was measured last; NULL at first */
	int64 start;		   /* no value lies beyond this offset */
	int64 nrows;
} Padding;

/*
 * Returns how many empty rows end the file, if the given record is one of
 * them, and otherwise 0.  *padding remembers this for the file.
 */
extern int64 count_padding(Padding *padding, const Window *window,
						   const FileLayout *layout, int record);

#endif /* HIVEFDW_FORMAT_DELIMITED_PADDING_H */
