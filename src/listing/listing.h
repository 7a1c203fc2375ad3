/*
 * listing.h
 *		Which files a table has, and the partition of each.
 */
#ifndef HIVEFDW_LISTING_LISTING_H
#define HIVEFDW_LISTING_LISTING_H

#include "table/table.h"

typedef struct TableFile
{
	StoreEntry entry; /* where it lies now */
	char *path;		  /* the same, unless this transaction has it staged */
	char *partition;  /* "a=1/b=2" as spelled on disk; "" if none */
	Codec codec;
} TableFile;

typedef struct Listing
{
	List *files;	  /* TableFiles, in order of name */
	List *partitions; /* their partitions and the empty ones, as strings */
	int64 bytes;
} Listing;

/*
 * Decides whether to go into a partition directory or, when "level" equals the
 * number of partition columns, to take a file.  The arrays are indexed by
 * attnum - 1, and hold the partition columns down to "level" or all of them
 * and _filename.
 */
typedef bool (*ListingFilter)(void *arg, int level, const Datum *values,
							  const bool *nulls);

/* "filter" may be NULL. */
extern Listing *list_table(const TableDesc *table, Store *store,
						   ListingFilter filter, void *arg);

/* What a listing would hold, for the planner. */
typedef struct ListingEstimate
{
	double nfiles;
	double bytes;
	double compressed_bytes; /* of those */
	TableFile *largest;		 /* of the files seen; or NULL */
} ListingEstimate;

/*
 * Goes into only a few directories at each level, and reports nothing.  If the
 * partition "likely" exists, nothing outside it is looked at; "" names none.
 */
extern ListingEstimate estimate_listing(const TableDesc *table, Store *store,
										ListingFilter filter, void *arg,
										const char *likely);

extern TableFile *table_file_copy(const TableFile *file);

static inline bool
is_written_file(const TableFile *file)
{
	return strncmp(file->entry.name, WRITTEN_FILE_PREFIX,
				   strlen(WRITTEN_FILE_PREFIX)) == 0;
}

#endif /* HIVEFDW_LISTING_LISTING_H */
