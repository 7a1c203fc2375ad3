/*
 * listed.h
 *		The entries of option partition_locations, with typed values.
 */
#ifndef HIVEFDW_LISTING_LISTED_H
#define HIVEFDW_LISTING_LISTED_H

#include "utils/hsearch.h"

#include "listing/scheme.h"
#include "table/partition_list.h"

typedef struct ListedPartitions
{
	const TableDesc *table;
	List *entries;	  /* ListedPartitions */
	List *partitions; /* a Partition for each */
	HTAB *by_key;

	/* Does an entry point into the table's own location? */
	bool reaches_inside;
} ListedPartitions;

/*
 * Returns NULL if the table has no entries.  Converting their values may run a
 * domain's constraints, and raises an error if they do not fit the columns.
 */
extern ListedPartitions *listed_partitions(const TableDesc *table);

/*
 * Returns the entry that has the values of a complete partition, or NULL.
 * "listed" may be NULL.
 */
extern ListedPartition *listed_find(const ListedPartitions *listed,
									const Partition *partition);

/*
 * Raises an error if an entry takes the place of the partition at "location",
 * since files that were written there would not be read.
 */
extern void listed_refuse_write(const ListedPartitions *listed,
								PathScheme *scheme, const char *location);

#endif /* HIVEFDW_LISTING_LISTED_H */
