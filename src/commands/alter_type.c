/*
 * alter_type.c
 *		Checks a change of a type against the managed tables that use it.
 *
 * An ordinary table stores an enum's values by OID and a composite's members
 * by number, where files have labels, and names or places.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "commands/alter_type.h"
#include "commands/define.h"
#include "commands/file_rows.h"
#include "commands/stored_rows.h"

/* This is a column of a managed table. */
typedef struct TypeUse
{
	Oid relid;
	AttrNumber attnum;
	StoredRows stored;
} TypeUse;

List *
type_allowances(Oid typid)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(typid));
	List *result = NIL;
	Form_pg_type type;

	if (!HeapTupleIsValid(tuple))
		return NIL;
	type = (Form_pg_type) GETSTRUCT(tuple);
	if (type->typtype == TYPTYPE_DOMAIN && !type->typnotnull)
		result = list_make1(makeString("null"));
	if (type->typtype == TYPTYPE_ENUM)
	{
		CatCList *labels =
			SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(typid));

		for (int i = 0; i < labels->n_members; i++)
		{
			Form_pg_enum label =
				(Form_pg_enum) GETSTRUCT(&labels->members[i]->tuple);

			result = lappend(result,
							 makeString(pstrdup(NameStr(label->enumlabel))));
		}
		ReleaseSysCacheList(labels);
	}
	ReleaseSysCache(tuple);
	return result;
}

/* Adds the columns that hold the type, within whatever other types. */
static List *
find_uses(List *uses, Oid typid)
{
	Relation catalog = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	check_stack_depth();
	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(TypeRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(typid));
	scan = systable_beginscan(catalog, DependReferenceIndexId, true, NULL,
							  lengthof(keys), keys);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_depend depend = (Form_pg_depend) GETSTRUCT(tuple);

		if (depend->classid == TypeRelationId)
			uses = find_uses(uses, depend->objid);
		if (depend->classid != RelationRelationId || depend->objsubid <= 0)
			continue;
		if (is_managed_table(depend->objid))
		{
			TypeUse *use = palloc0(sizeof(TypeUse));

			use->relid = depend->objid;
			use->attnum = (AttrNumber) depend->objsubid;
			uses = lappend(uses, use);
		}
		if (OidIsValid(get_rel_type_id(depend->objid)))
			uses = find_uses(uses, get_rel_type_id(depend->objid));
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return uses;
}

static void
refuse_change(Oid typid, const TypeUse *use, int sqlstate, const char *reason)
{
	ereport(
		ERROR, errcode(sqlstate),
		errmsg(
			"cannot alter type %s, because column \"%s\" of table \"%s\" uses it",
			format_type_be(typid), get_attname(use->relid, use->attnum, false),
			get_rel_name(use->relid)),
		errdetail("%s", reason), errhint(REWRITE_HINT));
}

/* Without files, nothing needs a missing value in the old type's spelling. */
static void
forget_old_values(const TypeUse *use)
{
	if (!use->stored.has_files)
		store_column_option(use->relid, use->attnum, "missing_value", NULL);
	stored_rows_forget_history(&use->stored);
}

/* The message leaves the value out, as the type's owner may not see it. */
static void
raise_bad_value(void *arg, const BadInput *bad)
{
	if (bad->column != NULL)
		ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
				errmsg_internal("%s", bad->reason));
}

static void
read_column(void *arg)
{
	const TypeUse *use = arg;
	FileScan *scan = scan_begin(use->stored.table, use->stored.store,
								bms_make_singleton(use->attnum));
	List *files = stored_rows_files(&use->stored);
	Selection rows;
	Batch *batch;
	ListCell *cell;

	foreach(cell, files)
	{
		const Partition *partition = ((TableFile *) lfirst(cell))->partition;

		for (int i = 0; i < partition->nvalues; i++)
		{
			if (partition->values[i].is_bad &&
				partition->values[i].column->attnum == use->attnum)
				ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
						errmsg_internal("bad partition value"));
		}
	}

	scan_keep_bad_values(scan);
	scan_divert_bad_input(scan, raise_bad_value, NULL);
	scan_start(scan, files);
	while ((batch = scan_next(scan, &rows)) != NULL)
		(void) batch_column(batch, use->attnum, &rows);
	scan_end(scan);
}

void
check_narrowed_type(Oid typid)
{
	ListCell *cell;

	foreach(cell, find_uses(NIL, typid))
	{
		TypeUse *use = lfirst(cell);

		if (!stored_rows_open(&use->stored, use->relid))
		{
			forget_old_values(use);
			continue;
		}
		if (catch_bad_input(read_column, use) != NULL)
			refuse_change(
				typid, use,
				type_is_enum(typid) ? ERRCODE_FEATURE_NOT_SUPPORTED :
									  ERRCODE_CHECK_VIOLATION,
				"The table's files hold a value that the type would not accept.");
		forget_old_values(use);
		stored_rows_close(&use->stored);
	}
}

/* Delimited text has the members of a composite in order, without names. */
static bool
stores_member_names(const TableDesc *table)
{
	return table->syntax.delimiter.len == 0;
}

void
check_changed_row_type(Oid typid, bool is_rename)
{
	ListCell *cell;

	foreach(cell, find_uses(NIL, typid))
	{
		TypeUse *use = lfirst(cell);

		if (!stored_rows_open(&use->stored, use->relid))
		{
			forget_old_values(use);
			continue;
		}
		if (!is_rename || stores_member_names(use->stored.table))
		{
			if (use->stored.has_files)
				refuse_change(
					typid, use, ERRCODE_FEATURE_NOT_SUPPORTED,
					"The table's files hold values with the old attributes.");
			forget_old_values(use);
		}
		stored_rows_close(&use->stored);
	}
}
