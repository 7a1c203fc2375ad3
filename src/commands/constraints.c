/*
 * constraints.c
 *		Checks the rows in files against constraints and partition bounds.
 *
 * PostgreSQL takes a foreign table's word for them.  The planner then relies
 * on them, so a row that broke one would be missing from some results.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/sysattr.h"
#include "catalog/partition.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "commands/tablecmds.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "commands/constraints.h"
#include "commands/file_rows.h"
#include "commands/stored_rows.h"

#define FIX_ROWS_HINT "Update or delete such rows first."

static Bitmapset *
columns_of(const TableDesc *table, Node *condition)
{
	Bitmapset *used = NULL;
	Bitmapset *columns = NULL;

	pull_varattnos(condition, 1, &used);
	for (int member = -1; (member = bms_next_member(used, member)) >= 0;)
	{
		int attnum = member + FirstLowInvalidHeapAttributeNumber;

		if (attnum == InvalidAttrNumber)
			return all_columns(table);
		if (attnum > 0)
			columns = bms_add_member(columns, attnum);
	}
	return columns;
}

static bool
rows_satisfy(FileRows *rows, ExprState *check, ExprContext *context)
{
	TupleTableSlot *slot = context->ecxt_scantuple;
	int width = rows->table->ncolumns;

	while (file_rows_next(rows))
	{
		ResetExprContext(context);
		ExecClearTuple(slot);
		memcpy(slot->tts_values, rows->values, width * sizeof(Datum));
		for (int i = 0; i < width; i++)
			slot->tts_isnull[i] =
				rows->nulls[i] || !bms_is_member(i + 1, rows->columns);
		ExecStoreVirtualTuple(slot);
		if (!ExecCheck(check, context))
			return false;
	}
	return true;
}

/* Returns the first file with a row for which a condition is false. */
static const TableFile *
find_violation(const TableDesc *table, Store *store, List *files,
			   List *conditions)
{
	Relation rel = relation_open(table->relid, NoLock);
	EState *estate = CreateExecutorState();
	ExprContext *context = GetPerTupleExprContext(estate);
	const TableFile *found = NULL;
	Bitmapset *columns;
	ExprState *check;

#ifdef ATTRIBUTE_GENERATED_VIRTUAL
	conditions =
		(List *) expand_generated_columns_in_expr((Node *) conditions, rel, 1);
#endif
	columns = columns_of(table, (Node *) conditions);
	check = ExecPrepareCheck(conditions, estate);
	context->ecxt_scantuple =
		MakeSingleTupleTableSlot(RelationGetDescr(rel), &TTSOpsVirtual);
	context->ecxt_scantuple->tts_tableOid = table->relid;

	for (int i = 0; i < list_length(files) && found == NULL; i++)
	{
		FileRows *rows =
			file_rows_open(table, store, list_nth(files, i), columns);

		if (!rows_satisfy(rows, check, context))
			found = list_nth(files, i);
		file_rows_close(rows);
	}
	ExecDropSingleTupleTableSlot(context->ecxt_scantuple);
	FreeExecutorState(estate);
	relation_close(rel, NoLock);
	return found;
}

/* Do all rows of a table meet the conditions, from now on? */
static bool
impose_conditions(Oid relid, List *conditions)
{
	StoredRows stored;
	bool result;

	if (conditions == NIL || !stored_rows_open(&stored, relid))
		return true;
	result = find_violation(stored.table, stored.store,
							stored_rows_files(&stored), conditions) == NULL;
	if (result)
		stored_rows_forget_history(&stored);
	stored_rows_close(&stored);
	return result;
}

void
check_new_not_null(Oid relid, AttrNumber attnum)
{
	NullTest *test = makeNode(NullTest);
	Oid typid;
	int32 typmod;
	Oid collation;

	get_atttypetypmodcoll(relid, attnum, &typid, &typmod, &collation);
	test->arg = (Expr *) makeVar(1, attnum, typid, typmod, collation, 0);
	test->nulltesttype = IS_NOT_NULL;
	test->location = -1;
	if (!impose_conditions(relid, list_make1(test)))
		ereport(
			ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
			errmsg("column \"%s\" of relation \"%s\" contains null values",
				   get_attname(relid, attnum, false), get_rel_name(relid)),
			errhint(
				"Update or delete such rows first, or give a new column a default."));
}

