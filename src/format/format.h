/*
 * format.h
 *		What each file format supplies.
 *
 * A format is a folder with one FormatRoutine, and a line in format_list.h.
 * The scan and the writer know a format only through these callbacks.
 *
 * Whatever a callback allocates lives in the memory context in which it was
 * called, unless its comment says otherwise.  Open files are released when
 * their context is reset, so an error needs no cleanup.
 */
#ifndef HIVEFDW_FORMAT_FORMAT_H
#define HIVEFDW_FORMAT_FORMAT_H

#include "table/options.h"
#include "table/table.h"

typedef struct FormatRoutine
{
	/* The values of option "format" that choose it, ending with NULL. */
	const char *const *names;

	/* The options that it has beyond those of every table. */
	const ValidOption *options;

	/*
	 * Check those options, and return them in a struct of the format's own.  A
	 * format that stores values as text also fills in *syntax.  The table has
	 * no columns yet.
	 */
	const void *(*parse_options)(const TableDesc *table, ValueSyntax *syntax);

	/* Does a column find its values by its name, rather than its position? */
	bool (*binds_by_name)(const TableDesc *table);
} FormatRoutine;

#endif /* HIVEFDW_FORMAT_FORMAT_H */
