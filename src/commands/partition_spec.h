/*
 * partition_spec.h
 *		Partitions as the SQL functions take and give them: JSON objects.
 */
#ifndef HIVEFDW_PARTITION_SPEC_H
#define HIVEFDW_PARTITION_SPEC_H

#include "utils/jsonb.h"

#include "listing/file_values.h"

/* Values for some of a table's partition columns, indexed by level. */
typedef struct PartitionValues
{
	bool *given;
	Datum *values;
	bool *nulls;
	int nleading; /* how many levels are given before one that is not */
	int depth;	  /* the last level that is given, plus one */
} PartitionValues;

/* It is an error if the table has no partition column of that name. */
extern const ColumnDesc *partition_column(const TableDesc *table,
										  const char *name);

/* From an object such as {"day": "2024-01-31"}; NULL gives no values. */
extern PartitionValues *partition_argument(const TableDesc *table,
										   Jsonb *object);

/* Its directory, such as "day=2024-01-31".  Every level must be given. */
extern char *partition_spec_path(const TableDesc *table,
								 const PartitionValues *spec);

/*
 * The existing directories, "depth" levels down, that have these values in any
 * spelling: month=01 as well as month=1.
 */
extern List *partition_spec_matches(const TableDesc *table,
									const PartitionValues *spec);

/* The reverse: "a=1/b=x" as {"a": 1, "b": "x"}. */
extern Jsonb *partition_jsonb(const TableDesc *table, FileValues *reader,
							  const char *directory);

/* Text that the type's input function reads back the same in any session. */
extern char *partition_value_text(const ColumnDesc *column, Datum value);

#endif /* HIVEFDW_PARTITION_SPEC_H */
