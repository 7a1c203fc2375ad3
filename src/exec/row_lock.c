/*
 * row_lock.c
 *		Orders the transactions that change or lock rows of one table.
 *
 * Files have no row locks.  A transaction that changes or locks any row holds
 * the table's rewrite lock to its end, which holds up neither readers nor
 * INSERT.  Files may have been replaced by the time that it gets the lock.
 * Above READ COMMITTED, that is a serialization failure if it needs one of
 * them.  Under READ COMMITTED it goes on as if it had begun after the wait,
 * in one of two ways:
 *
 * - A statement that reads only its target, or SELECT FOR UPDATE, scans
 *without the lock until a row passes the conditions.  It then takes the lock,
 *and scans again if it must.  So a statement that matches nothing waits for
 *	 nobody.  This file does that.
 * - Any other statement must see all of its tables as of one moment, or it
 *	 could delete a row for lack of a partner that came with it.  It takes the
 *	 lock before it starts; see early_lock.c.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "exec/row_lock.h"
#include "warehouse/lock.h"

struct RowLock
{
	TableScan *scan;
	const PipelineRows *plan;
	EState *estate;
	bool is_held;
	bool is_skipped;
};

bool
reads_only_target(const PlannerInfo *root)
{
	return (root->parse->commandType == CMD_UPDATE ||
			root->parse->commandType == CMD_DELETE) &&
		   root->parent_root == NULL && root->glob->subplans == NIL &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON;
}

RowLock *
row_lock_create(TableScan *scan, const PipelineRows *plan, EState *estate)
{
	RowLock *lock = palloc0(sizeof(RowLock));

	lock->scan = scan;
	lock->plan = plan;
	lock->estate = estate;
	return lock;
}

bool
lock_rewrites(const TableDesc *table, LOCKMODE mode, bool wait)
{
	if (!wait)
		return name_try_lock(LOCK_REWRITE, table->location, mode);
	name_lock(LOCK_REWRITE, table->location, mode);
	return true;
}

Snapshot
renew_snapshot(Snapshot old)
{
	Snapshot snapshot = RegisterSnapshot(GetTransactionSnapshot());

	snapshot->curcid = old->curcid;
	return snapshot;
}

/* Returns false if the table is to be skipped. */
static bool
take_lock(const TableDesc *table, const PipelineRows *plan)
{
	LOCKMODE mode =
		plan->lock_strength >= LCS_FORNOKEYUPDATE ? ExclusiveLock : ShareLock;

	if (lock_rewrites(table, mode, plan->wait_policy == LockWaitBlock))
		return true;
	if (plan->wait_policy == LockWaitError)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("could not obtain lock on row in relation \"%s\"",
					   table->name));
	return false;
}

LockOutcome
row_lock_acquire(RowLock *lock)
{
	if (lock->is_held)
		return ROWS_LOCKED;
	if (lock->is_skipped ||
		!take_lock(table_scan_table(lock->scan), lock->plan))
	{
		lock->is_skipped = true;
		return ROWS_SKIPPED;
	}
	lock->is_held = true;
	table_scan_list_again(lock->scan);
	return ROWS_OUTDATED;
}
