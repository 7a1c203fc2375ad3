/*
 * file_values.h
 *		The columns whose value comes from a file's path.
 *
 * Values go into arrays at attnum - 1.
 */
#ifndef HIVEFDW_LISTING_FILE_VALUES_H
#define HIVEFDW_LISTING_FILE_VALUES_H

#include "listing/listing.h"
#include "value/read.h"

typedef struct FileValues FileValues;

extern FileValues *file_values_create(const TableDesc *table);

/* One partition column, from partition_parse_name(); as read_value(). */
extern bool read_partition_value(FileValues *reader, int level, Span text,
								 Datum *values, bool *nulls,
								 ValueProblem *problem);

extern void read_filename_value(FileValues *reader, const TableFile *file,
								Datum *values, bool *nulls);

/* The levels of "a=1/b=2".  The listing has dealt with bad values. */
extern void read_partition_values(FileValues *reader, const char *partition,
								  Datum *values, bool *nulls);

#endif /* HIVEFDW_LISTING_FILE_VALUES_H */
