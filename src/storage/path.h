/*
 * path.h
 *		Paths in the form that store.h describes, and glob patterns.
 */
#ifndef HIVEFDW_PATH_H
#define HIVEFDW_PATH_H

#include "storage/store.h"

/*
 * Convert a location that a user gave to the form that store.h describes.  A
 * relative path, a ".." or an unknown scheme raises an error.
 */
extern char *path_normalize(const char *location);

/*
 * Strip the scheme and the host or bucket, so that "s3://bucket/a/b" gives
 * "/a/b", and "s3://bucket" gives "".  A local path is returned as it is.
 */
extern const char *path_in_store(const char *path);

/* Join two parts with a slash.  Either part may be empty. */
extern char *path_join(const char *directory, const char *name);

/* path_parent() returns NULL for a root. */
extern char *path_parent(const char *path);
extern const char *path_base(const char *path);

/*
 * Returns the part of "path" below "directory".  That is "" if the two are the
 * same, and NULL if the path lies outside the directory.
 */
extern const char *path_below(const char *path, const char *directory);

/* Is the path the directory, or below it?  Links are not resolved. */
static inline bool
path_is_inside(const char *path, const char *directory)
{
	return path_below(path, directory) != NULL;
}

static inline bool
path_is_local(const char *path)
{
	return path[0] == '/';
}

/* Does Hive skip files and directories of this name? */
static inline bool
path_is_hidden(const char *name)
{
	return name[0] == '_' || name[0] == '.';
}

/*
 * A partition column whose name starts with an underscore has directories such
 * as "_dt=1".  Those are hidden too, unless they match one of the fnmatch()
 * patterns in "unhidden".
 */
#define ANY_UNDERSCORED_PARTITION "_*=*"

extern bool path_is_underscored_partition(const char *name);
extern bool directory_is_hidden(const char *name, const List *unhidden);

/* This also knows the files that Hadoop leaves which hold no finished data. */
extern bool entry_is_hidden(const StoreEntry *entry, const List *unhidden);

/*
 * Globs have *, ?, [a-z] and {a,b}, which match no slash, and **, which does.
 * No wildcard matches a hidden name.
 */
extern bool path_is_glob(const char *path);

/*
 * Returns the directory above the first wildcard, or the path if it has none.
 */
extern char *glob_base(const char *pattern);

/* Could the pattern match "path", a directory above it, or what is in it? */
extern bool glob_reaches(const char *pattern, const char *path);

/*
 * Returns the StoreEntries that match, in order of path.  If a file or
 * directory has exactly the name of the pattern, it is the only match.
 */
extern List *glob_expand(Store *store, const char *pattern,
						 const List *unhidden);

#endif /* HIVEFDW_PATH_H */
