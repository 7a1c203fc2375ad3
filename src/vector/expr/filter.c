/*
 * filter.c
 *		Selects the rows at which conditions are true.
 */
#include "postgres.h"

#include "vector/expr/node.h"

/*
 * Put the rows at which "vector" is true in "result", from entry "count" on,
 * and return the new count.  A NULL holds zero, so it counts as false.
 */
static int
append_true_rows(const Vector *vector, const Selection *rows,
				 Selection *result, int count)
{
	const int64 *values = vector->ints;
	int row;

	foreach_row(row, rows)
	{
		result->rows[count] = (uint16) row;
		count += (int) values[row];
	}
	return count;
}

void
expr_select(VectorExpr *expr, const Selection *rows, Selection *result)
{
	Program *program = expr->program;
	const Selection *slice;
	int count = 0;

	if (select_by_predicate(expr, rows, result))
		return;

	/* Within a slice, it is for our caller to try again after an overflow. */
	if (program->slice_rows > 0)
	{
		result->count =
			append_true_rows(expr_eval(expr, rows), rows, result, 0);
		return;
	}
	foreach_slice(slice, program, rows)
	{
		const Vector *vector = expr_eval(expr, slice);

		if (!slice_overflowed(program))
			count = append_true_rows(vector, slice, result, count);
	}
	result->count = count;
}

void
expr_select_all(List *conditions, int first, Selection *rows)
{
	for (int i = first; i < list_length(conditions) && rows->count > 0; i++)
		expr_select(list_nth(conditions, i), rows, rows);
}

void
expr_check_all(List *exprs, const Selection *rows)
{
	const Selection *slice;
	ListCell *cell;

	foreach(cell, exprs)
	{
		VectorExpr *expr = lfirst(cell);

		foreach_slice(slice, expr->program, rows)
			(void) expr_eval(expr, slice);
	}
}

/* The rows form a single slice, so an overflow too makes us return false. */
bool
expr_select_ahead(VectorExpr *expr, Selection *rows)
{
	Program *program = expr->program;
	Selection passed;

	Assert(program->slice_rows == 0);
	program->speculative = true;
	program->slice_rows = rows->count;
	expr_select(expr, rows, &passed);
	program->slice_rows = 0;
	program->speculative = false;

	if (program->abandoned)
	{
		program->abandoned = false;
		program_forget(program);
		return false;
	}
	selection_copy(rows, &passed);
	return true;
}
