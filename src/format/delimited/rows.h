/*
 * rows.h
 *		Decides which of the window's records are rows of the table.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_ROWS_H
#define HIVEFDW_FORMAT_DELIMITED_ROWS_H

#include "format/delimited/padding.h"

/* This says where in the window's index each row of a batch lies. */
typedef struct RowIndex
{
	const ReadRequest *request;
	Window *window;
	const FileLayout *layout;

	int nrows;
	int least_fields; /* of any row */
	int32 first_mark[BATCH_ROWS];
	int32 nfields[BATCH_ROWS];

	/* This is the offset after END_MARKER and its empty lines, or -1. */
	int64 after_end_marker;

	Padding padding;

	/* A record that starts with one of these bytes may not be a row. */
	bool is_suspect_start[256];
} RowIndex;

extern void row_index_init(RowIndex *index, const ReadRequest *request,
						   Window *window, const FileLayout *layout);

/*
 * Take the window's next records, and report the bad ones.  There may be no
 * row among them.  Returns false at the end of the split.
 */
extern bool row_index_fill(RowIndex *index, int max_rows);

/* Returns a row as it stands in the text, without its line end. */
extern Span row_text(const RowIndex *index, int row);

#endif /* HIVEFDW_FORMAT_DELIMITED_ROWS_H */
