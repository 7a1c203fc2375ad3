/*
 * changeset.h
 *		The net effect of one transaction on one table's directory.
 *
 * The same structure collects a transaction's changes, shows them to its own
 * scans, is written out as the manifest, and is read back for recovery.
 */
#ifndef HIVEFDW_CHANGESET_H
#define HIVEFDW_CHANGESET_H

#include "utils/hsearch.h"

#include "warehouse/marker.h"
#include "warehouse/note.h"

/* In a staging directory, beside the numbered files. */
#define MANIFEST_FILE "manifest"
#define CLEARED_FILE "cleared"

/* The file that a moving load came from. */
typedef struct Source
{
	Store *store;
	char *path;
	char *version;
	char *staged;	/* its place in the staging directory */
	bool is_taken;	/* it is not there yet, but is moved there after commit */
	bool is_linked; /* it is there as a second name of the same file */
	bool is_active; /* false once rolled back */
} Source;

typedef struct StagedFile
{
	char *staged;
	Source *source; /* or NULL */
	char *ticket;	/* from store_prepare_moves() */
} StagedFile;

/* What happens to one name.  Removals come before additions. */
typedef struct Change
{
	char *path;		/* below the location; the hash key */
	List *children; /* Changes */

	bool remove_file;
	char *version; /* of the file to remove, or NULL for any */
	bool remove_directory;
	bool make_directory;
	StagedFile *added;

	bool is_checked; /* see stage.c; not part of the manifest */
} Change;

typedef struct ChangeSet
{
	MemoryContext context;
	char *location;
	char *staging; /* the path of the staging directory, once there is one */

	HTAB *by_path;
	List *changes; /* each directory before what is in it */
	List *sources;

	/* For the directory as a whole, after the above and in this order. */
	Marker *claim;
	bool release;
	TrashNote *drop;

	bool is_cleared; /* the sources and removals have been dealt with */
} ChangeSet;

/* A hash table whose entries begin with their key, a pointer to a string. */
extern HTAB *string_table_create(const char *name, size_t entry_size,
								 MemoryContext context);

extern ChangeSet *changeset_create(const char *location);

/* Of a path below the location; "" is the location itself. */
extern char *change_parent(const char *path);

/* NULL if the name has no Change yet. */
extern Change *changeset_find(const ChangeSet *set, const char *path);
extern Change *changeset_enter(ChangeSet *set, const char *path);

extern bool changeset_is_empty(const ChangeSet *set);
extern bool changeset_removes_files(const ChangeSet *set);

/*
 * Is a file or link that is still on disk to be removed at this path, or above
 * it?  What a link leads to is then no part of the table, though the path may
 * be in use again.
 */
extern bool changeset_unlinks(const ChangeSet *set, const char *path);

/* Applies the changes to the StoreEntries of a directory as it is on disk. */
extern List *changeset_overlay(const ChangeSet *set, Store *store,
							   const char *directory, List *entries);

extern StoreStatus changeset_write(const ChangeSet *set, Store *store);
extern StoreStatus changeset_read(Store *store, const char *location,
								  const char *staging, ChangeSet **set);

/* NULL if the text is no manifest.  Its sources have no store. */
extern ChangeSet *changeset_parse(const char *location, const char *staging,
								  const char *text, size_t length);

/* Hive's name for a file whose own is taken: a.txt, a_copy_1.txt, ... */
extern char *copy_name(const char *path, int copy);

#endif /* HIVEFDW_CHANGESET_H */
