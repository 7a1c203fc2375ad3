/*
 * rewrite_lock.h
 *		The locks that stand in for the row locks of a managed table.
 */
#ifndef HIVEFDW_EXEC_REWRITE_LOCK_H
#define HIVEFDW_EXEC_REWRITE_LOCK_H

#include "nodes/plannodes.h"
#include "storage/lockdefs.h"

#include "table/table.h"

typedef struct RewriteLock
{
	const TableDesc *table;
	Oid parent; /* its topmost parent, or InvalidOid */
} RewriteLock;

/* "rtindex" is the table's place in the statement's range table. */
extern RewriteLock rewrite_lock_for(const TableDesc *table,
									const PlannedStmt *planned, Index rtindex);

/* Each call of the last function takes back one that got the lock. */
extern void rewrite_lock_take(const RewriteLock *lock, LOCKMODE mode);
extern bool rewrite_lock_try(const RewriteLock *lock, LOCKMODE mode);
extern void rewrite_lock_release(const RewriteLock *lock, LOCKMODE mode);

#endif /* HIVEFDW_EXEC_REWRITE_LOCK_H */
