/*
 * snapshot.c
 *		Takes back, for one reader, the changes that it must not see.
 *
 * A directory always holds the latest commit, since that is what other engines
 * read.  For an older snapshot we build a ChangeSet that leads back from
 * there: it removes the files that later commits added, and adds those that
 * they removed, from where they are kept.  The transaction's own later
 * commands are taken back in the same way.  For each path only the earliest
 * such change matters, because what it found is what the snapshot sees.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#include "storage/path.h"
#include "warehouse/keep.h"
#include "warehouse/listed.h"
#include "warehouse/pending.h"
#include "warehouse/snapshot.h"

TableSnapshot *
table_snapshot_create(Snapshot snapshot)
{
	TableSnapshot *result = palloc0(sizeof(TableSnapshot));

	if (snapshot != NULL && IsMVCCSnapshot(snapshot))
		result->snapshot = snapshot;
	result->context = CurrentMemoryContext;
	return result;
}

static Rewind *
rewind_create(const TableDesc *table, Store *store)
{
	Rewind *rewind = palloc0(sizeof(Rewind));

	rewind->set = changeset_create(table->location);
	rewind->store = store;
	return rewind;
}

static bool
is_rewound(const Rewind *rewind, const char *path)
{
	const Change *change = changeset_find(rewind->set, path);

	return change != NULL && change->remove_file;
}

/* Has the path hold "file", or nothing if that is NULL. */
static void
rewind_path(Rewind *rewind, const char *path, StagedFile *file)
{
	Change *change = changeset_enter(rewind->set, path);

	change->remove_file = true;
	change->added = file;
	if (file == NULL)
		return;
	for (char *above = change_parent(path); above[0] != '\0';
		 above = change_parent(above))
		changeset_find(rewind->set, above)->make_directory = true;
}

/*
 * Finds a file that a commit removes.  If the commit is not published yet, the
 * file is still in its place, or is moving just now.  If it is nowhere, the
 * entry has a problem, which fails only a reader who needs that directory.
 */
static StoreEntry *
find_removed_file(Store *store, const ChangeSet *commit, const Change *change,
				  HTAB *kept_files)
{
	char *kept = removed_path(commit, change->path);
	char *path = path_join(commit->location, change->path);
	StoreEntry *entry = find_listed(kept_files, kept);
	int64 old_size;

	if (entry != NULL)
		return entry;
	entry = store_stat(store, path);
	if (entry != NULL && change->version != NULL &&
		store_compare(store, change->version, entry, &old_size) !=
			FILE_REPLACED)
		return entry;
	entry = store_stat(store, kept);
	if (entry != NULL)
		return entry;

	entry = palloc0(sizeof(StoreEntry));
	entry->path = path;
	entry->problem =
		"A later transaction has removed it, and it is no longer kept.";
	return entry;
}

static void
rewind_commit(Rewind *rewind, const ChangeSet *commit)
{
	HTAB *kept_files = NULL;
	ListCell *cell;

	foreach(cell, commit->changes)
	{
		const Change *change = lfirst(cell);
		StagedFile *file = NULL;

		CHECK_FOR_INTERRUPTS();
		if ((change->added == NULL && !change_removes_data(change)) ||
			is_rewound(rewind, change->path))
			continue;
		if (change_removes_data(change))
		{
			if (kept_files == NULL &&
				list_by_name(
					rewind->store,
					removed_directory(commit->location, commit->token),
					&kept_files) != STORE_OK)
				store_report(rewind->store, ERROR);
			file = palloc0(sizeof(StagedFile));
			file->entry =
				find_removed_file(rewind->store, commit, change, kept_files);
		}
		rewind_path(rewind, change->path, file);
	}
	hash_destroy(kept_files);
}

static void
rewind_each_commit(Rewind *rewind, const List *commits)
{
	const ListCell *cell;

	foreach(cell, commits)
		rewind_commit(rewind, lfirst(cell));
}

Rewind *
rewind_commits(const TableDesc *table, Store *store, const List *commits)
{
	Rewind *rewind = rewind_create(table, store);

	rewind_each_commit(rewind, commits);
	return rewind;
}

void
rewind_catch_up(Rewind *rewind)
{
	if (rewind != NULL && rewind->replay != NULL)
		rewind_each_commit(rewind,
						   history_follow(rewind->replay, rewind->store));
}

/* A concurrent load may have used the same name as one of ours. */
static void
spare_own_files(Rewind *rewind, const ChangeSet *own)
{
	ListCell *cell;

	foreach(cell, rewind->set->changes)
	{
		Change *change = lfirst(cell);
		const Change *ours = changeset_find(own, change->path);

		if (ours != NULL)
			change->spared = ours->added;
	}
}

static void
rewind_own_changes(Rewind *rewind, const PendingDirectory *pending,
				   CommandId command)
{
	List *later = NIL;

	for (const OwnChange *own = pending->last_change;
		 own != NULL && own->latest_command >= command; own = own->previous)
	{
		if (own->command >= command)
			later = lappend(later, unconstify(OwnChange *, own));
	}
	for (int i = list_length(later) - 1; i >= 0; i--)
	{
		const OwnChange *own = list_nth(later, i);

		if (!is_rewound(rewind, own->path))
			rewind_path(rewind, own->path, own->removed);
		else if (own->removed == NULL)
			changeset_find(rewind->set, own->path)->spared = NULL;
	}
}

/*
 * Under SERIALIZABLE, a scan counts as a read of the whole table, as that of a
 * heap does.  history_write.c has the writer's half.
 */
static void
check_serializable_writers(const TableDesc *table, Snapshot snapshot,
						   const List *rows)
{
	Relation rel;
	const ListCell *cell;

	if (snapshot == NULL || !IsolationIsSerializable())
		return;
	rel = relation_open(table->relid, AccessShareLock);
	PredicateLockRelation(rel, snapshot);
	foreach(cell, rows)
	{
		const HistoryRow *row = lfirst(cell);

		CheckForSerializableConflictOut(
			rel, XidFromFullTransactionId(row->xid), snapshot);
	}
	relation_close(rel, AccessShareLock);
}

Rewind *
rewind_to_snapshot(const TableDesc *table, Store *store, Snapshot snapshot)
{
	Rewind *rewind = rewind_create(table, store);
	const PendingDirectory *pending = pending_find(table->location);
	List *rows = NIL;

	if (table->managed)
	{
		rows = history_rows_after(table, snapshot, &rewind->trail);
		check_serializable_writers(table, snapshot, rows);
	}

	/* The records also lead to the commits that have yet to be replayed. */
	if (table->managed && RecoveryInProgress())
	{
		rewind->replay = palloc0(sizeof(HistoryCursor));
		rewind->replay->location = table->location;
		rewind->replay->record = rewind->trail;
	}
	if (snapshot == NULL)
		return rewind;

	/* Our own TRUNCATE leaves nothing of what others did before it. */
	if (pending == NULL || !pending->is_truncated ||
		pending->truncated_by >= snapshot->curcid)
		rewind_each_commit(rewind, history_read(table, store, rows));
	if (pending != NULL)
	{
		spare_own_files(rewind, pending->set);
		rewind_own_changes(rewind, pending, snapshot->curcid);
	}
	return rewind;
}
