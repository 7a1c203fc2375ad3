/*
 * local.h
 *		The store on the database server's own disks.
 */
#ifndef HIVEFDW_STORAGE_LOCAL_LOCAL_H
#define HIVEFDW_STORAGE_LOCAL_LOCAL_H

#include "storage/routine.h"

extern const StoreRoutine local_routine;

extern Store *local_open(void);

/*
 * What only a local disk can do.  These accept any store or path, and for a
 * remote one give the answer that makes the caller do nothing special.
 */

/* The path without symbolic links, as far as it exists. */
extern char *local_resolve(const char *path);

/*
 * Is "file" what lies at "resolved", reached through no link at all?  Unlike
 * local_resolve(), this cannot be misled by changing links while it runs.
 */
extern bool local_is_at(const StoreEntry *file, const char *resolved);

/* Gives a file a second name, if the file system allows it. */
extern bool local_link(const char *from, const char *to);

/* Could we create and remove entries in the directory? */
extern StoreStatus local_check_writable(Store *store, const char *directory);

/* Could we take the file or directory out of its parent? */
extern StoreStatus local_check_removable(Store *store, const char *path);

/* Could a rename get from one directory to the other? */
extern bool local_same_mount(const char *a, const char *b);

/* Shared by local.c, which reads, and local_change.c. */
extern StoreStatus local_fail(Store *store, const char *action,
							  const char *path);
extern MemoryContext local_open_file(const char *path, int flags, int **fd);
extern StoreWriter *local_begin_write(Store *store, const char *path);
extern void local_write(StoreWriter *base, const char *data, size_t size);
extern void local_end_write(StoreWriter *base);
extern StoreStatus local_put(Store *store, const char *path,
							 const StringInfoData *content, bool replace);
extern StoreStatus local_make_directory(Store *store, const char *path);
extern StoreStatus local_move(Store *store, const char *from, const char *to);
extern StoreStatus local_remove_file(Store *store, const char *path);
extern StoreStatus local_remove_directory(Store *store, const char *path);
extern StoreStatus local_remove_tree(Store *store, const char *path);
extern StoreStatus local_sync(Store *store, const List *paths);

#endif /* HIVEFDW_STORAGE_LOCAL_LOCAL_H */
