/*
 * compare.c
 *		Finds out whether two definitions read the same rows from the files.
 *
 * No list of safe changes could be complete, since files that were loaded may
 * spell their values in any way.  So we read each file under both definitions
 * side by side.  A file that the old one cannot read has no rows to preserve,
 * which lets a user correct a definition that is wrong.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "commands/compare.h"
#include "commands/file_rows.h"
#include "table/columns.h"

typedef struct ColumnPair
{
	const ColumnDesc *old; /* NULL for a new column */
	const ColumnDesc *new;
	ExprState *cast; /* NULL if the type is the same */
	Datum missing;
} ColumnPair;

/* One pass over a file compares these columns, in so many rows. */
typedef struct Pass
{
	List *pairs;
	Bitmapset *old_columns;
	Bitmapset *new_columns;
	int64 limit;
} Pass;

typedef struct Comparison
{
	const Redefinition *change;
	Store *store;
	ExprContext *context;
	List *old_files;
	List *new_files;

	const Pass *pass;
	TableFile *old_file;
	TableFile *new_file;
	const char *difference;
} Comparison;

const ColumnDesc *
former_column(const Redefinition *change, const ColumnDesc *column)
{
	const TableDesc *old = change->old;

	if (column->attnum <= old->ncolumns)
		return &old->columns[column->attnum - 1];

	/* HiveQL's ADD COLUMNS drops the partition columns and adds them again. */
	for (int i = 0; i < old->npartitions; i++)
	{
		if (column->role == COLUMN_PARTITION &&
			strcmp(old->partitions[i]->name, column->name) == 0)
			return old->partitions[i];
	}
	return NULL;
}

