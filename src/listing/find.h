/*
 * find.h
 *		Finds the existing partitions that have given values.
 */
#ifndef HIVEFDW_LISTING_FIND_H
#define HIVEFDW_LISTING_FIND_H

#include "listing/scheme.h"

/* Values for some of a table's partition columns, indexed by level. */
typedef struct PartitionChoice
{
	bool *given;
	Datum *values;
	bool *nulls;
	int nleading; /* how many levels are given before one that is not */
	int depth;	  /* the last level that is given, plus one */
} PartitionChoice;

/* Does a complete partition have the values that are given? */
extern bool partition_is_chosen(const Partition *partition,
								const PartitionChoice *spec);

/* Is this the directory, in the table's location, of such a partition? */
extern bool location_is_chosen(const TableDesc *table,
							   const PartitionChoice *spec,
							   const char *location);

/*
 * Returns the Partitions, spec->depth levels down, that have these values in
 * any spelling: month=01 as well as month=1.  Commits are not kept out
 * meanwhile, so a caller that needs all of them must have locked the table.
 *
 * Under option partition_path they are always complete.  Option
 * partition_locations neither adds to them nor takes any away.
 */
extern List *find_partitions(const TableDesc *table, Store *store,
							 const PartitionChoice *spec);

#endif /* HIVEFDW_LISTING_FIND_H */
