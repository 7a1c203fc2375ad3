/*
 * filter.c
 *		Applies a filter to files that have been listed already.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "listing/filter.h"

List *
filter_files(ListingFilter *filter, List *files)
{
	List *accepted = NIL;
	ListCell *cell;

	if (filter == NULL || filter->accepts_file == NULL)
		return files;
	foreach(cell, files)
	{
		CHECK_FOR_INTERRUPTS();
		if (filter->accepts_file(filter, lfirst(cell)))
			accepted = lappend(accepted, lfirst(cell));
	}
	return accepted;
}

bool
filter_accepts_partition(ListingFilter *filter, const Partition *partition)
{
	if (filter == NULL || filter->accepts_partition == NULL)
		return true;
	for (int level = 0; level < partition->nvalues; level++)
	{
		if (!filter->accepts_partition(filter, partition, level))
			return false;
	}
	return true;
}

List *
filter_partitions_and_files(ListingFilter *filter, List *files)
{
	const Partition *partition = NULL;
	bool is_accepted = false;
	List *accepted = NIL;
	ListCell *cell;

	if (filter == NULL || filter->accepts_partition == NULL)
		return filter_files(filter, files);
	foreach(cell, files)
	{
		TableFile *file = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (file->partition != partition)
		{
			partition = file->partition;
			is_accepted = filter_accepts_partition(filter, partition);
		}
		if (is_accepted)
			accepted = lappend(accepted, file);
	}
	return filter_files(filter, accepted);
}
