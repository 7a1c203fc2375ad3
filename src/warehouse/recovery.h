/*
 * recovery.h
 *		Finishes or discards what other transactions left in a directory.
 */
#ifndef HIVEFDW_RECOVERY_H
#define HIVEFDW_RECOVERY_H

#include "warehouse/changeset.h"

/* How far recovery goes.  Each mode includes the one before. */
typedef enum RecoveryMode
{
	RECOVERY_FINISH,  /* finish what this database committed */
	RECOVERY_DISCARD, /* discard what it did not */
	RECOVERY_ADOPT	  /* treat what its original committed as its own */
} RecoveryMode;

/*
 * Returns the path of this transaction's staging directory in a location.  The
 * first call locks the transaction's token.
 */
extern char *staging_path(const char *location);

/*
 * Recovers a location, and returns with its shared listing lock held, even on
 * failure. *unfinished is set to a commit that we could not or may not
 * publish, or to NULL.
 */
extern StoreStatus recover_and_lock(Store *store, const char *location,
									RecoveryMode mode, ChangeSet **unfinished);

/* Does the same, but keeps no lock, and fails if a commit stays unfinished. */
extern StoreStatus recover_location(Store *store, const char *location,
									RecoveryMode mode);

/* Removes what a finished DROP may have left in a directory in the trash. */
extern StoreStatus remove_drop_staging(Store *store, const char *entry);

#endif /* HIVEFDW_RECOVERY_H */
