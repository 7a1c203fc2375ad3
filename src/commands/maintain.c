/*
 * maintain.c
 *		The SQL functions that look after directories.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"

#include "commands/arguments.h"
#include "commands/define.h"
#include "commands/places.h"
#include "commands/privileges.h"
#include "storage/path.h"
#include "warehouse/cleanup.h"
#include "warehouse/expire.h"
#include "warehouse/lifecycle.h"
#include "warehouse/pending.h"
#include "warehouse/trash.h"

PG_FUNCTION_INFO_V1(hivefdw_create_location);
PG_FUNCTION_INFO_V1(hivefdw_adopt);
PG_FUNCTION_INFO_V1(hivefdw_cleanup);

Datum
hivefdw_create_location(PG_FUNCTION_ARGS)
{
	TableDesc *table;

	require_writable_transaction("create_location");
	table = table_argument(PG_GETARG_OID(0), AS_OWNER, RowExclusiveLock);
	require_checked_table(table);
	if (table->managed || path_is_glob(table->location))
		PG_RETURN_BOOL(false);
	require_write_files(GetUserId(),
						psprintf("create location \"%s\"", table->location));
	PG_RETURN_BOOL(lifecycle_make_location(table));
}

Datum
hivefdw_adopt(PG_FUNCTION_ARGS)
{
	TableDesc *table;

	if (!superuser())
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("must be superuser to adopt a directory")));
	require_writable_transaction("adopt");
	table = table_argument(PG_GETARG_OID(0), AS_OWNER, AccessExclusiveLock);
	require_checked_table(table);
	if (table->managed)
		store_location(table, lifecycle_adopt(table));
	else if (table->writable)
		(void) lifecycle_adopt(table);
	PG_RETURN_VOID();
}

/* Any role may call this, since it does only what is due anyway. */
Datum
hivefdw_cleanup(PG_FUNCTION_ARGS)
{
	bool is_trusted = may_write_files(GetUserId());
	int npurged;
	ListCell *cell;

	require_writable_transaction("cleanup");
	cleanup_commits(true);
	expire_all();
	foreach(cell, list_places(true))
	{
		const Place *place = lfirst(cell);

		CHECK_FOR_INTERRUPTS();

		/* The table, and its server, may have been dropped since the listing.
		 */
		if ((place->is_managed || place->is_writable) &&
			is_hivefdw_table(place->relid))
		{
			cleanup_location(place->location, place->serverid);
			if (place->is_managed)
				expire_orphans(place->location, place->relid,
							   pending_store(place->location, place->serverid,
											 GetUserId()));
		}
	}

	foreach(cell, is_trusted ? describe_all_servers() : NIL)
		rediscover_trash(lfirst(cell));
	npurged = trash_sweep_all();
	foreach(cell, is_trusted ? describe_all_servers() : NIL)
		report_orphans(lfirst(cell));
	PG_RETURN_INT32(npurged);
}
