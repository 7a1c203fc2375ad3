/*
 * bounds.c
 *		Selects the rows at which a column lies on one side of a constant.
 *
 * That is the commonest filter.  For a column of integers, decimals or times
 * it comes to a pair of bounds in the column's own unit, and then to one pass
 * that neither rescales the values nor stores a boolean for each.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "datatype/timestamp.h"

#include "vector/expr/node.h"

/* The nearest values that the column can hold; the same, if it can hold it. */
typedef struct Neighbours
{
	int64 below;
	int64 above;
} Neighbours;

static bool
compares_column_with_constant(const VectorExpr *test)
{
	const VectorExpr *column;
	const VectorExpr *constant;

	if (test->kernel == NULL || !test->kernel->is_comparison ||
		test->kernel->variant == (IF_LESS | IF_GREATER))
		return false;
	column = test->args[0];
	constant = test->args[1];
	return column->eval == eval_column && constant->is_constant &&
		   (column->form == FORM_INT || column->form == FORM_DECIMAL) &&
		   (column->typid == TIMESTAMPTZOID) ==
			   (constant->typid == TIMESTAMPTZOID);
}

/* Of constant * multiplier / divisor.  False near the ends of the integers. */
static bool
find_neighbours(int64 constant, int64 multiplier, int64 divisor,
				Neighbours *result)
{
	if (pg_mul_s64_overflow(constant, multiplier, &constant) ||
		constant == PG_INT64_MIN || constant == PG_INT64_MAX)
		return false;
	result->below = constant / divisor - (constant % divisor < 0);
	result->above = constant / divisor + (constant % divisor > 0);
	return true;
}

static bool
place_constant(const VectorExpr *test, const Vector *column,
			   const Vector *constant, int row, Neighbours *result)
{
	Oid column_type = test->args[0]->typid;
	Oid constant_type = test->args[1]->typid;
	int64 multiplier = 1;
	int64 divisor = 1;

	if (column->form == FORM_DECIMAL)
	{
		multiplier = decimal_unit(Max(column->scale - constant->scale, 0));
		divisor = decimal_unit(Max(constant->scale - column->scale, 0));
	}
	else if (column_type == TIMESTAMPOID && constant_type == DATEOID)
		multiplier = USECS_PER_DAY;
	else if (column_type == DATEOID && constant_type == TIMESTAMPOID)
		divisor = USECS_PER_DAY;
	return find_neighbours(constant->ints[row], multiplier, divisor, result);
}

static void
select_between(const int64 *values, int64 least, int64 most,
			   const Selection *rows, Selection *result)
{
	uint64 width = (uint64) most - (uint64) least;
	Size count = 0;
	int row;

	if (least <= most)
	{
		foreach_row(row, rows)
		{
			result->rows[count] = (uint16) row;
			count += (uint64) values[row] - (uint64) least <= width;
		}
	}
	result->count = (int) count;
}

bool
select_by_bounds(VectorExpr *test, const Selection *rows, Selection *result)
{
	const Vector *column;
	const Vector *constant;
	Neighbours near;
	int outcomes;
	int64 least;
	int64 most;

	if (!compares_column_with_constant(test))
		return false;
	outcomes = test->kernel->variant;
	column = expr_eval(test->args[0], rows);
	constant = expr_eval(test->args[1], rows);
	if (column->form != test->args[0]->form ||
		constant->form != column->form || constant->has_nulls ||
		!place_constant(test, column, constant, rows->rows[0], &near))
		return false;

	least = outcomes & IF_EQUAL ? near.above : near.below + 1;
	most = outcomes & IF_EQUAL ? near.below : near.above - 1;
	select_between(column->ints, outcomes & IF_LESS ? PG_INT64_MIN : least,
				   outcomes & IF_GREATER ? PG_INT64_MAX : most,
				   select_not_null(column, rows, result), result);
	return true;
}
