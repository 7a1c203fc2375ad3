/*
 * filter.h
 *		How a caller tells a listing which partitions and files to leave out.
 */
#ifndef HIVEFDW_LISTING_FILTER_H
#define HIVEFDW_LISTING_FILTER_H

#include "listing/table_file.h"

/* The caller embeds this in a struct of its own.  Either test may be NULL. */
typedef struct ListingFilter
{
	/*
	 * Could a wanted row have this partition's values down to "level"?  The
	 * levels above have been accepted already.
	 */
	bool (*accepts_partition)(struct ListingFilter *filter,
							  const Partition *partition, int level);

	/* Could a wanted row be in this file of an accepted partition? */
	bool (*accepts_file)(struct ListingFilter *filter, const TableFile *file);

	/*
	 * If this is set, accepts_partition() may take any time, and so is never
	 * called under the listing lock.  accepts_file() never is in any case.
	 */
	bool runs_user_code;
} ListingFilter;

/* Tests every level of a partition.  The filter may be NULL. */
extern bool filter_accepts_partition(ListingFilter *filter,
									 const Partition *partition);

/*
 * Both return those of the TableFiles that pass a filter, which may be NULL.
 * The first takes their partitions to have been accepted.
 */
extern List *filter_files(ListingFilter *filter, List *files);
extern List *filter_partitions_and_files(ListingFilter *filter, List *files);

#endif /* HIVEFDW_LISTING_FILTER_H */
