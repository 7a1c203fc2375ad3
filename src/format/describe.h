/*
 * describe.h
 *		Describes a table in full, with its format and its columns.
 */
#ifndef HIVEFDW_FORMAT_DESCRIBE_H
#define HIVEFDW_FORMAT_DESCRIBE_H

#include "listing/listing.h"
#include "table/table.h"

/* Raises an error if the columns do not fit the options. */
extern TableDesc *describe_table(Relation rel);

/* Look up the table's format, and let it parse its options. */
extern void table_set_format(TableDesc *table);

/* Refuse an option that only another format than the table's has. */
extern void check_format_options(const TableDesc *table);

/* Returns the ValidOptions of all formats, one for each name. */
extern List *all_format_options(void);

/*
 * Returns the name of the format that recognizes the file and has the options
 * that the table was given, or NULL.
 */
extern const char *recognize_format(const TableDesc *table, Store *store,
									const TableFile *file);

#endif /* HIVEFDW_FORMAT_DESCRIBE_H */
