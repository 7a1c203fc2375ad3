/*
 * recovery.c
 *		Finishes or discards what other transactions left in a directory.
 *
 * There is no recovery process.  Whoever next uses a table looks for staging
 * directories, which are named
 *
 *		stage-<digest>-<token>
 *
 * The token stands for a transaction.  The digest is of the location, under
 * this database's identity.  A staging directory with another digest belongs
 * to a copy of the database, or to a table that spells the location
 * differently, so the lack of a row in our journal says nothing about it.
 *
 * Finishing a commit writes no row, so a read-only transaction can do it.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "commands/extension.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "storage/path.h"
#include "warehouse/history_write.h"
#include "warehouse/identity.h"
#include "warehouse/journal.h"
#include "warehouse/keep.h"
#include "warehouse/lock.h"
#include "warehouse/manifest.h"
#include "warehouse/publish.h"
#include "warehouse/recovery.h"
#include "warehouse/undo.h"

#define STAGING_PREFIX "stage-"
#define DIGEST_LENGTH 16

/* This is NULL until the transaction stages something. */
static char *our_token;

static char *
our_prefix(const char *location)
{
	return psprintf(STAGING_PREFIX "%.*s-", DIGEST_LENGTH,
					identity_digest(location));
}

/*
 * A token ends in the OID of the extension, whose journal alone knows whether
 * the transaction committed.  The tokens of release 1.0 lack this suffix.
 */
static char *
token_suffix(void)
{
	return psprintf(".%u", get_extension_oid("hivefdw", true));
}

/* Was the journal that knew this token dropped, along with the extension? */
static bool
is_from_dropped_journal(const char *name)
{
	const char *suffix = strchr(name, '.');

	return suffix != NULL && strcmp(suffix, token_suffix()) != 0;
}

static bool
has_prefix(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) == 0;
}

char *
staging_path(const char *location)
{
	if (our_token == NULL)
	{
		ResourceOwner owner = CurrentResourceOwner;
		char *token =
			MemoryContextStrdup(TopTransactionContext,
								psprintf("%s%s", random_id(), token_suffix()));

		/* The lock must outlast any savepoint. */
		CurrentResourceOwner = TopTransactionResourceOwner;
		name_lock(LOCK_TOKEN, token, ExclusiveLock);
		CurrentResourceOwner = owner;
		undo_clear_at_end(&our_token);
		our_token = token;
	}
	return path_join(path_join(location, CONTROL_DIRECTORY),
					 psprintf("%s%s", our_prefix(location), our_token));
}

/* Gets the StoreEntries of other transactions' staging directories. */
static StoreStatus
list_staging(Store *store, const char *location, List **found)
{
	List *entries;
	ListCell *cell;

	*found = NIL;
	if (store_try_list(store, path_join(location, CONTROL_DIRECTORY),
					   &entries) == STORE_FAILED)
		return STORE_FAILED;

	foreach(cell, entries)
	{
		StoreEntry *entry = lfirst(cell);

		if (entry->is_directory && !entry->is_link &&
			has_prefix(entry->name, STAGING_PREFIX) &&
			(our_token == NULL ||
			 strcmp(staging_token(entry->name), our_token) != 0))
			*found = lappend(*found, entry);
	}
	return STORE_OK;
}

/*
 * Returns the staging directory whose transaction committed, or NULL.  There
 * cannot be two, since each commit first finishes the one before.
 */
static StoreEntry *
find_committed(const char *location, const List *staging)
{
	const ListCell *row;
	const ListCell *cell;

	if (staging == NIL)
		return NULL;
	foreach(row, journal_commits(location))
	{
		foreach(cell, staging)
		{
			StoreEntry *entry = lfirst(cell);

			if (strcmp(entry->name, ((CommitRow *) lfirst(row))->staging) == 0)
				return entry;
		}
	}
	return NULL;
}

static StoreStatus
finish_staging(Store *store, const char *location, const char *staging)
{
	ChangeSet *set;
	StoreStatus status;

	/* A standby shares the files, but only the primary changes them. */
	Assert(!RecoveryInProgress());

	name_lock(LOCK_LISTING, location, ExclusiveLock);
	status = manifest_read(store, location, staging, &set);
	if (status == STORE_OK)
	{
		history_find_record(set);
		status = publish_changes(set, store);
	}
	else if (status == STORE_MISSING)
		status = remove_staging(store, staging);
	name_unlock(LOCK_LISTING, location, ExclusiveLock);
	return status;
}

static StoreStatus
discard_staging(Store *store, const char *location, const char *staging)
{
	ChangeSet *set;
	ListCell *cell;

	Assert(name_is_locked(LOCK_TOKEN, staging_token(staging), ExclusiveLock));
	if (manifest_read(store, location, staging, &set) == STORE_OK)
	{
		foreach(cell, set->changes)
		{
			const Change *change = lfirst(cell);

			if (change->added != NULL)
				store_cancel_move(store, path_join(location, change->path),
								  change->added->ticket);
		}
	}
	if (store_remove_tree(
			store, removed_directory(location, staging_token(staging))) ==
		STORE_FAILED)
		return STORE_FAILED;
	return remove_staging(store, staging);
}

