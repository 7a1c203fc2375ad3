/*
 * logic.c
 *		Evaluation of AND, OR, NOT, CASE and the IS tests.
 *
 * AND, OR and CASE narrow the selection as they go, which is what
 * short-circuiting comes to on a batch.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"

#include "vector/expr/node.h"

const Vector *
eval_and_or(VectorExpr *expr, const Selection *rows)
{
	int64 decisive = is_orclause(expr->source);
	Vector *result = result_begin(expr);
	int64 *values = result->ints;
	bool saw_null[BATCH_ROWS];
	bool any_null = false;
	const Selection *open = rows;
	Selection space = {0};
	int row;

	for (int i = 0; i < expr->nargs && open->count > 0; i++)
	{
		const Vector *arg = expr_eval(expr->args[i], open);
		int count = 0;

		if (arg->has_nulls && !any_null)
		{
			memset(saw_null, false, sizeof(saw_null));
			any_null = true;
		}
		foreach_row(row, open)
		{
			bool isnull = vector_is_null(arg, row);

			if (arg->has_nulls)
				saw_null[row] |= isnull;
			values[row] = arg->ints[row];
			space.rows[count] = (uint16) row;
			count += isnull | (values[row] != decisive);
		}
		space.count = count;
		open = &space;
	}

	if (any_null)
	{
		foreach_row(row, open)
		{
			if (saw_null[row])
				vector_set_null(result, row);
		}
	}
	return result;
}

const Vector *
eval_not(VectorExpr *expr, const Selection *rows)
{
	const Vector *arg = expr_eval(expr->args[0], rows);
	Vector *result = result_begin(expr);
	int row;

	foreach_row(row, rows)
	{
		if (vector_is_null(arg, row))
			vector_set_null(result, row);
		else
			result->ints[row] = !arg->ints[row];
	}
	return result;
}

const Vector *
eval_null_test(VectorExpr *expr, const Selection *rows)
{
	const Vector *arg = expr_eval(expr->args[0], rows);
	bool wanted = ((NullTest *) expr->source)->nulltesttype == IS_NULL;
	Vector *result = result_begin(expr);
	int row;

	foreach_row(row, rows)
		result->ints[row] = vector_is_null(arg, row) == wanted;
	return result;
}

const Vector *
eval_boolean_test(VectorExpr *expr, const Selection *rows)
{
	/* What each test makes of false, true and NULL. */
	static const bool outcomes[][3] = {
		[IS_TRUE] = {0, 1, 0},	  [IS_NOT_TRUE] = {1, 0, 1},
		[IS_FALSE] = {1, 0, 0},	  [IS_NOT_FALSE] = {0, 1, 1},
		[IS_UNKNOWN] = {0, 0, 1}, [IS_NOT_UNKNOWN] = {1, 1, 0}};
	const bool *outcome =
		outcomes[((BooleanTest *) expr->source)->booltesttype];
	const Vector *arg = expr_eval(expr->args[0], rows);
	Vector *result = result_begin(expr);
	int row;

	foreach_row(row, rows)
		result->ints[row] =
			outcome[vector_is_null(arg, row) ? 2 : arg->ints[row]];
	return result;
}

/* Would the decimals at these rows take "digits" more zeros? */
static bool
can_widen(const int64 *values, const Selection *rows, int digits)
{
	int64 limit = PG_INT64_MAX / decimal_unit(digits);
	bool fits = true;
	int row;

	if (digits > 0)
	{
		foreach_row(row, rows)
			fits &= (values[row] <= limit) & (values[row] >= -limit);
	}
	return fits;
}

/*
 * Add one branch to a numeric result that holds something at "done" already.
 * Returns false if the two have no scale in common.
 */
static bool
merge_decimals(Vector *result, const Selection *done, const Vector *branch,
			   const Selection *rows)
{
	int scale;
	int64 unit;
	int row;

	if (result->form != FORM_DECIMAL || branch->form != FORM_DECIMAL)
		return false;
	scale = Max(result->scale, branch->scale);
	if (!can_widen(result->ints, done, scale - result->scale) ||
		!can_widen(branch->ints, rows, scale - branch->scale))
		return false;

	unit = decimal_unit(scale - result->scale);
	if (unit > 1)
	{
		foreach_row(row, done)
			result->ints[row] *= unit;
	}
	unit = decimal_unit(scale - branch->scale);
	foreach_row(row, rows)
	{
		result->ints[row] = branch->ints[row] * unit;
		result->dscales[row] = (uint8) vector_dscale(branch, row);
	}
	result->scale = scale;
	return true;
}

