/*
 * columns.h
 *		Describes the columns of a table.
 */
#ifndef HIVEFDW_COLUMNS_H
#define HIVEFDW_COLUMNS_H

#include "access/tupdesc.h"

#include "table/table.h"

#define FILENAME_COLUMN "_filename"

/*
 * Add the columns to a table whose format has been set.  "column_options" has
 * a list of DefElems for each attribute, and may be NULL if none has any.
 * Raises an error if the columns do not fit the table's options.
 */
extern void table_set_columns(TableDesc *table, TupleDesc tupdesc,
							  List **column_options);

/*
 * Returns the options that data columns inherit from a table, which may be
 * NULL.
 */
extern ColumnDesc column_defaults(const TableDesc *table);

/* Override the column's settings with a table's options, or its own. */
extern void column_apply_options(ColumnDesc *column, List *options);

/*
 * A column of that name is an ordinary one, unless its type is a string type.
 */
extern bool is_filename_column(const char *name, Oid typid);

#endif /* HIVEFDW_COLUMNS_H */
