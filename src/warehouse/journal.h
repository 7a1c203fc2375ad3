/*
 * journal.h
 *		The extension's two journals: what committed, and what is in the trash.
 *
 * They are always read as they are now, whatever the isolation level.  While
 * the extension is being dropped they are absent: they read as empty, and rows
 * that are added are ignored.
 */
#ifndef HIVEFDW_JOURNAL_H
#define HIVEFDW_JOURNAL_H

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

#endif /* HIVEFDW_JOURNAL_H */
