/*
 * journal.h
 *		The extension's journals: of commits, of the trash, and of histories.
 *
 * They are always read as they are now, whatever the isolation level.  While
 * the extension is being dropped they are absent: they read as empty, and rows
 * that are added are ignored.
 */
#ifndef HIVEFDW_JOURNAL_H
#define HIVEFDW_JOURNAL_H

#include "access/transam.h"
#include "storage/itemptr.h"

#include "warehouse/note.h"

typedef struct CommitRow
{
	ItemPointerData tid;
	char *location;
	char *staging; /* the name of the staging directory */
	char *server;
} CommitRow;

typedef struct TrashRow
{
	ItemPointerData tid;
	TrashNote *note;
} TrashRow;

/* One commit of a managed table.  A table_id and a location name the table. */
typedef struct HistoryRow
{
	ItemPointerData tid;
	char *table_id;
	char *location;
	char *server;
	int64 number; /* counts the table's commits */
	FullTransactionId xid;
	char *token;
	char *record; /* its name (keep.c), or NULL if there is none */
	TimestampTz committed;
	TimestampTz expires;
	bool closes_history; /* see stage_close_history() */
	bool is_purged;		 /* the row only marks where the history begins */

	Oid role;
	char *operation;
	int64 files_added;
	int64 bytes_added;
	int64 files_removed;
	int64 bytes_removed;
} HistoryRow;

typedef bool (*HistoryTest)(const HistoryRow *row, void *arg);

extern bool journal_exists(void);
extern bool journal_is_commit_table(Oid relid);

/* Returns the CommitRows of one location, or of all if it is NULL. */
extern List *journal_commits(const char *location);
extern void journal_add_commit(const char *location, const char *staging,
							   const char *server);

/* Returns the TrashRows of one table_id, or of all if it is NULL. */
extern List *journal_trash(const char *table_id);

/* A row is due once it expires, unless postponed.  The oldest come first. */
extern List *journal_due_trash(int limit);
extern void journal_add_trash(const TrashNote *note);

/* These do nothing if another transaction is removing the row. */
extern void journal_remove_commit(CommitRow *row);
extern void journal_remove_trash(TrashRow *row);
extern void journal_postpone_trash(TrashRow *row, TimestampTz due);

/* This is false until ALTER EXTENSION UPDATE has made the journal. */
extern bool journal_has_history(void);

/*
 * Finds the newest of a table's HistoryRows that passes a test, and returns
 * those after it, oldest first.  If none passes, or the test is NULL, *found
 * is NULL and the result has all the rows.
 */
extern List *journal_history(const char *table_id, const char *location,
							 HistoryTest test, void *arg, HistoryRow **found);

/* Returns the rows of a row's table, up to and including that row. */
extern List *journal_history_through(const HistoryRow *last);

/*
 * Rows wait for their expiry in queues: one for the local disk, which is named
 * "", and one for each server's remote stores.  NULL stands for all queues.
 */
extern const char *history_queue(const char *location, const char *server);
extern List *journal_due_history(const char *queue, int limit);

extern void journal_add_history(const HistoryRow *row);

/*
 * Removes the rows up to "last".  With "leave_mark", that one stays, purged.
 */
extern void journal_purge_history(const HistoryRow *last, bool leave_mark);

/*
 * Moves a table's rows to another location, or removes them if that is NULL.
 */
extern void journal_move_history(const char *table_id, const char *from,
								 const char *to);

/* Every snapshot of this database sees the transactions before this one. */
extern TransactionId history_horizon(void);

/* Is its xid too old to compare with a snapshot's, and so visible to all? */
extern bool history_row_is_ancient(const HistoryRow *row);

#endif /* HIVEFDW_JOURNAL_H */
