/*
 * partitions.h
 *		add_partition() and drop_partition().
 */
#ifndef HIVEFDW_COMMANDS_PARTITIONS_H
#define HIVEFDW_COMMANDS_PARTITIONS_H

#include "listing/find.h"

/* Does the table read the partition with all these values from "location"? */
extern bool partition_lies_at(const TableDesc *table,
							  const PartitionChoice *spec,
							  const char *location);

#endif /* HIVEFDW_COMMANDS_PARTITIONS_H */