/* The same where either is wide, or has to become so. */
static pg_noinline bool
merge_wide(Vector *result, const Selection *done, const Vector *branch,
		   const Selection *rows)
{
	Wide values[BATCH_ROWS];
	int scale = Max(result->scale, branch->scale);
	bool fits = branch->form != FORM_DATUM;
	int row;

	foreach_row(row, done)
		fits = fits && wide_widen(vector_wide(result, row),
								  scale - result->scale, &values[row]);
	foreach_row(row, rows)
		fits = fits && wide_widen(vector_wide(branch, row),
								  scale - branch->scale, &values[row]);
	if (!fits)
		return false;

	result->form = FORM_WIDE;
	result->scale = scale;
	foreach_row(row, done)
		result->wides[row] = values[row];
	foreach_row(row, rows)
	{
		result->wides[row] = values[row];
		result->dscales[row] = (uint8) vector_dscale(branch, row);
	}
	return true;
}

static pg_noinline void
decimals_to_datums(Vector *result, const Selection *rows)
{
	Datum datums[BATCH_ROWS];
	int row;

	foreach_row(row, rows)
		datums[row] = vector_datum(result, row, NUMERICOID);
	foreach_row(row, rows)
		result->datums[row] = datums[row];
	result->form = FORM_DATUM;
}

/* Evaluate one branch of a CASE into its result, and add "rows" to "done". */
static void
take_branch(VectorExpr *expr, VectorExpr *arg, const Selection *rows,
			Selection *done)
{
	const Vector *branch = expr_eval(arg, rows);
	Vector *result = &expr->result;
	int row;

	if (expr->form == FORM_DECIMAL && result->form != FORM_DATUM &&
		!merge_decimals(result, done, branch, rows) &&
		!merge_wide(result, done, branch, rows))
		decimals_to_datums(result, done);

	if (result->form == FORM_TEXT)
	{
		foreach_row(row, rows)
			result->texts[row] = branch->texts[row];
	}
	else if (result->form == FORM_DATUM)
	{
		foreach_row(row, rows)
		{
			if (!vector_is_null(branch, row))
				result->datums[row] = vector_datum(branch, row, expr->typid);
		}
	}
	else if (expr->form != FORM_DECIMAL)
	{
		/* This copies floats as well. */
		foreach_row(row, rows)
			result->ints[row] = branch->ints[row];
	}

	if (branch->has_nulls)
	{
		foreach_row(row, rows)
		{
			if (branch->nulls[row])
				vector_set_null(result, row);
		}
	}
	memcpy(done->rows + done->count, rows->rows, rows->count * sizeof(uint16));
	done->count += rows->count;
}

/* COALESCE and NULLIF are compiled to this too. */
const Vector *
eval_case(VectorExpr *expr, const Selection *rows)
{
	Vector *result = result_begin(expr);
	const Selection *open = rows;
	Selection rest;
	Selection taken;
	Selection done; /* not in ascending order */

	done.count = 0;
	result->dscales = expr->dscales;
	for (int i = 0; i + 1 < expr->nargs && open->count > 0; i += 2)
	{
		const int64 *tests = expr_eval(expr->args[i], open)->ints;
		int ntaken = 0;
		int nrest = 0;
		int row;

		foreach_row(row, open)
		{
			int test = (int) tests[row];

			taken.rows[ntaken] = (uint16) row;
			rest.rows[nrest] = (uint16) row;
			ntaken += test;
			nrest += 1 - test;
		}
		taken.count = ntaken;
		rest.count = nrest;
		open = &rest;
		if (ntaken > 0)
			take_branch(expr, expr->args[i + 1], &taken, &done);
	}
	if (open->count > 0)
		take_branch(expr, expr->args[expr->nargs - 1], open, &done);
	return result;
}
