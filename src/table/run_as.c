/*
 * run_as.c
 *		Runs a table owner's code with the owner's privileges.
 *
 * A table's owner chooses its defaults, constraints and column types, and each
 * of those can call a function.  Even converting a value runs the checks of a
 * domain.  An administrator who looks after the table must not lend those
 * functions any privileges, so we do as VACUUM and ANALYZE do: switch to the
 * owner, forbid what could outlast the switch, and undo changes of settings.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "table/run_as.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/syscache.h"

SavedRole
run_as_role(Oid roleid)
{
	SavedRole saved;

	GetUserIdAndSecContext(&saved.userid, &saved.security_context);
	SetUserIdAndSecContext(roleid, saved.security_context |
									   SECURITY_LOCAL_USERID_CHANGE |
									   SECURITY_RESTRICTED_OPERATION);
	saved.guc_level = NewGUCNestLevel();
	return saved;
}

SavedRole
run_as_table_owner(Oid relid)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(relid));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", relid);
	owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);
	return run_as_role(has_privs_of_role(GetUserId(), owner) ? owner :
															   GetUserId());
}

void
restore_role(SavedRole saved)
{
	Assert(InSecurityRestrictedOperation());
	AtEOXact_GUC(false, saved.guc_level);
	SetUserIdAndSecContext(saved.userid, saved.security_context);
}
