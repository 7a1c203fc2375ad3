/*
 * partition_path.h
 *		Option partition_path: the directories of a partition, as a template.
 *
 * A template such as "{region}/{day:YYYY/MM/DD}" is compiled into a row of
 * parts.  Matching a path against them gives each column's text, and matching
 * a column's text against its own parts gives the pieces of a path.
 */
#ifndef HIVEFDW_TABLE_PARTITION_PATH_H
#define HIVEFDW_TABLE_PARTITION_PATH_H

#include "table/table.h"

typedef enum PathPartKind
{
	PART_BYTE,	  /* one given byte, which may be a slash */
	PART_NUMBER,  /* a field of a date, or an integer */
	PART_LETTERS, /* the name of a month or a weekday */
	PART_VALUE,	  /* any text without a slash, escaped as by Hive */
	PART_IMPLIED  /* text that a column's value has, and the path has not */
} PathPartKind;

#define NO_COLUMN (-1)

/* This is implied after the text of a timestamptz that has a date template. */
#define IMPLIED_ZONE " +00"

typedef struct PathPart
{
	PathPartKind kind;
	int level; /* of the partition column that it belongs to, or NO_COLUMN */
	Span text; /* of PART_BYTE and PART_IMPLIED */

	/* A PART_NUMBER has this many digits, and a value in this range. */
	int min_digits;
	int max_digits;
	int lowest;
	int highest; /* 0 if there is no limit */
} PathPart;

/* What a template says of one column. */
typedef struct PathColumn
{
	char *name;
	char *format; /* the date template, in the server's encoding; or NULL */
	bool has_year;
	bool has_time;
	int width; /* an integer is padded with zeros to this many digits */
} PathColumn;

typedef struct PartitionPath
{
	int nparts;
	PathPart *parts;
	int ndirectories;
	List *columns; /* PathColumns, by level */
} PartitionPath;

/*
 * Returns NULL if the option is not given.  The columns are in the order in
 * which the template first names them.
 */
extern PartitionPath *partition_path_parse(List *options);

/*
 * Fits the template to the table's partition columns, and gives the date
 * templates to the columns that are to be read by them.
 */
extern PartitionPath *partition_path_bind(TableDesc *table);

/*
 * Returns n for a template of n zeros, or of one date field of n digits.  For
 * any other, which an integer column cannot take, it returns 0.
 */
extern int partition_path_width(const char *template);

/* Returns how many parts the first "depth" directories have. */
extern int partition_path_length(const PartitionPath *path, int depth);

/* Returns how many leading columns are known from that many directories. */
extern int partition_path_known(const PartitionPath *path, int depth);

/*
 * Matches a relative path with the first "depth" directories of the template,
 * and returns false unless it fits in exactly one way.  "texts" gets the text
 * of each column, with NULL data for Hive's default partition.
 */
extern bool partition_path_match(const PartitionPath *path, int depth,
								 const char *location, Span *texts);

/*
 * Returns the path for these texts of all columns.  If one of them does not
 * have the form that the template asks for, returns NULL and sets *bad_level.
 */
extern char *partition_path_print(const PartitionPath *path, char **texts,
								  int *bad_level);

#endif /* HIVEFDW_TABLE_PARTITION_PATH_H */
