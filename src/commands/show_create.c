/*
 * show_create.c
 *		show_create_table(): handing a table's files back to Hive or Spark.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "commands/arguments.h"
#include "format/text/line_options.h"
#include "hive/to_hiveql.h"
#include "listing/listing.h"
#include "table/run_as.h"

PG_FUNCTION_INFO_V1(hivefdw_show_create_table);

/* Hadoop goes by a file's extension, and no DDL can tell it otherwise. */
static void
check_file_names(const TableDesc *table)
{
	Store *store = store_open(table->location, table->serverid, GetUserId());
	SavedRole caller = run_as_table_owner(table->relid);
	const Listing *listing = list_table(table, store, NULL);
	ListCell *cell;

	restore_role(caller);
	foreach(cell, listing->files)
	{
		const TableFile *file = lfirst(cell);

		if (file->codec != codec_for_file(file->entry.name, CODEC_NONE))
		{
			ereport(
				WARNING,
				errmsg("Hive will not decompress file \"%s\"", file->path),
				errhint("Give each compressed file its codec's extension."));
			return;
		}
	}
}

Datum
hivefdw_show_create_table(PG_FUNCTION_ARGS)
{
	const TableDesc *table =
		table_argument(PG_GETARG_OID(0), ACL_SELECT, AccessShareLock);
	const char *hiveql = hive_create_table_hiveql(hive_describe_table(table));

	if (table->compression != CODEC_NONE)
		check_file_names(table);
	if (line_options(table)->header_lines > 0 ||
		line_options(table)->footer_lines > 0)
		ereport(
			NOTICE,
			errmsg(
				"Hive skips header and footer lines, but Spark reads them as rows"));
	PG_RETURN_TEXT_P(cstring_to_text(hiveql));
}
