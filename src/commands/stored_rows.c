/*
 * stored_rows.c
 *		The rows of a managed table, which DDL has to preserve.
 */
#include "postgres.h"

#include "access/relation.h"
#include "miscadmin.h"

#include "commands/stored_rows.h"
#include "format/describe.h"
#include "warehouse/history.h"
#include "warehouse/owner.h"
#include "warehouse/stage.h"
#include "warehouse/view.h"

bool
is_managed_table(Oid relid)
{
	return is_hivefdw_table(relid) &&
		   describe_table_options(relid)->table_id != NULL;
}

void
stored_rows_find(StoredRows *stored, const TableDesc *table)
{
	stored->table = table;
	stored->store = store_open(table->location, table->serverid, GetUserId());
	stored->has_files = table_has_files(table, stored->store);
	stored->has_history = table->table_id != NULL && history_has_files(table);
}

bool
stored_rows_open(StoredRows *stored, Oid relid)
{
	Relation rel;

	if (!is_managed_table(relid) ||
		(rel = try_relation_open(relid, ShareLock)) == NULL)
		return false;
	stored_rows_find(stored, describe_table(rel));
	relation_close(rel, NoLock);
	if (!stored->has_files && !stored->has_history)
		return false;
	stored->caller = run_as_table_owner(relid);
	return true;
}

void
stored_rows_close(StoredRows *stored)
{
	restore_role(stored->caller);
}

List *
stored_rows_files(const StoredRows *stored)
{
	return list_table(stored->table, stored->store, NULL)->files;
}

void
stored_rows_forget_history(const StoredRows *stored)
{
	if (stored->has_history && table_is_owned(stored->table))
		stage_close_history(stored->table, stored->caller.userid);
}
