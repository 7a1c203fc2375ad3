/*
 * logic.c
 *		Evaluates AND, OR, NOT and the IS tests.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "vector/expr/result.h"

/*
 * Each argument is evaluated only at the rows that the earlier ones have left
 * undecided, which is how a batch short-circuits.
 */
const Vector *
eval_and_or(VectorExpr *expr, const Selection *rows)
{
	int64 decisive = is_orclause(expr->original);
	Vector *result = result_begin(expr);
	int64 *values = result->ints;
	bool saw_null[BATCH_ROWS];
	bool any_null = false;
	const Selection *undecided = rows;
	Selection space = {0};
	int row;

	for (int i = 0; i < expr->nargs && undecided->count > 0; i++)
	{
		const Vector *arg = expr_eval(expr->args[i], undecided);
		int count = 0;

		if (arg->has_nulls && !any_null)
		{
			memset(saw_null, false, sizeof(saw_null));
			any_null = true;
		}
		foreach_row(row, undecided)
		{
			bool isnull = vector_is_null(arg, row);

			if (arg->has_nulls)
				saw_null[row] |= isnull;
			values[row] = arg->ints[row];
			space.rows[count] = (uint16) row;
			count += isnull | (values[row] != decisive);
		}
		space.count = count;
		undecided = &space;
	}

	if (any_null)
	{
		foreach_row(row, undecided)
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
	bool wanted = ((NullTest *) expr->original)->nulltesttype == IS_NULL;
	Vector *result = result_begin(expr);
	int row;

	foreach_row(row, rows)
		result->ints[row] = vector_is_null(arg, row) == wanted;
	return result;
}

const Vector *
eval_boolean_test(VectorExpr *expr, const Selection *rows)
{
	/* These are the results of each test for false, true and NULL. */
	static const bool outcomes[][3] = {
		[IS_TRUE] = {0, 1, 0},	  [IS_NOT_TRUE] = {1, 0, 1},
		[IS_FALSE] = {1, 0, 0},	  [IS_NOT_FALSE] = {0, 1, 1},
		[IS_UNKNOWN] = {0, 0, 1}, [IS_NOT_UNKNOWN] = {1, 1, 0}};
	const bool *outcome =
		outcomes[((BooleanTest *) expr->original)->booltesttype];
	const Vector *arg = expr_eval(expr->args[0], rows);
	Vector *result = result_begin(expr);
	int row;

	foreach_row(row, rows)
		result->ints[row] =
			outcome[vector_is_null(arg, row) ? 2 : arg->ints[row]];
	return result;
}
