/*
 * is_owned.c
 *		The SQL function is_owned(), which serves the view "tables".
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"

#include "table/table.h"
#include "warehouse/owner.h"

PG_FUNCTION_INFO_V1(hivefdw_is_owned);

/*
 * Returns false if there is no answer: the table is not ours or is gone, or
 * the current user may not read it, and so should not reach into its store.
 */
static bool
find_ownership(Oid relid, bool *is_owned)
{
	const TableDesc *table;

	if (!is_hivefdw_table(relid))
		return false;
	table = describe_table_options(relid);
	if (table->managed &&
		pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
		return false;
	*is_owned = table_is_owned(table);
	return true;
}

/*
 * The lock keeps the table from being dropped between two lookups.  A view of
 * all tables should not wait for one of them, so a table that another
 * transaction has locked exclusively gives NULL.  Nor should it fill the lock
 * table, so the lock is released at once.
 */
Datum
hivefdw_is_owned(PG_FUNCTION_ARGS)
{
	Oid relid = PG_GETARG_OID(0);
	bool is_owned = false;

	if (!ConditionalLockRelationOid(relid, AccessShareLock))
		PG_RETURN_NULL();
	fcinfo->isnull = !find_ownership(relid, &is_owned);
	UnlockRelationOid(relid, AccessShareLock);
	PG_RETURN_BOOL(is_owned);
}
