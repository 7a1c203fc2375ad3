/*
 * layout.h
 *		What the start of a file says about the rest of it.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_LAYOUT_H
#define HIVEFDW_FORMAT_DELIMITED_LAYOUT_H

#include "format/delimited/window.h"

#define NO_FIELD PG_INT32_MAX

typedef struct Layout
{
	Dialect dialect;
	bool spaced;			 /* a space after a delimiter is not data */
	bool trailing_delimiter; /* rows have one, and the header does not */
	bool blank_lines_are_rows;
	int nfields;   /* of a good row */
	int *field_of; /* by a data column's position; NO_FIELD if it has none */
	Span header;   /* the one that was matched; else empty */
	int64 data_start;
} Layout;

extern void layout_init(Layout *layout, const TableDesc *table);

/*
 * Learn a file's layout, and leave the window at its first row.  Every process
 * that reads part of the file does this; the one that will "check" also voices
 * any doubts about the first rows.
 */
extern void read_layout(Layout *layout, Window *window, bool check);

/* Is this record neither a row nor a fault? */
extern bool layout_skips(const Layout *layout, const Window *window,
						 Span record);

/* A field of the records last found, trimmed and unquoted; may be palloc'd. */
extern Span plain_field(const Window *window, const Dialect *dialect,
						int record, int field);

#endif /* HIVEFDW_FORMAT_DELIMITED_LAYOUT_H */
