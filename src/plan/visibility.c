/*
 * visibility.c
 *		What the planner may find out about a table on behalf of the role.
 *
 * PostgreSQL checks privileges only when execution starts.  Planning a scan
 * lists files and applies the query's conditions to their paths, so it has to
 * make a check of its own first.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "compat.h"
#include "plan/visibility.h"

/* This follows the executor's rule for SELECT, which it does not export. */
static bool
may_select(const CompatPermissions *needed)
{
	Oid userid =
		OidIsValid(needed->checkAsUser) ? needed->checkAsUser : GetUserId();
	int member = -1;

	if (!(needed->requiredPerms & ACL_SELECT) ||
		pg_class_aclcheck(needed->relid, userid, ACL_SELECT) == ACLCHECK_OK)
		return true;
	if (bms_is_empty(needed->selectedCols))
		return pg_attribute_aclcheck_all(needed->relid, userid, ACL_SELECT,
										 ACLMASK_ANY) == ACLCHECK_OK;

	while ((member = bms_next_member(needed->selectedCols, member)) >= 0)
	{
		AttrNumber attnum =
			(AttrNumber) (member + FirstLowInvalidHeapAttributeNumber);
		AclResult result =
			attnum == InvalidAttrNumber ?
				pg_attribute_aclcheck_all(needed->relid, userid, ACL_SELECT,
										  ACLMASK_ALL) :
				pg_attribute_aclcheck(needed->relid, attnum, userid,
									  ACL_SELECT);

		if (result != ACLCHECK_OK)
			return false;
	}
	return true;
}

/*
 * The table may be reached through views and parents, whose entries are at
 * this level of the query or above it.  Checking all entries covers them.
 */
bool
query_is_permitted(PlannerInfo *root)
{
	for (; root != NULL; root = root->parent_root)
	{
		ListCell *cell;

		foreach(cell, compat_permissions(root))
		{
			if (!may_select(lfirst(cell)))
				return false;
		}
	}
	return true;
}

/*
 * A subquery does not know whether it is a barrier, so any barrier in the
 * levels above counts.  Nor can we tell which conditions came from outside.
 */
static bool
may_be_behind_barrier(PlannerInfo *root)
{
	while ((root = root->parent_root) != NULL)
	{
		ListCell *cell;

		foreach(cell, root->parse->rtable)
		{
			if (lfirst_node(RangeTblEntry, cell)->security_barrier)
				return true;
		}
	}
	return false;
}

bool
may_probe_hidden_rows(PlannerInfo *root, RelOptInfo *rel,
					  const RestrictInfo *condition)
{
	return condition->security_level > rel->baserestrict_min_security ||
		   may_be_behind_barrier(root);
}
