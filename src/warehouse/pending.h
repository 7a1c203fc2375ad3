/*
 * pending.h
 *		The directories that this transaction has changed, or is about to.
 */
#ifndef HIVEFDW_PENDING_H
#define HIVEFDW_PENDING_H

#include "table/table.h"
#include "warehouse/changeset.h"

/* It lasts as long as the transaction.  Change it with undoable_set(). */
typedef struct Pending
{
	char *location; /* the hash key */
	Store *store;
	char *server;
	ChangeSet *set;

	bool is_settled;
	Marker *marker; /* the one on disk that we rely on; or NULL */
	List *unsynced; /* paths to flush at commit, if they still exist */
} Pending;

/* A store that lasts as long as the transaction. */
extern Store *pending_store(const char *path, Oid serverid, Oid userid);

/* For when servers or user mappings have changed. */
extern void pending_forget_stores(void);

extern Pending *pending_enter(const char *location, Oid serverid, Oid userid);
extern Pending *pending_find(const char *location);
extern List *pending_all(void);

/* Is the path in or at a directory that is to be dropped at commit? */
extern bool pending_drops(const char *path);

/* Finishes and discards what others left, once in a transaction. */
extern StoreStatus pending_settle(Pending *pending);

/* Makes the staging directory, unless there is one. */
extern StoreStatus pending_make_staging(Pending *pending);

/*
 * Makes directories that a rollback removes again, if they are still empty.
 * Private ones give "other" no access.
 */
extern StoreStatus pending_make_directories(Pending *pending, const char *path,
											bool is_private);

extern void pending_sync_later(Pending *pending, const char *path);

/* The marker as this transaction has made it; NULL if there is none. */
extern StoreStatus pending_read_marker(Store *store, const char *location,
									   Marker **marker);

/* The same, and commit fails if the one on disk changes meanwhile. */
extern StoreStatus pending_rely_on_marker(Pending *pending, Marker **marker);

/*
 * The right to a table's location is checked at the end of the statement that
 * defines the table, which may run a user's function before that. commands/
 * marks the table as unchecked meanwhile, and it cannot be read or written.
 */
extern void set_table_unchecked(Oid relid, bool is_unchecked);
extern bool table_is_unchecked(Oid relid);
extern void require_checked_table(const TableDesc *table);

#endif /* HIVEFDW_PENDING_H */