/*
 * A transaction is over if its token can be locked.  Only after that does the
 * lack of a row prove that it did not commit.
 */
static void
discard_if_abandoned(Store *store, const char *location, StoreEntry *staging)
{
	const char *token = staging_token(staging->name);

	if (!name_try_lock(LOCK_TOKEN, token, ExclusiveLock))
		return;
	if (find_committed(location, list_make1(staging)) == NULL &&
		discard_staging(store, location, staging->path) != STORE_OK)
		store_report(store, WARNING);
	name_unlock(LOCK_TOKEN, token, ExclusiveLock);
}

/*
 * Discards a staging directory of which our journal knows nothing, but only if
 * it has no manifest, for then it cannot have committed.
 */
static void
discard_foreign(Store *store, const StoreEntry *staging, const char *origin)
{
	if (store_stat(store, path_join(staging->path, MANIFEST_FILE)) != NULL)
		ereport(
			WARNING,
			(errcode(ERRCODE_OBJECT_IN_USE),
			 errmsg("keeping \"%s\", which %s left", staging->path, origin),
			 errdetail(
				 "It may hold rows that were committed but not published.")));
	else if (remove_staging(store, staging->path) != STORE_OK)
		store_report(store, WARNING);
}

static void
discard_leftovers(Store *store, const char *location, const List *staging,
				  RecoveryMode mode)
{
	char *prefix = our_prefix(location);
	const ListCell *cell;

	foreach(cell, staging)
	{
		StoreEntry *entry = lfirst(cell);

		if (!has_prefix(entry->name, prefix))
		{
			if (mode == RECOVERY_ADOPT)
				discard_foreign(store, entry, "another database");
		}
		else if (is_from_dropped_journal(entry->name))
			discard_foreign(store, entry,
							"an earlier installation of hivefdw");
		else
			discard_if_abandoned(store, location, entry);
	}
}

/* Returns why we may not finish a commit, or NULL if we may. */
static const char *
why_not_finish(const char *location, const StoreEntry *staging,
			   RecoveryMode mode)
{
	if (RecoveryInProgress())
		return "this server is a standby";
	if (mode != RECOVERY_ADOPT &&
		!has_prefix(staging->name, our_prefix(location)))
		return "it needs hivefdw.adopt() first, since this database is a copy";
	return NULL;
}

StoreStatus
recover_and_lock(Store *store, const char *location, RecoveryMode mode,
				 ChangeSet **unfinished)
{
	char *tried = "";
	const char *problem = NULL;
	int sqlstate = ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
	List *staging;

	/* After each attempt to finish a commit, we look again. */
	*unfinished = NULL;
	for (;;)
	{
		StoreEntry *committed;

		name_lock(LOCK_LISTING, location, ShareLock);
		if (list_staging(store, location, &staging) != STORE_OK)
			return STORE_FAILED;
		committed = find_committed(location, staging);
		if (committed == NULL)
			break;

		/* If it is the one that we have just tried, "problem" says why. */
		if (strcmp(committed->name, tried) != 0)
			problem = why_not_finish(location, committed, mode);
		if (problem != NULL)
		{
			if (manifest_read(store, location, committed->path, unfinished) ==
				STORE_FAILED)
				return STORE_FAILED;
			(void) store_fail(
				store, STORE_FAILED, sqlstate,
				"could not finish a committed change to \"%s\": %s", location,
				problem);
			return STORE_OK;
		}

		/* Upgrading the lock could deadlock with another reader. */
		name_unlock(LOCK_LISTING, location, ShareLock);
		tried = committed->name;
		(void) finish_staging(store, location, committed->path);
		problem = pstrdup(store_error_message(store));
		if (store_error_code(store) == ERRCODE_DISK_FULL)
			sqlstate = ERRCODE_DISK_FULL;
	}

	if (staging != NIL && mode != RECOVERY_FINISH && journal_exists())
		discard_leftovers(store, location, staging, mode);
	return STORE_OK;
}

StoreStatus
recover_location(Store *store, const char *location, RecoveryMode mode)
{
	ChangeSet *unfinished;
	StoreStatus status = recover_and_lock(store, location, mode, &unfinished);

	name_unlock(LOCK_LISTING, location, ShareLock);
	return unfinished != NULL ? STORE_FAILED : status;
}

/*
 * If the directory came back with the staging of its DROP, recovery would drop
 * it again.
 */
StoreStatus
remove_drop_staging(Store *store, const char *entry)
{
	List *staging;
	StoreStatus status = list_staging(store, entry, &staging);
	ListCell *cell;

	foreach(cell, staging)
	{
		const char *path = ((StoreEntry *) lfirst(cell))->path;
		ChangeSet *set;

		status = manifest_read(store, entry, path, &set);
		if (status == STORE_MISSING ||
			(status == STORE_OK && set->drop != NULL))
			status = remove_staging(store, path);
		if (status != STORE_OK)
			break;
	}
	return status;
}
