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

/*
 * Begins by checking the location, or the part of a glob before its wildcards.
 */
extern Confinement *confine_begin(Oid serverid, Store *store,
								  const char *location);

/* Checks a StoreEntry that the location names. */
extern void confine_root(Confinement *confinement, const StoreEntry *entry);

/* Checks all the StoreEntries of such a directory, or of one below it. */
extern void confine_listing(Confinement *confinement, const char *directory,
							const List *entries);

#endif /* HIVEFDW_CONFINE_H */
