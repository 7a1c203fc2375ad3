/*
 * fast_path.h
 *		Chooses the fast parser for a column, from its type and options.
 */
#ifndef HIVEFDW_FORMAT_TEXT_FAST_PATH_H
#define HIVEFDW_FORMAT_TEXT_FAST_PATH_H

#include "table/table.h"

typedef enum FastPath
{
	FAST_NONE,
	FAST_BOOL,
	FAST_INT,
	FAST_FLOAT4,
	FAST_FLOAT8,
	FAST_FIXED_DECIMAL, /* every value of the type fits, at the type's scale */
	FAST_DECIMAL,		/* the scale is chosen for each batch */
	FAST_DATE,
	FAST_TIMESTAMP,
	FAST_TIMESTAMPTZ,
	FAST_UUID,
	FAST_TEXT,
	FAST_BPCHAR
} FastPath;

extern FastPath choose_fast_path(const TableDesc *table,
								 const ColumnDesc *desc);

/* This is the callback of that name in format.h. */
extern bool has_fast_path(const TableDesc *table, const ColumnDesc *column);

/*
 * Could the fast parser accept one of the column's null markers as a value?
 * If not, the markers need to be looked for only in fields that it declines.
 */
extern bool markers_look_like_values(const TableDesc *table,
									 const ColumnDesc *desc);

#endif /* HIVEFDW_FORMAT_TEXT_FAST_PATH_H */
