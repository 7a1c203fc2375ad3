/*
 * record.h
 *		The text form of every file that hivefdw keeps for itself.
 */
#ifndef HIVEFDW_RECORD_H
#define HIVEFDW_RECORD_H

#include "storage/store.h"

/* The kinds of record, as their first lines name them. */
#define INSTANCE_KIND "instance"
#define MANIFEST_KIND "manifest"
#define MARKER_KIND "owner"
#define NOTE_KIND "dropped"

extern void record_begin(StringInfo record, const char *kind);

/* Adds a line with a key and its fields.  NULL ends the arguments. */
extern void record_add(StringInfo record, const char *key, ...);
extern void record_end(StringInfo record);

/*
 * Sets *lines to a list of lists of strings.  Returns NULL on success, and
 * otherwise what is wrong with the text.
 */
extern const char *record_parse(const char *kind, const char *text,
								size_t length, List **lines);
extern StoreStatus record_read(Store *store, const char *path,
							   const char *kind, List **lines);

/* Records the failure of a file that parses but makes no sense. */
extern StoreStatus record_damaged(Store *store, const char *path);

/* Does the line have this key, and this many fields after it? */
extern bool record_line_is(const List *line, const char *key, int nfields);

/* Returns the field of the first line with this key and one field, or NULL. */
extern char *record_field(const List *lines, const char *key);

#endif /* HIVEFDW_RECORD_H */
