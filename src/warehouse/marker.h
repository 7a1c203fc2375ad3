/*
 * marker.h
 *		The file that says which table a managed directory belongs to.
 */
#ifndef HIVEFDW_MARKER_H
#define HIVEFDW_MARKER_H

#include "storage/store.h"

/*
 * This directory in a table's location holds the marker, the staging
 * directories, and the note of a DROP.
 */
#define CONTROL_DIRECTORY "_hivefdw"
#define MARKER_FILE CONTROL_DIRECTORY "/owner"
#define NOTE_FILE CONTROL_DIRECTORY "/dropped"

/* The trash lies beside a table's location. */
#define TRASH_DIRECTORY ".hivefdw-trash"

typedef struct Marker
{
	char *table_id;
	char *identity; /* of the database; see identity.c */
	Oid relid;
} Marker;

/*
 * Makes the marker for a table of this database, in the transaction's memory.
 */
extern Marker *marker_make(const char *table_id, Oid relid);

extern StringInfo marker_format(const Marker *marker);

/* Returns NULL if the text is no marker. */
extern Marker *marker_parse(const char *text);

/* *marker is NULL unless the status is STORE_OK. */
extern StoreStatus marker_read(Store *store, const char *directory,
							   Marker **marker);

/*
 * Returns the nearest directory at or above "path" that has a marker, or NULL.
 */
extern char *marker_find_above(Store *store, const char *path);

/* Each of these returns false for a NULL marker. */
extern bool marker_has_id(const Marker *marker, const char *table_id);
extern bool marker_is_ours(const Marker *marker);
extern bool marker_equals(const Marker *a, const Marker *b);
extern bool marker_is_at(Store *store, const char *directory,
						 const Marker *marker);

/*
 * Was the marker left by a table of this database that no longer has that id?
 * The answer holds only under the id's LOCK_TABLE_ID, because a transaction
 * that gives the directory to a new table replaces the marker only at commit.
 */
extern bool marker_is_stale(const Marker *marker);

#endif /* HIVEFDW_MARKER_H */