AttrNumber
not_null_column(Oid constraint)
{
	HeapTuple tuple =
		SearchSysCacheCopy1(CONSTROID, ObjectIdGetDatum(constraint));
	bool isnull;
	Datum key =
		SysCacheGetAttr(CONSTROID, tuple, Anum_pg_constraint_conkey, &isnull);

	if (((Form_pg_constraint) GETSTRUCT(tuple))->contype != 'n')
		return InvalidAttrNumber;
	return *(int16 *) ARR_DATA_PTR(DatumGetArrayTypeP(key));
}

void
check_new_constraint(Oid constraint)
{
	HeapTuple tuple =
		SearchSysCacheCopy1(CONSTROID, ObjectIdGetDatum(constraint));
	Form_pg_constraint form = (Form_pg_constraint) GETSTRUCT(tuple);
	bool isnull;
	Datum source =
		SysCacheGetAttr(CONSTROID, tuple, Anum_pg_constraint_conbin, &isnull);

	if (!impose_conditions(form->conrelid, list_make1(stringToNode(
											   TextDatumGetCString(source)))))
		ereport(
			ERROR, errcode(ERRCODE_CHECK_VIOLATION),
			errmsg(
				"check constraint \"%s\" of relation \"%s\" is violated by some row",
				NameStr(form->conname), get_rel_name(form->conrelid)),
			errhint(FIX_ROWS_HINT));
}

/*
 * As for an ordinary table, a check constraint that implies the bounds saves
 * the scan.  We trust it only for files that we wrote.
 */
static bool
bounds_are_implied(Relation rel, List *bounds)
{
	StoredRows stored;
	bool result = true;
	ListCell *cell;

	bounds = (List *) eval_const_expressions(NULL, (Node *) bounds);
	if (!PartConstraintImpliedByRelConstraint(rel, bounds) ||
		!stored_rows_open(&stored, RelationGetRelid(rel)))
		return false;
	foreach(cell, stored_rows_files(&stored))
		result &= is_written_file(lfirst(cell));
	stored_rows_close(&stored);
	return result;
}

static void
check_partitions_below(Oid top)
{
	ListCell *cell;

	foreach(cell, find_all_inheritors(top, AccessShareLock, NULL))
	{
		Oid relid = lfirst_oid(cell);
		Relation rel;

		if (!is_managed_table(relid))
			continue;
		rel = relation_open(relid, AccessShareLock);
		if (!bounds_are_implied(rel, RelationGetPartitionQual(rel)) &&
			!impose_conditions(relid, RelationGetPartitionQual(rel)))
			ereport(
				ERROR, errcode(ERRCODE_CHECK_VIOLATION),
				errmsg(
					"partition constraint of relation \"%s\" is violated by some row",
					RelationGetRelationName(rel)),
				errhint(FIX_ROWS_HINT));
		relation_close(rel, NoLock);
	}
}

void
check_new_partition(Oid relid)
{
	char kind = get_rel_relkind(relid);
	Oid other;

	if (kind == '\0' || kind == RELKIND_INDEX ||
		kind == RELKIND_PARTITIONED_INDEX || !get_rel_relispartition(relid))
		return;
	check_partitions_below(relid);
	other = get_default_partition_oid(get_partition_parent(relid, true));
	if (OidIsValid(other) && other != relid)
		check_partitions_below(other);
}

/* The planner excludes a table by its check constraints too. */
static List *
table_bounds(Relation rel)
{
	const TupleConstr *constraints = RelationGetDescr(rel)->constr;
	List *bounds = RelationGetPartitionQual(rel);

	if (constraints == NULL)
		return bounds;
	for (int i = 0; i < constraints->num_check; i++)
	{
		if (constraints->check[i].ccvalid)
			bounds =
				lappend(bounds, stringToNode(constraints->check[i].ccbin));
	}
	return bounds;
}

void
check_bounds(const TableDesc *table, Store *store, List *files)
{
	Relation rel = relation_open(table->relid, NoLock);
	List *bounds = table_bounds(rel);
	const TableFile *file =
		bounds != NIL ? find_violation(table, store, files, bounds) : NULL;

	if (file != NULL)
		ereport(
			ERROR, errcode(ERRCODE_CHECK_VIOLATION),
			errmsg("file \"%s\" has a row outside the bounds of table \"%s\"",
				   file->path, table->name),
			errdetail(
				"Queries rely on its partition bounds and check constraints."),
			errhint(
				"Read the file through an external table, and insert the rows from there."));
	relation_close(rel, NoLock);
}
