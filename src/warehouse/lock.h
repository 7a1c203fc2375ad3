/*
 * lock.h
 *		Heavyweight locks on things that have a name but no OID.
 */
#ifndef HIVEFDW_LOCK_H
#define HIVEFDW_LOCK_H

#include "storage/lockdefs.h"

/* These show in pg_locks as the objsubid of advisory locks. */
typedef enum NameLock
{
	/* On a location: shared while it is listed, exclusive while publishing. */
	LOCK_LISTING = 0x4801,

	/*
	 * On a token: held by the transaction whose staging directories have it.
	 */
	LOCK_TOKEN,

	/*
	 * On a table_id: held by a transaction that restores, adopts, takes over
	 * or purges the directory with that marker.
	 */
	LOCK_TABLE_ID,

	/* On a path: held by a transaction that moves files from there. */
	LOCK_SOURCE,

	/*
	 * On a location without links, across all databases: held while a rollback
	 * would move the directory back to the trash.
	 */
	LOCK_RESTORE,

	/* On a location: held by a transaction that replaces files there. */
	LOCK_REWRITE
} NameLock;

extern int64 name_hash(const char *name);

extern void name_lock(NameLock kind, const char *name, LOCKMODE mode);
extern bool name_try_lock(NameLock kind, const char *name, LOCKMODE mode);
extern void name_unlock(NameLock kind, const char *name, LOCKMODE mode);

/* For assertions: does this process hold the lock in this very mode? */
extern bool name_is_locked(NameLock kind, const char *name, LOCKMODE mode);

#endif /* HIVEFDW_LOCK_H */
