/*
 * fields.c
 *		Refuses changes of columns that a table's files would not follow.
 *
 * ALTER TABLE neither rewrites nor checks a foreign table, not even when it
 * reaches one as a partition of an ordinary table.
 */
#include "postgres.h"

#include "access/relation.h"
#include "miscadmin.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "commands/define.h"
#include "commands/fields.h"
#include "format/describe.h"
#include "format/format.h"
#include "table/columns.h"
#include "table/options.h"
#include "warehouse/view.h"

bool
binds_by_position(Oid relid, AttrNumber attnum)
{
	TableDesc *table = describe_table_options(relid);
	char *name = get_attname(relid, attnum, false);
	ListCell *cell;

	foreach(cell, option_list(table->options, "partitioned_by"))
	{
		if (strcmp(lfirst(cell), name) == 0)
			return false;
	}
	table_set_format(table);
	return !table->format->binds_by_name(table) &&
		   !is_filename_column(name, get_atttype(relid, attnum));
}

static bool
has_files(Oid relid)
{
	const TableDesc *table = describe_table_options(relid);

	return table_has_files(
		table, store_open(table->location, table->serverid, GetUserId()));
}

/*
 * Would adding this column to an ordinary table give its old rows a value, or
 * fail because they have none?
 */
static bool
needs_value(Oid relid, AttrNumber attnum)
{
	Relation rel = relation_open(relid, NoLock);
	Form_pg_attribute column =
		TupleDescAttr(RelationGetDescr(rel), attnum - 1);
	bool result =
		!column->attisdropped &&
		(column->attnotnull || build_column_default(rel, attnum) != NULL);

	/* A virtual column is computed whenever it is read. */
	if (column->attgenerated != '\0' &&
		column->attgenerated != ATTRIBUTE_GENERATED_STORED)
		result = false;
	relation_close(rel, NoLock);
	return result;
}

void
check_added_field(Oid relid, AttrNumber attnum)
{
	if (needs_value(relid, attnum) && binds_by_position(relid, attnum) &&
		has_files(relid))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg(
				 "cannot add column \"%s\" with a default or NOT NULL to table \"%s\" while it has files",
				 get_attname(relid, attnum, false), get_rel_name(relid)),
			 errdetail(
				 "Rows whose files lack the field would read it as NULL."),
			 errhint(
				 "Add the column without them.  Then SET DEFAULT gives new rows a default.")));
}

void
check_dropped_field(Oid relid, const char *column)
{
	check_columns(relid);
	if (has_files(relid))
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg(
				 "cannot drop column \"%s\" of table \"%s\" while it has files",
				 column, get_rel_name(relid)),
			 errdetail(
				 "Fields are bound to columns by position, so a later column would read this one's field."),
			 errhint(
				 "Leave the column out of a view, or use header 'match' to bind columns by name.")));
}
