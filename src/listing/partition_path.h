/*
 * partition_path.h
 *		The one directory in which we put each combination of partition values.
 */
#ifndef HIVEFDW_LISTING_PARTITION_PATH_H
#define HIVEFDW_LISTING_PARTITION_PATH_H

#include "value/readback.h"

/*
 * "a=1/b=x" for the first "nlevels" partition columns; the arrays are indexed
 * by level.  A value that a directory name cannot hold is an error.
 */
extern char *partition_path(const TableDesc *table, int nlevels,
							const Datum *values, const bool *nulls);

/* The same for one level, for callers that have many values. */
extern char *partition_directory(ValuePrinter *printer, ValueReader *reader,
								 Datum value, bool isnull);

#endif /* HIVEFDW_LISTING_PARTITION_PATH_H */
