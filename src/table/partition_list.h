/*
 * partition_list.h
 *		Option partition_locations: the partitions that a table lists by name.
 *
 * add_partition() and drop_partition() keep this option for an external table.
 * Being an option, it is transactional, dumped with the table, and no part of
 * any publication.  Its value is a JSON array of objects such as
 *
 *		{"values": ["eu", "2024-05-01"], "location": "/elsewhere"}
 *
 * An entry takes the place of any directory of the table with the same values.
 */
#ifndef HIVEFDW_TABLE_PARTITION_LIST_H
#define HIVEFDW_TABLE_PARTITION_LIST_H

#include "nodes/pg_list.h"

#define PARTITION_LIST_OPTION "partition_locations"

typedef struct ListedPartition
{
	List *values;	 /* for each level, a string as SQL spells it, or NULL */
	char *location;	 /* in store.h's form; NULL only if it is dropped */
	bool restricted; /* may it be read only within allowed_locations? */
	bool dropped;	 /* it then has no files */
} ListedPartition;

/* Returns the ListedPartitions that a table's options have. */
extern List *partition_list_parse(List *options);

/* Returns the option's value, or NULL for an empty list. */
extern char *partition_list_print(const List *partitions);

#endif /* HIVEFDW_TABLE_PARTITION_LIST_H */
