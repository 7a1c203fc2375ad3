/*
 * history.h
 *		Reads what the recent commits did to a managed table.
 *
 * A commit is given as the ChangeSet of its manifest, and a list of commits
 * has the oldest first.
 */
#ifndef HIVEFDW_HISTORY_H
#define HIVEFDW_HISTORY_H

#include "utils/snapshot.h"

#include "table/table.h"
#include "warehouse/changeset.h"
#include "warehouse/journal.h"

/* Lets readers find a file that a commit has removed since it was listed. */
extern void history_init(void);

/*
 * Returns the HistoryRows of the commits that a snapshot cannot see.  A NULL
 * snapshot sees them all.  Unless "trail" is NULL, it receives the path of the
 * record that follows the last visible commit, whether or not there is one.
 */
extern List *history_rows_after(const TableDesc *table, Snapshot snapshot,
								char **trail);

/*
 * Returns the HistoryRows of the commits that can still be undone.  *expired
 * receives the commit before those, or NULL if none is known.
 */
extern List *history_rows_kept(const TableDesc *table, HistoryRow **expired);

/*
 * Could restore() or an old snapshot bring back a removed file?  That includes
 * one which this transaction has removed.
 */
extern bool history_has_files(const TableDesc *table);

/* Returns the commits of a list of HistoryRows. */
extern List *history_read(const TableDesc *table, Store *store,
						  const List *rows);

/* Returns the commits that a snapshot cannot see. */
extern List *history_after(const TableDesc *table, Store *store,
						   Snapshot snapshot);

/* Did one of the commits remove the file that users know by this path? */
extern bool history_removes(const List *commits, const TableDesc *table,
							const char *path);

/* A place in the chain of records, for those who lack the journal's rows. */
typedef struct HistoryCursor
{
	const char *location;
	char *record; /* the path of the last record read, or else of the first */
	char *token;  /* of the last record read, or NULL */
} HistoryCursor;

/*
 * Returns the commits that have been recorded since the last call.  The last
 * of them may be unfinished, and may even never commit.
 */
extern List *history_follow(HistoryCursor *cursor, Store *store);

#endif /* HIVEFDW_HISTORY_H */
