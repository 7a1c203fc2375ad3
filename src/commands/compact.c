/*
 * compact.c
 *		The SQL function compact().
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"

#include "commands/arguments.h"
#include "table/run_as.h"
#include "warehouse/journal.h"
#include "write/compact.h"

PG_FUNCTION_INFO_V1(hivefdw_compact);

Datum
hivefdw_compact(PG_FUNCTION_ARGS)
{
	Oid userid = GetUserId();
	TableDesc *table;
	SavedRole caller;
	int64 nmerged;

	require_writable_transaction("compact");

	/* Without a history, a reader could not find the files that we remove. */
	table = table_argument(PG_GETARG_OID(0), AS_OWNER,
						   journal_has_history() ? RowExclusiveLock :
												   AccessExclusiveLock);
	caller = run_as_table_owner(table->relid);
	nmerged = compact_table(table, userid);
	restore_role(caller);
	PG_RETURN_INT64(nmerged);
}
