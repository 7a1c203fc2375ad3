/*
 * snapshot.h
 *		Takes back, for one reader, the changes that it must not see.
 */
#ifndef HIVEFDW_SNAPSHOT_H
#define HIVEFDW_SNAPSHOT_H

#include "warehouse/history.h"

/*
 * One table as a statement sees it.  Each directory is listed once, so all of
 * the statement's scans agree even about the files of other programs.
 */
typedef struct TableSnapshot
{
	Snapshot snapshot; /* NULL to see all that has committed */
	MemoryContext context;
	bool has_roots;
	List *roots;	   /* what view_roots() has returned */
	HTAB *directories; /* what view_list() has returned */
} TableSnapshot;

/* The Snapshot must stay registered or active while the result is in use. */
extern TableSnapshot *table_snapshot_create(Snapshot snapshot);

/* The changes that turn a table's latest state into an earlier one. */
typedef struct Rewind
{
	ChangeSet *set;
	Store *store;
	char *trail;		   /* for the StoreEntries of a managed table */
	HistoryCursor *replay; /* on a standby, the end of what is taken back */
} Rewind;

/*
 * Takes back what the snapshot cannot see, whether this transaction or another
 * did it.  The result holds while the caller keeps the shared listing lock.
 */
extern Rewind *rewind_to_snapshot(const TableDesc *table, Store *store,
								  Snapshot snapshot);

/* Takes back these commits, which must be the table's latest. */
extern Rewind *rewind_commits(const TableDesc *table, Store *store,
							  const List *commits);

/*
 * A standby's locks do not hold up the primary, so it must call this after it
 * has read a directory, and before it applies the Rewind to that.  The
 * Rewind may be NULL.
 */
extern void rewind_catch_up(Rewind *rewind);

#endif /* HIVEFDW_SNAPSHOT_H */
