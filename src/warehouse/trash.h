/*
 * trash.h
 *		The directories of dropped tables, until they expire.
 */
#ifndef HIVEFDW_TRASH_H
#define HIVEFDW_TRASH_H

#include "warehouse/note.h"

/* hivefdw.trash_retention, in seconds. */
extern int trash_retention;
extern void define_trash_settings(void);

/* The store for a path on a server that may be gone; NULL if out of reach. */
extern Store *store_by_server_name(const char *path, const char *server);

/* Is the dropped table's directory still to be had? */
extern bool trash_holds(Store *store, const TrashNote *note);

/* Raises the store's failure, that of a full disk, as that of a DROP. */
extern void report_no_room_for_trash(const Store *store);

/* Remove expired directories: some, at a commit, or all, which are counted. */
extern void trash_sweep_some(void);
extern int trash_sweep_all(void);

#endif /* HIVEFDW_TRASH_H */
