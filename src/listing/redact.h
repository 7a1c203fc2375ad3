/*
 * redact.h
 *		Keeps paths out of the messages to a role that may not read them.
 *
 * A path below a table's location spells out the partition columns and
 * _filename.  A role that reaches the table through a view, a parent or a
 * grant on other columns is shown "<location>/..." in its place.
 */
#ifndef HIVEFDW_LISTING_REDACT_H
#define HIVEFDW_LISTING_REDACT_H

#include "table/table.h"

/*
 * Returns the directory below which the current role may see no name, or NULL
 * if it may see all of the table's paths.
 */
extern const char *hidden_directory(const TableDesc *table);

/* Returns a path as a message may show it; "hidden" is from the above. */
extern const char *shown_path(const char *hidden, const char *path);

/*
 * Stores and codecs know nothing of roles.  Between the two calls below, their
 * messages are rewritten as they are raised.  A Redaction lives on the stack,
 * like the error context callback that it is.
 */
typedef struct Redaction
{
	ErrorContextCallback callback;
	const char *directory;	  /* from hidden_directory() */
	const ColumnDesc *column; /* set while its input function may be running */
} Redaction;

extern void redaction_begin(Redaction *redaction, const char *hidden);
extern void redaction_end(Redaction *redaction);

#endif /* HIVEFDW_LISTING_REDACT_H */
