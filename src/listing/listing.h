/*
 * listing.h
 *		Which files a table has, and the partition of each.
 */
#ifndef HIVEFDW_LISTING_LISTING_H
#define HIVEFDW_LISTING_LISTING_H

#include "listing/filter.h"
#include "warehouse/snapshot.h"

typedef struct Listing
{
	List *files;	  /* TableFiles, in order of path */
	List *partitions; /* Partitions, empty ones too, in order of location */
	int64 bytes;	  /* the total size of the files */
} Listing;

/*
 * Lists the table as of the latest commit, with all of this transaction's own
 * changes.  "filter" may be NULL.  A parallel worker must not call
 * this, because it cannot know which files the transaction has staged.
 */
extern Listing *list_table(const TableDesc *table, Store *store,
						   ListingFilter *filter);

/*
 * Does the same as of a snapshot.  The result may point into the snapshot's
 * memory.
 */
extern Listing *list_table_at(const TableDesc *table, Store *store,
							  ListingFilter *filter, TableSnapshot *snapshot);

#endif /* HIVEFDW_LISTING_LISTING_H */
