/*
 * history.c
 *		Reads what the recent commits did to a managed table.
 *
 * Each commit leaves a row in hivefdw.history_journal, and a record in the
 * table's directory (keep.c).  The row has the transaction's id, so a snapshot
 * sees the commit exactly when it would see a heap row of that transaction.
 *
 * A transaction holds the exclusive listing lock from before it adds its row
 * until it has become visible.  Every snapshot therefore sees a table's
 * commits up to some point, and none after that.  We read the rows backwards
 * and stop at that point, so the length of the history costs a reader nothing.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "storage/path.h"
#include "warehouse/history.h"
#include "warehouse/keep.h"
#include "warehouse/manifest.h"
#include "warehouse/pending.h"
#include "warehouse/undo.h"

/* The commits along one trail, which a late reader has had to look through. */
typedef struct FollowedTrail
{
	char *trail;
	HistoryCursor cursor;
	List *commits;
} FollowedTrail;

/* This lasts as long as the transaction. */
static List *followed_trails;

static bool
is_visible(const HistoryRow *row, void *arg)
{
	Snapshot snapshot = arg;

	return snapshot == NULL || history_row_is_ancient(row) ||
		   !XidInMVCCSnapshot(XidFromFullTransactionId(row->xid), snapshot);
}

List *
history_rows_after(const TableDesc *table, Snapshot snapshot, char **trail)
{
	HistoryRow *last;
	List *rows;

	Assert(table->managed && (snapshot == NULL || IsMVCCSnapshot(snapshot)));
	rows = journal_history(table->table_id, table->location, is_visible,
						   snapshot, &last);
	if (trail != NULL)
		*trail =
			record_path(table->location,
						last != NULL ? next_record_name(last->token) :
									   first_record_name(table->table_id));
	return rows;
}

static bool
has_expired(const HistoryRow *row, void *now)
{
	return row->record == NULL || row->closes_history ||
		   row->expires <= *(TimestampTz *) now;
}

List *
history_rows_kept(const TableDesc *table, HistoryRow **expired)
{
	TimestampTz now = GetCurrentTimestamp();

	return journal_history(table->table_id, table->location, has_expired, &now,
						   expired);
}

static bool
ends_search_for_files(const HistoryRow *row, void *unused)
{
	return row->record == NULL || row->closes_history ||
		   row->files_removed > 0;
}

bool
history_has_files(const TableDesc *table)
{
	const PendingDirectory *pending = pending_find(table->location);
	HistoryRow *row;

	if (pending != NULL && changeset_removes_files(pending->set))
		return true;
	(void) journal_history(table->table_id, table->location,
						   ends_search_for_files, NULL, &row);
	return row != NULL && row->record != NULL && !row->closes_history;
}

/* Returns NULL if there is no such record. */
static ChangeSet *
read_record(Store *store, const char *location, const char *path)
{
	ChangeSet *commit;

	CHECK_FOR_INTERRUPTS();
	if (manifest_read_record(store, location, path, &commit) == STORE_FAILED)
		store_report(store, ERROR);
	return commit;
}

List *
history_read(const TableDesc *table, Store *store, const List *rows)
{
	List *commits = NIL;
	bool needs_files = false;
	const ListCell *cell;

	foreach(cell, rows)
	{
		const HistoryRow *row = lfirst(cell);
		ChangeSet *commit = NULL;

		needs_files |= row->files_removed > 0;
		if (row->closes_history && needs_files)
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to concurrent update"),
				errdetail(
					"Table \"%s\" has been altered, and cannot read its earlier files.",
					table->name));
		if (row->record != NULL)
			commit = read_record(store, table->location,
								 record_path(table->location, row->record));
		if (commit == NULL || strcmp(commit->token, row->token) != 0)
			ereport(
				ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg(
					 "the earlier files of table \"%s\" are no longer known",
					 table->name),
				 errdetail("The record of the commit at %s is missing.",
						   timestamptz_to_str(row->committed))));
		commits = lappend(commits, commit);
	}
	return commits;
}

List *
history_after(const TableDesc *table, Store *store, Snapshot snapshot)
{
	return history_read(table, store,
						history_rows_after(table, snapshot, NULL));
}

static const Change *
find_removal(const ChangeSet *commit, const char *path)
{
	const char *below = path_below(path, commit->location);
	const Change *change =
		below != NULL ? changeset_find(commit, below) : NULL;

	return change != NULL && change_removes_data(change) ? change : NULL;
}

bool
history_removes(const List *commits, const TableDesc *table, const char *path)
{
	const ListCell *cell;

	Assert(path_is_inside(path, table->location));
	foreach(cell, commits)
	{
		if (find_removal(lfirst(cell), path) != NULL)
			return true;
	}
	return false;
}

/*
 * We begin with the record that we read last.  If its transaction failed, the
 * next commit has replaced it.
 */
List *
history_follow(HistoryCursor *cursor, Store *store)
{
	List *commits = NIL;
	char *path = cursor->record;
	ChangeSet *commit;

	while ((commit = read_record(store, cursor->location, path)) != NULL)
	{
		if (cursor->token == NULL || strcmp(cursor->token, commit->token) != 0)
			commits = lappend(commits, commit);
		cursor->record = path;
		cursor->token = commit->token;
		path = record_path(cursor->location, next_record_name(commit->token));
	}
	return commits;
}

/* Returns where one of the commits has put the file, or NULL. */
static StoreEntry *
find_kept(Store *store, const List *commits, const StoreEntry *file)
{
	const ListCell *cell;

	foreach(cell, commits)
	{
		const ChangeSet *commit = lfirst(cell);
		const Change *change = find_removal(commit, file->path);
		StoreEntry *kept;

		if (change == NULL ||
			(kept = store_stat(store, removed_path(commit, change->path))) ==
				NULL)
			continue;

		/* A renamed file keeps its version, which the reader will check. */
		if (store_has_rename(store))
			kept->version = file->version;
		else if (change->version == NULL || kept->size != file->size ||
				 !store_same_version(change->version, file->version))
			return NULL;
		return kept;
	}
	return NULL;
}

static FollowedTrail *
enter_trail(const char *trail)
{
	FollowedTrail *followed;
	ListCell *cell;

	foreach(cell, followed_trails)
	{
		followed = lfirst(cell);
		if (strcmp(followed->trail, trail) == 0)
			return followed;
	}
	followed = palloc0(sizeof(FollowedTrail));
	followed->trail = followed->cursor.record = pstrdup(trail);
	followed->cursor.location = path_parent(path_parent(path_parent(trail)));
	undo_clear_at_end(&followed_trails);
	followed_trails = lappend(followed_trails, followed);
	return followed;
}

/*
 * This needs neither the journal nor a lock, so it works in a parallel worker
 * and on a standby.  The reader's snapshot cannot see the commits along the
 * trail, and that keeps them from being purged.
 */
static StoreEntry *
locate_removed_file(Store *store, const StoreEntry *file)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	FollowedTrail *followed = enter_trail(file->trail);
	HistoryCursor cursor = followed->cursor;
	StoreEntry *kept;

	MemoryContextSwitchTo(caller);
	kept = find_kept(store, followed->commits, file);
	if (kept != NULL)
		return kept;

	/* After an error, the cursor must still agree with the commits. */
	MemoryContextSwitchTo(TopTransactionContext);
	followed->commits =
		list_concat(followed->commits, history_follow(&cursor, store));
	followed->cursor = cursor;
	MemoryContextSwitchTo(caller);
	return find_kept(store, followed->commits, file);
}

void
history_init(void)
{
	store_set_locator(locate_removed_file);
}
