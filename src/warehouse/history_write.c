/*
 * history_write.c
 *		Adds a commit to the history of a managed table.
 *
 * The record is written before the transaction commits, so a standby that
 * finds a file changed always finds the record of that change too.  The record
 * of a transaction that then fails misleads nobody, since it only leads a
 * reader to undo what was never done, and the next commit replaces it.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/timestamp.h"

#include "storage/path.h"
#include "warehouse/history_write.h"
#include "warehouse/journal.h"
#include "warehouse/keep.h"
#include "warehouse/lock.h"
#include "warehouse/manifest.h"
#include "warehouse/undo.h"

static HistoryRow
count_files(const ChangeSet *set)
{
	HistoryRow row = {0};
	ListCell *cell;

	foreach(cell, set->changes)
	{
		const Change *change = lfirst(cell);

		if (change->added != NULL)
		{
			row.files_added++;
			row.bytes_added += change->added->size;
		}
		if (change_removes_data(change))
		{
			row.files_removed++;
			row.bytes_removed += change->size;
		}
	}
	return row;
}

static StoreStatus
undo_tree(Store *store, const char *path, const char *unused)
{
	return store_remove_tree(store, path);
}

static StoreStatus
undo_record(Store *store, const char *path, const char *unused)
{
	return store_remove_file(store, path, NULL);
}

static bool
is_any_row(const HistoryRow *row, void *unused)
{
	return true;
}

static HistoryRow *
latest_row(const char *table_id, const char *location)
{
	HistoryRow *row;

	(void) journal_history(table_id, location, is_any_row, NULL, &row);
	return row;
}

/*
 * The former owner of an adopted directory may have made commits that our
 * journal lacks, as after a failover.  Taking back only the others would give
 * rows that the table never had.
 */
static void
check_adopted_history(PendingDirectory *pending)
{
	ChangeSet *set = pending->set;
	const HistoryRow *row = latest_row(set->claim->table_id, set->location);

	if (row == NULL ||
		store_stat(pending->store,
				   record_path(set->location, next_record_name(row->token))) ==
			NULL)
		return;

	/* The new record replaces the first of theirs, for any standby of ours. */
	set->closes_history = true;
	if (pending->operations == NULL)
	{
		pending->operations = "adopt";
		pending->role = GetOuterUserId();
	}
}

StoreStatus
history_prepare(PendingDirectory *pending, const char *staging)
{
	ChangeSet *set = pending->set;
	const Marker *marker = set->claim != NULL ? set->claim : pending->marker;
	HistoryRow counts = count_files(set);

	if (set->claim != NULL && !marker_is_ours(pending->marker))
		check_adopted_history(pending);
	if (pending->operations == NULL || marker == NULL || set->release ||
		(counts.files_added + counts.files_removed == 0 &&
		 !set->closes_history) ||
		(set->drop != NULL && !note_has_retention(set->drop)) ||
		!journal_has_history())
		return STORE_OK;

	set->table_id = marker->table_id;
	set->token = staging_token(staging);
	set->has_retention = pending->retention > 0;
	set->expires = GetCurrentTimestamp() + pending->retention * USECS_PER_SEC;
	if (counts.files_removed == 0 || set->staging == NULL)
		return STORE_OK;
	undo_add(undo_tree, pending->store,
			 removed_directory(set->location, set->token), NULL);
	return keep_prepare(set, pending->store);
}

List *
history_unsynced_paths(List *paths, const ChangeSet *set)
{
	char *directory;

	if (set->token == NULL || count_files(set).files_removed == 0)
		return paths;
	directory = removed_directory(set->location, set->token);
	return lappend(lappend(paths, directory), path_parent(directory));
}

/*
 * Under SERIALIZABLE, this is the moment of the write.  A reader that listed
 * the table earlier holds a predicate lock on it, and one that lists it later
 * finds our row (snapshot.c).
 */
static void
check_serializable_readers(Oid relid)
{
	Relation rel;

	if (!IsolationIsSerializable() ||
		(rel = try_relation_open(relid, AccessShareLock)) == NULL)
		return;
	CheckForSerializableConflictIn(rel, NULL, InvalidBlockNumber);
	relation_close(rel, AccessShareLock);
}

StoreStatus
history_add(PendingDirectory *pending)
{
	ChangeSet *set = pending->set;
	const HistoryRow *previous;
	HistoryRow row;

	Assert(name_is_locked(LOCK_LISTING, set->location, ExclusiveLock));
	if (set->release && pending->marker != NULL)
		journal_move_history(pending->marker->table_id, set->location, NULL);
	if (set->token == NULL)
		return STORE_OK;
	check_serializable_readers(pending->relid);

	row = count_files(set);
	row.table_id = set->table_id;
	row.location = set->location;
	row.server = pending->server;
	row.token = set->token;
	row.xid = GetTopFullTransactionId();
	row.committed = GetCurrentTimestamp();
	row.expires = set->expires;
	row.closes_history = set->closes_history;
	row.role = pending->role;
	row.operation = pending->operations;

	previous = latest_row(set->table_id, set->location);
	row.record = previous != NULL ? next_record_name(previous->token) :
									first_record_name(set->table_id);
	if (previous != NULL)
	{
		row.number = previous->number + 1;
		row.committed = Max(row.committed, previous->committed + 1);

		/*
		 * A commit that expires takes the earlier ones with it.  One that
		 * removed nothing has no reason to hasten that.
		 */
		if (row.files_removed == 0 && !previous->is_purged)
			row.expires = Max(row.expires, previous->expires);
	}

	if (set->staging == NULL)
		row.record = NULL;
	else
	{
		set->record = record_path(set->location, row.record);
		undo_add(undo_record, pending->store, set->record, NULL);
		if (manifest_write_record(set, pending->store) != STORE_OK)
			return STORE_FAILED;
	}
	journal_add_history(&row);
	return STORE_OK;
}

void
history_find_record(ChangeSet *set)
{
	const HistoryRow *row =
		set->token != NULL ? latest_row(set->table_id, set->location) : NULL;

	if (row != NULL && row->record != NULL &&
		strcmp(row->token, set->token) == 0)
		set->record = record_path(set->location, row->record);
}
