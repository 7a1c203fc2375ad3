/*
 * publish.h
 *		Carries out what a transaction has committed.
 */
#ifndef HIVEFDW_PUBLISH_H
#define HIVEFDW_PUBLISH_H

#include "warehouse/changeset.h"

/*
 * Needs the exclusive listing lock.  Raises no error.  If it fails or is
 * interrupted, it can be called again with the manifest.
 */
extern StoreStatus publish_changes(ChangeSet *set, Store *store);

/* The step that publishes the file that a change adds. */
extern StoreStep *move_step(const ChangeSet *set, const Change *change);

/* Removes a staging directory, and the control directory if that is all. */
extern StoreStatus remove_staging(Store *store, const char *staging);

/* Moves a marked directory into the trash, or out of it.  Flushes nothing. */
extern StoreStatus move_marked_directory(Store *store, const char *from,
										 const char *to);

/* Removes a directory in the trash, and the trash itself if that is all. */
extern StoreStatus purge_trash_entry(Store *store, const char *entry);

#endif /* HIVEFDW_PUBLISH_H */
