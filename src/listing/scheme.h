/*
 * scheme.h
 *		Partitions, and how a table maps their values to directories.
 *
 * The scheme is the only code that knows that a partition lies in a directory
 * named "a=1/b=x".  Everything else works with a Partition's typed values, and
 * treats its location as an opaque path.
 */
#ifndef HIVEFDW_LISTING_SCHEME_H
#define HIVEFDW_LISTING_SCHEME_H

#include "value/print.h"
#include "value/read.h"

typedef struct PartitionValue
{
	const ColumnDesc *column;
	Span text; /* unescaped; its data is NULL for Hive's default partition */

	/*
	 * These are set by scheme_read_value().  If the text is no value of the
	 * column's type, they hold what a lenient table shows in its place.
	 */
	Datum datum;
	bool isnull;
	bool is_bad;
} PartitionValue;

/*
 * A partition has a value for each partition column.  While a table is being
 * listed, one with fewer values stands for all the partitions below it.
 */
typedef struct Partition
{
	char *location; /* relative to the table's, and spelled as on disk */
	int nvalues;
	PartitionValue values[FLEXIBLE_ARRAY_MEMBER]; /* outermost first */
} Partition;

/* Allocates a partition whose location is "" and whose values are zeroed. */
extern Partition *partition_create(int nvalues);
extern Partition *partition_copy(const Partition *partition);

typedef struct PathScheme PathScheme;

extern PathScheme *scheme_create(const TableDesc *table);

/*
 * Returns the partition in subdirectory "name" of "parent", or NULL if the
 * name does not have the right form.  Its last value has only its text yet.
 */
extern Partition *scheme_parse_name(const PathScheme *scheme,
									const Partition *parent, const char *name);

/*
 * Converts the text of a partition's last value, as read_value() does.  This
 * is a step of its own because it may run a domain's constraints.
 */
extern bool scheme_read_value(PathScheme *scheme, Partition *partition,
							  ValueProblem *problem);

/*
 * Returns the name of the directory in which we put a value of one level.  It
 * is an error if the value would not be read back from that name.
 */
extern char *scheme_print_name(PathScheme *scheme, int level, Datum value,
							   bool isnull);

/*
 * Returns the same name without checking it, and so never refuses a value.
 * Other programs may have spelled the value differently, as in "month=03".
 */
extern char *scheme_usual_name(PathScheme *scheme, int level, Datum value,
							   bool isnull);

/*
 * Returns the location for values of the first "nlevels" partition columns.
 * The arrays are indexed by level.
 */
extern char *scheme_print_location(PathScheme *scheme, int nlevels,
								   const Datum *values, const bool *nulls);

/*
 * Returns where other programs are likely to have put the partition whose
 * first values SQL prints as these strings.  It refuses no value.
 */
extern char *scheme_guess_location(const TableDesc *table, const List *texts);

#endif /* HIVEFDW_LISTING_SCHEME_H */
