/*
 * restore.c
 *		Gives a managed table the files that it had at an earlier time.
 *
 * We compare the table as it is with the table as it was, and stage the
 * difference like any other change.  The files that come back are linked or
 * copied, so the history keeps its own, and the restore can be undone in turn.
 * A file that another program has added is in no commit, and so stays.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "storage/path.h"
#include "warehouse/pending.h"
#include "warehouse/restore.h"
#include "warehouse/stage.h"
#include "warehouse/string_table.h"
#include "warehouse/view.h"

/* An entry of a hash table of the files of one state of the table. */
typedef struct StateFile
{
	char *place; /* where it lies now; the hash key */
	char *below; /* its path as users know it, below the location */
	StoreEntry *entry;
} StateFile;

static void
collect_files(HTAB *files, DirectoryView *view, const char *directory,
			  const char *below)
{
	ListCell *cell;

	check_stack_depth();
	foreach(cell, view_list(view, directory))
	{
		StoreEntry *entry = lfirst(cell);
		char *path = path_join(below, entry->name);
		StateFile *file;

		CHECK_FOR_INTERRUPTS();
		if (entry->is_directory)
		{
			collect_files(files, view, entry->path, path);
			continue;
		}
		file = hash_search(files, &entry->path, HASH_ENTER, NULL);
		file->below = path;
		file->entry = entry;
	}
}

static HTAB *
list_state(DirectoryView *view, const TableDesc *table)
{
	HTAB *files = string_table_create("hivefdw restored files",
									  sizeof(StateFile), CurrentMemoryContext);

	collect_files(files, view, table->location, "");
	return files;
}

/* Returns the StateFiles of one state that the other lacks. */
static List *
subtract_state(HTAB *state, HTAB *other)
{
	List *files = NIL;
	HASH_SEQ_STATUS scan;
	StateFile *file;

	hash_seq_init(&scan, state);
	while ((file = hash_seq_search(&scan)) != NULL)
	{
		if (hash_search(other, &file->place, HASH_FIND, NULL) == NULL)
			files = lappend(files, file);
	}
	return files;
}

static void
report_too_early(const TableDesc *table, TimestampTz at, const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg("cannot restore table \"%s\" to %s", table->name,
			   timestamptz_to_str(at)),
		errdetail_internal("%s", detail),
		errhint("hivefdw.history() lists the commits that can be undone."));
}

/* Returns the HistoryRows of the commits after a time. */
static List *
rows_to_undo(const TableDesc *table, TimestampTz at)
{
	const PendingDirectory *pending = pending_find(table->location);
	HistoryRow *expired;
	List *rows = history_rows_kept(table, &expired);
	ListCell *cell;

	if (pending->set->closes_history)
		report_too_early(table, at, "This transaction has altered the table.");
	if (expired != NULL && expired->committed > at)
		report_too_early(table, at,
						 psprintf("Its history begins at %s.",
								  timestamptz_to_str(expired->committed)));
	foreach(cell, rows)
	{
		if (((HistoryRow *) lfirst(cell))->committed <= at)
			rows = foreach_delete_current(rows, cell);
	}
	return rows;
}

int64
restore_table(const TableDesc *table, Oid userid, TimestampTz at)
{
	StageOperation *operation = stage_begin_rewrite(table, userid, "restore");
	Store *store = store_open(table->location, table->serverid, userid);
	DirectoryView *now;
	DirectoryView *then;
	HTAB *present;
	HTAB *past;
	List *rows;
	ListCell *cell;

	/* The first view keeps commits out until both states are listed. */
	now = view_open(table, store);
	stage_require_current_snapshot(operation);
	present = list_state(now, table);
	rows = rows_to_undo(table, at);
	then = view_open(table, store);
	view_go_back(then, history_read(table, store, rows));
	past = list_state(then, table);
	view_close(then);
	view_close(now);

	foreach(cell, subtract_state(present, past))
		stage_remove_file(operation, ((StateFile *) lfirst(cell))->entry);
	foreach(cell, subtract_state(past, present))
	{
		const StateFile *file = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		stage_restore_file(operation, file->below, file->entry);
	}
	stage_end(operation);
	return list_length(rows);
}
