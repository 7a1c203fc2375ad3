/*
 * listed.h
 *		Looks up many files of one directory by name.
 *
 * One listing costs a remote store far less than a request for each file.
 */
#ifndef HIVEFDW_WAREHOUSE_LISTED_H
#define HIVEFDW_WAREHOUSE_LISTED_H

#include "utils/hsearch.h"

#include "storage/store.h"

/* A missing directory gives an empty table. */
extern StoreStatus list_by_name(Store *store, const char *directory,
								HTAB **files);

/* Returns the entry that has the last component of the path, or NULL. */
extern StoreEntry *find_listed(HTAB *files, const char *path);

#endif /* HIVEFDW_WAREHOUSE_LISTED_H */
