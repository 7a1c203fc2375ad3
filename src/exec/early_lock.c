/*
 * early_lock.c
 *		Takes the rewrite locks of a statement before its snapshot.
 *
 * This is for an UPDATE or a DELETE with a join or a subquery, under READ
 * COMMITTED; row_lock.c says why.  No callback of a wrapper comes before the
 * plan's nodes have seen the snapshot, so we use a hook.  It waits for the
 * locks and then takes a new snapshot, as PostgreSQL does after it has waited
 * for the lock on a table.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "storage/latch.h"
#include "storage/lock.h"
#include "storage/proc.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "exec/early_lock.h"
#include "exec/row_lock.h"
#include "exec/target.h"

#define REQUEST_NAME "hivefdw early lock"
#define POLL_MILLISECONDS 1

static ExecutorStart_hook_type next_start_hook;

List *
early_lock_request(void)
{
	return list_make1(makeString(REQUEST_NAME));
}

/* The lists of other wrappers may hold anything. */
static bool
is_request(const List *private)
{
	return list_length(private) == 1 && IsA(private, List) &&
		   linitial(private) != NULL && IsA(linitial(private), String) &&
		   strcmp(strVal(linitial(private)), REQUEST_NAME) == 0;
}

static bool
is_awaited(TransactionId xid)
{
	LOCKTAG tag;

	/* The count includes the holder. */
	SET_LOCKTAG_TRANSACTION(tag, xid);
	return TransactionIdIsValid(xid) && LockWaiterCount(&tag) > 1;
}

/*
 * Two statements on a parent may touch no archived row, and yet the one that
 * has the lock may be waiting for a heap row of the other's transaction.  That
 * must not be a deadlock.  So a transaction that somebody waits for goes on
 * without the lock.  If it does come to change a row whose file has been
 * replaced meanwhile, it gets a serialization failure.
 *
 * We cannot look for such a waiter from within the lock's queue, so we poll. A
 * transaction that has no row locks polls too at first, or the others would
 * never find the lock free.
 */
static bool
lock_unless_awaited(const RewriteLock *lock)
{
	TimestampTz start = GetCurrentTimestamp();
	int patience = TransactionIdIsValid(GetTopTransactionIdIfAny()) ?
					   DeadlockTimeout :
					   DeadlockTimeout / 10;

	while (!rewrite_lock_try(lock, ExclusiveLock))
	{
		if (is_awaited(GetTopTransactionIdIfAny()) ||
			is_awaited(GetCurrentTransactionIdIfAny()))
			return false;

		/* The deadlock detector sees us only in the lock's queue. */
		if (TimestampDifferenceExceeds(start, GetCurrentTimestamp(), patience))
		{
			rewrite_lock_take(lock, ExclusiveLock);
			break;
		}

		(void) WaitLatch(MyLatch,
						 WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
						 POLL_MILLISECONDS, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	return true;
}

/* Appends each RewriteLock that it takes to "locked". */
static List *
lock_targets(const Plan *plan, const PlannedStmt *planned, List *locked)
{
	const ModifyTable *modify = (const ModifyTable *) plan;
	List *wanted = NIL;
	bool may_wait_for_rows;
	ListCell *index;
	ListCell *cell;

	if (plan == NULL || !IsA(plan, ModifyTable))
		return locked;
	forboth(index, modify->resultRelations, cell, modify->fdwPrivLists)
	{
		if (is_request(lfirst(cell)))
			wanted = lappend_int(wanted, lfirst_int(index));
	}

	may_wait_for_rows =
		list_length(wanted) < list_length(modify->resultRelations);
	foreach(cell, wanted)
	{
		Oid relid = rt_fetch(lfirst_int(cell), planned->rtable)->relid;
		RewriteLock *lock = palloc(sizeof(RewriteLock));

		*lock = rewrite_lock_for(describe_table_options(relid), planned,
								 lfirst_int(cell));
		if (!may_wait_for_rows)
			rewrite_lock_take(lock, ExclusiveLock);
		else if (!lock_unless_awaited(lock))
			continue;
		locked = lappend(locked, lock);
	}
	return locked;
}

static List *
lock_all_targets(const PlannedStmt *planned)
{
	List *locked = lock_targets(planned->planTree, planned, NIL);
	ListCell *cell;

	foreach(cell, planned->subplans)
		locked = lock_targets(lfirst(cell), planned, locked);
	return locked;
}

/* Whoever runs a query has made its snapshot the active one. */
static void
replace_snapshot(QueryDesc *query)
{
	Snapshot old = query->snapshot;

	query->snapshot = renew_snapshot(old);
	UnregisterSnapshot(old);
	PopActiveSnapshot();
	PushActiveSnapshot(query->snapshot);
}

static void
start_executor(QueryDesc *query, int eflags)
{
	List *locked = NIL;
	ListCell *cell;

	if (query->plannedstmt->resultRelations != NIL && !XactReadOnly &&
		!(eflags & EXEC_FLAG_EXPLAIN_ONLY) && !IsolationUsesXactSnapshot())
		locked = lock_all_targets(query->plannedstmt);
	if (locked != NIL)
		replace_snapshot(query);

	if (next_start_hook != NULL)
		next_start_hook(query, eflags);
	else
		standard_ExecutorStart(query, eflags);

	foreach(cell, locked)
		adopt_lock(query->estate, lfirst(cell));
}

void
install_early_lock_hook(void)
{
	next_start_hook = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
