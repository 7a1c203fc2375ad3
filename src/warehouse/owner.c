/*
 * owner.c
 *		Decides what a table may do to its directory.
 *
 * marker.c describes the marker and states the invariants.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/regproc.h"

#include "storage/path.h"
#include "warehouse/owner.h"
#include "warehouse/pending.h"
#include "warehouse/recovery.h"

bool
table_owns(const TableDesc *table, const Marker *marker)
{
	return marker_has_id(marker, table->table_id) &&
		   marker->relid == table->relid && marker_is_ours(marker);
}

bool
table_is_owned(const TableDesc *table)
{
	Store *store;
	Marker *marker;

	if (!table->managed || table->location == NULL || RecoveryInProgress())
		return false;
	store = pending_store(table->location, table->serverid, GetUserId());
	return recover_location(store, table->location, RECOVERY_FINISH) ==
			   STORE_OK &&
		   pending_read_marker(store, table->location, &marker) == STORE_OK &&
		   table_owns(table, marker);
}

int
errhint_adopt(const TableDesc *table)
{
	Datum name =
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(table->relid));

	return errhint(
		"If no other database uses this directory, a superuser can run SELECT hivefdw.adopt(%s).",
		quote_literal_cstr(DatumGetCString(name)));
}

void
report_missing_location(const TableDesc *table)
{
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
					errmsg("location \"%s\" of table \"%s\" does not exist",
						   table->managed ? table->location :
											glob_base(table->location),
						   table->name)));
}

void
require_table_id(const TableDesc *table, Store *store, const Marker *marker)
{
	if (marker_has_id(marker, table->table_id))
		return;
	if (marker == NULL && store_stat(store, table->location) == NULL)
		report_missing_location(table);

	ereport(ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("directory \"%s\" does not belong to table \"%s\"",
					table->location, table->name),
			 marker != NULL ?
				 errdetail("It has the table_id of another managed table.") :
				 errdetail("It is not marked as any managed table's."),
			 marker != NULL ? 0 : errhint_adopt(table)));
}

void
require_ownership(const TableDesc *table, Store *store, const Marker *marker)
{
	require_table_id(table, store, marker);
	if (!table_owns(table, marker))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("table \"%s\" does not own its directory \"%s\"",
					table->name, table->location),
			 errdetail(
				 "A table that was restored, cloned or upgraded reads the files of its original, but does not change them."),
			 errhint_adopt(table)));
}
