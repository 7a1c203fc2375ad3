/*
 * scheme.h
 *		Partitions, and how a table maps their values to directories.
 *
 * The scheme is the only code that knows that a partition lies in a directory
 * named "a=1/b=x", or as option partition_path says.  Everything else works
 * with a Partition's typed values, and treats its location as an opaque path.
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
 * listed, one that is not complete stands for all the partitions below it.
 */
typedef struct Partition
{
	/*
	 * The location is relative to the table's, and spelled as on disk.  If the
	 * partition has a location of its own, it is absolute, and "entry" says
	 * where option partition_locations has it, counting from 1.
	 */
	char *location;
	int entry;

	int depth; /* how many of the scheme's directories it has gone through */
	int nvalues;
	PartitionValue values[FLEXIBLE_ARRAY_MEMBER]; /* outermost first */
} Partition;

/* Allocates a partition whose location is "" and whose values are zeroed. */
extern Partition *partition_create(int nvalues);
extern Partition *partition_copy(const Partition *partition);

/* Orders partitions by location.  Only a partition equals itself. */
extern int partition_compare(const Partition *a, const Partition *b);

/* Returns a string that all spellings of a partition share: n=3 and n=03. */
extern char *partition_key(const Partition *partition);

typedef struct PathScheme PathScheme;

extern PathScheme *scheme_create(const TableDesc *table);

/* Returns how many directories lead from the location to a partition. */
extern int scheme_depth(const PathScheme *scheme);

/*
 * Is the name of the directory below "parent" the same for every partition?
 * Whatever else lies beside it is then no part of the table.
 */
extern bool scheme_next_name_is_fixed(const PathScheme *scheme,
									  const Partition *parent);

/*
 * If "parent" has a part of a date, returns every name that the directories in
 * it could have.  Returns NIL if there are too many ways to complete the date.
 */
extern List *scheme_possible_names(const PathScheme *scheme,
								   const Partition *parent);

/*
 * Returns the partition in subdirectory "name" of "parent", or NULL if the
 * name does not have the right form.  The values that it has beyond its
 * parent's, which may be none or several, have only their text yet.
 */
extern Partition *scheme_parse_name(const PathScheme *scheme,
									const Partition *parent, const char *name);

/*
 * Converts the text of one of a partition's values, as read_value() does. This
 * is a step of its own because it may run a domain's constraints.
 */
extern bool scheme_read_value(PathScheme *scheme, Partition *partition,
							  int level, ValueProblem *problem);

/* Raises an error if a value would not be read back from its directory. */
extern void scheme_check_value(PathScheme *scheme, int level, Datum value,
							   bool isnull);

/*
 * Returns the name "column=value" without checking it, and so never refuses a
 * value.  Other programs may have spelled the value differently, as in
 * "month=03".
 */
extern char *scheme_usual_name(PathScheme *scheme, int level, Datum value,
							   bool isnull);

/*
 * Returns the location to which we write the partition with these values.  The
 * arrays are indexed by level.
 */
extern char *scheme_print_location(PathScheme *scheme, const Datum *values,
								   const bool *nulls);

/* Does the reverse.  Returns NULL if no complete partition lies there. */
extern Partition *scheme_read_location(PathScheme *scheme,
									   const char *location);

/*
 * Returns where other programs are likely to have put the partition whose
 * first values SQL prints as these strings.  It refuses no value.
 */
extern char *scheme_guess_location(const TableDesc *table, const List *texts);

#endif /* HIVEFDW_LISTING_SCHEME_H */
