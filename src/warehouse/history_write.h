/*
 * history_write.h
 *		Adds a commit to the history of a managed table.
 */
#ifndef HIVEFDW_HISTORY_WRITE_H
#define HIVEFDW_HISTORY_WRITE_H

#include "warehouse/pending.h"

/*
 * Decides whether the commit belongs in a history, and prepares to keep the
 * files that it removes.  Call this before the manifest is written.  "staging"
 * is the path of the staging directory, even if there was no room to make it.
 */
extern StoreStatus history_prepare(PendingDirectory *pending,
								   const char *staging);

/* Appends the paths that must be durable before a file is removed. */
extern List *history_unsynced_paths(List *paths, const ChangeSet *set);

/*
 * Adds the record and the row.  The caller holds the exclusive listing lock.
 */
extern StoreStatus history_add(PendingDirectory *pending);

/* Tells a manifest that was read back where its record is. */
extern void history_find_record(ChangeSet *set);

#endif /* HIVEFDW_HISTORY_WRITE_H */
