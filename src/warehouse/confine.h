/*
 * confine.h
 *		Keeps a reader who relies on allowed_locations inside those roots.
 *
 * Each check raises an error if it fails.
 */
#ifndef HIVEFDW_CONFINE_H
#define HIVEFDW_CONFINE_H

#include "storage/store.h"

typedef struct Confinement Confinement;

/* Also checks the location, which may be a glob, as far as it is spelled. */
extern Confinement *confine_begin(Oid serverid, Store *store,
								  const char *location);

/* For a StoreEntry that the location names. */
extern void confine_root(Confinement *confinement, const StoreEntry *entry);

/* For all the StoreEntries of such a directory, or of one below it. */
extern void confine_listing(Confinement *confinement, const char *directory,
							const List *entries);

/* Those of all of this database's servers, without links. */
extern List *all_warehouses(void);
extern bool is_in_warehouse(const char *path);

/* Does the path go through a control directory or the trash? */
extern bool path_is_reserved(const char *path);

#endif /* HIVEFDW_CONFINE_H */