/* Sets the pair's cast.  Returns false if ALTER TABLE would find none. */
static bool
prepare_cast(const Redefinition *change, ColumnPair *pair)
{
	Form_pg_attribute from =
		TupleDescAttr(change->old_tupdesc, pair->old->attnum - 1);
	Form_pg_attribute to =
		TupleDescAttr(change->new_tupdesc, pair->new->attnum - 1);
	CaseTestExpr *input = makeNode(CaseTestExpr);
	Node *cast;

	if (from->atttypid == to->atttypid && from->atttypmod == to->atttypmod)
		return true;
	input->typeId = from->atttypid;
	input->typeMod = from->atttypmod;
	input->collation = from->attcollation;
	cast = coerce_to_target_type(
		NULL, (Node *) input, from->atttypid, to->atttypid, to->atttypmod,
		COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	if (cast == NULL)
		return false;
	assign_expr_collations(NULL, cast);
	pair->cast = ExecInitExpr(expression_planner((Expr *) cast), NULL);
	return true;
}

static void
add_to_pass(Pass *pass, ColumnPair *pair)
{
	pass->pairs = lappend(pass->pairs, pair);
	pass->new_columns = bms_add_member(pass->new_columns, pair->new->attnum);
	if (pair->old != NULL)
		pass->old_columns =
			bms_add_member(pass->old_columns, pair->old->attnum);
}

static bool
values_agree(const ColumnPair *pair, const FileRows *old, const FileRows *new,
			 ExprContext *context)
{
	int index = pair->new->attnum - 1;
	Datum expected = pair->missing;
	bool isnull = pair->new->missing_value == NULL;

	if (pair->old != NULL)
	{
		expected = old->values[pair->old->attnum - 1];
		isnull = old->nulls[pair->old->attnum - 1];
	}
	if (pair->cast != NULL)
	{
		context->caseValue_datum = expected;
		context->caseValue_isNull = isnull;
		expected = ExecEvalExprSwitchContext(pair->cast, context, &isnull);
	}
	if (isnull || new->nulls[index])
		return isnull == new->nulls[index];
	return datum_image_eq(expected, new->values[index],
						  pair->new->type->typbyval, pair->new->type->typlen);
}

/* Returns the first ColumnPair in which the current rows differ, or NULL. */
static const ColumnPair *
compare_row(const Comparison *comparison, const FileRows *old,
			const FileRows *new)
{
	ListCell *cell;

	ResetExprContext(comparison->context);
	foreach(cell, comparison->pass->pairs)
	{
		if (!values_agree(lfirst(cell), old, new, comparison->context))
			return lfirst(cell);
	}
	return NULL;
}

static void
compare_file(void *arg)
{
	Comparison *comparison = arg;
	const Pass *pass = comparison->pass;
	const char *path = comparison->old_file->path;
	FileRows *old = file_rows_open(comparison->change->old, comparison->store,
								   comparison->old_file, pass->old_columns);
	FileRows *new = file_rows_open(comparison->change->new, comparison->store,
								   comparison->new_file, pass->new_columns);

	for (int64 row = 0; row < pass->limit && !comparison->difference; row++)
	{
		bool has_row = file_rows_next(old);
		const ColumnPair *pair;

		if (file_rows_next(new) != has_row)
			comparison->difference = psprintf("File \"%s\" would %s rows.",
											  path, has_row ? "lose" : "gain");
		else if (!has_row)
			break;
		else if ((pair = compare_row(comparison, old, new)) != NULL)
			comparison->difference = psprintf(
				pair->old != NULL ?
					"Column \"%s\" would read other values from file \"%s\"." :
					"Column \"%s\" would read a field that is already in file \"%s\".",
				pair->new->name, path);
	}
	file_rows_close(old);
	file_rows_close(new);
}

static void
read_old_file(void *arg)
{
	const Comparison *comparison = arg;

	file_rows_read(comparison->change->old, comparison->store,
				   comparison->old_file, comparison->pass->old_columns,
				   comparison->pass->limit);
}

static const char *
describe_failure(const ErrorData *error)
{
	return psprintf("Reading the files would fail: %s.", error->message);
}

static const char *
run_pass(Comparison *comparison, const Pass *pass)
{
	ErrorData *error;

	comparison->pass = pass;
	comparison->difference = NULL;
	error = catch_bad_input(compare_file, comparison);
	if ((error == NULL && comparison->difference == NULL) ||
		catch_bad_input(read_old_file, comparison) != NULL)
		return NULL;
	return error != NULL ? describe_failure(error) : comparison->difference;
}

static void
list_old_files(void *arg)
{
	Comparison *comparison = arg;

	comparison->old_files =
		list_table(comparison->change->old, comparison->store, NULL)->files;
}

static void
list_new_files(void *arg)
{
	Comparison *comparison = arg;

	comparison->new_files =
		list_table(comparison->change->new, comparison->store, NULL)->files;
}

/* Sorts the columns into the two passes, or says why that is impossible. */
static const char *
plan_passes(const Redefinition *change, Pass *sample, Pass *full)
{
	for (int i = 0; i < change->new->ncolumns; i++)
	{
		const ColumnDesc *column = &change->new->columns[i];
		ColumnPair *pair = palloc0(sizeof(ColumnPair));

		if (column->role == COLUMN_DROPPED)
			continue;
		pair->new = column;
		pair->old = former_column(change, column);
		if (pair->old == NULL && column->role == COLUMN_FILENAME)
			continue;
		if (pair->old == NULL && column->missing_value != NULL)
			pair->missing = column_missing_value(column);
		if (pair->old != NULL && !prepare_cast(change, pair))
			return psprintf(
				"Column \"%s\" cannot be cast automatically to its new type.",
				column->name);
		add_to_pass(bms_is_member(column->attnum, change->in_full) ? full :
																	 sample,
					pair);
	}
	return NULL;
}

const char *
find_difference(const Redefinition *change, Store *store)
{
	Comparison comparison = {.change = change, .store = store};
	Pass sample = {.limit = SAMPLE_ROWS};
	Pass full = {.limit = PG_INT64_MAX};
	const char *difference = plan_passes(change, &sample, &full);
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext memory;
	ErrorData *error;

	if (difference != NULL)
		return difference;
	if (catch_bad_input(list_old_files, &comparison) != NULL)
		return NULL;
	if ((error = catch_bad_input(list_new_files, &comparison)) != NULL)
		return describe_failure(error);
	if (list_length(comparison.old_files) != list_length(comparison.new_files))
		return "The table would find other files in its directory.";

	comparison.context = CreateStandaloneExprContext();
	memory = AllocSetContextCreate(caller, "hivefdw comparison",
								   ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(memory);
	for (int i = 0; i < list_length(comparison.old_files) && !difference; i++)
	{
		MemoryContextReset(memory);
		comparison.old_file = list_nth(comparison.old_files, i);
		comparison.new_file = list_nth(comparison.new_files, i);
		if (sample.pairs != NIL)
			difference = run_pass(&comparison, &sample);
		if (full.pairs != NIL && difference == NULL)
			difference = run_pass(&comparison, &full);
	}
	MemoryContextSwitchTo(caller);
	if (difference != NULL)
		difference = pstrdup(difference);
	MemoryContextDelete(memory);
	FreeExprContext(comparison.context, true);
	return difference;
}
