/*
 * lock.c
 *		Heavyweight locks on things that have a name but no OID.
 *
 * They are advisory locks on a hash of the name.  The last field of the tag
 * has values that PostgreSQL's functions for advisory locks never use, so no
 * user's lock can collide with them.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lock.h"

#include "warehouse/lock.h"

int64
name_hash(const char *name)
{
	return (int64) hash_bytes_extended((const unsigned char *) name,
									   (int) strlen(name), 0);
}

static LOCKTAG
make_tag(NameLock kind, const char *name)
{
	uint64 hash = (uint64) name_hash(name);
	LOCKTAG tag;

	SET_LOCKTAG_ADVISORY(tag, kind == LOCK_RESTORE ? InvalidOid : MyDatabaseId,
						 (uint32) (hash >> 32), (uint32) hash, kind);
	return tag;
}

void
name_lock(NameLock kind, const char *name, LOCKMODE mode)
{
	LOCKTAG tag = make_tag(kind, name);

	(void) LockAcquire(&tag, mode, false, false);
}

bool
name_try_lock(NameLock kind, const char *name, LOCKMODE mode)
{
	LOCKTAG tag = make_tag(kind, name);

	return LockAcquire(&tag, mode, false, true) != LOCKACQUIRE_NOT_AVAIL;
}

void
name_unlock(NameLock kind, const char *name, LOCKMODE mode)
{
	LOCKTAG tag = make_tag(kind, name);

	(void) LockRelease(&tag, mode, false);
}

bool
name_is_locked(NameLock kind, const char *name, LOCKMODE mode)
{
	LOCKTAG tag = make_tag(kind, name);
	LockAcquireResult result = LockAcquire(&tag, mode, false, true);

	if (result != LOCKACQUIRE_NOT_AVAIL)
		(void) LockRelease(&tag, mode, false);
	return result == LOCKACQUIRE_ALREADY_HELD ||
		   result == LOCKACQUIRE_ALREADY_CLEAR;
}
