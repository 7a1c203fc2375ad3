/*
 * decimal.c
 *		Kernels for numeric, held as scaled integers.
 *
 * Besides the value, each gives the display scale that PostgreSQL would: the
 * greater of the two for a sum, and their sum for a product.
 */
#include "postgres.h"

#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "vector/kernels/kernel.h"

/* Integers up to this size are exact as doubles. */
#define MAX_EXACT_DOUBLE (INT64CONST(1) << 53)

typedef enum Rounding
{
	ROUND_NEAREST, /* halves go away from zero */
	ROUND_TO_ZERO,
	ROUND_DOWN,
	ROUND_UP
} Rounding;

/*
 * Set the display scales of a sum or a product.  Returns false if one does not
 * fit a byte.
 */
bool
combine_dscales(VectorExpr *call, const Vector *a, const Vector *b,
				const Selection *rows, bool multiply)
{
	Vector *result = &call->result;
	int bits = 0;
	int row;

	if (!a->dscales && !b->dscales)
	{
		result->dscale =
			multiply ? a->dscale + b->dscale : Max(a->dscale, b->dscale);
		return result->dscale <= PG_UINT8_MAX;
	}
	result->dscales = call->dscales;
	foreach_row(row, rows)
	{
		int x = vector_dscale(a, row);
		int y = vector_dscale(b, row);
		int dscale = multiply ? x + y : Max(x, y);

		call->dscales[row] = (uint8) dscale;
		bits |= dscale;
	}
	return bits <= PG_UINT8_MAX;
}

/* The variant is the sign of the second argument. */
static bool
decimal_add(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int scale = Max(args[0]->scale, args[1]->scale);
	int64 a_unit = decimal_unit(scale - args[0]->scale);
	int64 b_unit =
		decimal_unit(scale - args[1]->scale) * call->kernel->variant;
	const int64 *a = args[0]->ints;
	const int64 *b = args[1]->ints;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
	{
		int64 x;
		int64 y;

		if (pg_mul_s64_overflow(a[row], a_unit, &x) ||
			pg_mul_s64_overflow(b[row], b_unit, &y) ||
			pg_add_s64_overflow(x, y, &x))
			return false;
		result[row] = x;
	}
	call->result.scale = scale;
	return combine_dscales(call, args[0], args[1], rows, false);
}

static bool
decimal_multiply(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const int64 *a = args[0]->ints;
	const int64 *b = args[1]->ints;
	int64 *result = call->result.ints;
	int row;

	call->result.scale = args[0]->scale + args[1]->scale;
	if (call->result.scale > DECIMAL_DIGITS)
		return false;
	foreach_row(row, rows)
	{
		int64 product;

		if (pg_mul_s64_overflow(a[row], b[row], &product))
			return false;
		result[row] = product;
	}
	return combine_dscales(call, args[0], args[1], rows, true);
}

/* Variant '-' negates and '|' takes the absolute value. */
static bool
decimal_sign(VectorExpr *call, const Vector **args, const Selection *rows)
{
	bool negate = call->kernel->variant == '-';
	const int64 *a = args[0]->ints;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
	{
		if (a[row] == PG_INT64_MIN)
			return false;
		result[row] = negate || a[row] < 0 ? -a[row] : a[row];
	}
	call->result.scale = args[0]->scale;
	return combine_dscales(call, args[0], args[0], rows, false);
}

/* Returns what to add to a quotient that was truncated toward zero. */
static inline int
rounding_step(Wide remainder, Wide unit, Rounding rounding)
{
	switch (rounding)
	{
		case ROUND_NEAREST:
			return (remainder > (unit - 1) / 2) -
				   (-remainder > (unit - 1) / 2);
		case ROUND_DOWN:
			return -(remainder < 0);
		case ROUND_UP:
			return remainder > 0;
		default:
			return 0;
	}
}

/* Round to "digits" after the point, and show that many. */
static bool
round_to(Vector *result, const Vector *arg, const Selection *rows,
		 int64 digits, Rounding rounding)
{
	Wide unit;
	int row;

	if (digits < 0 || digits > PG_UINT8_MAX ||
		Min(arg->scale, digits) > DECIMAL_DIGITS)
		return false;
	result->dscale = (int) digits;
	result->scale = Min(arg->scale, result->dscale);
	unit = wide_unit(arg->scale - result->scale);
	foreach_row(row, rows)
	{
		Wide value = vector_wide(arg, row);
		Wide whole = arg->form == FORM_WIDE ? value / unit :
											  (int64) value / (int64) unit;

		whole += rounding_step(value - whole * unit, unit, rounding);
		if (whole != (int64) whole)
			return false;
		result->ints[row] = (int64) whole;
	}
	return true;
}

static bool
decimal_round(VectorExpr *call, const Vector **args, const Selection *rows)
{
	return round_to(&call->result, args[0], rows,
					call->nargs > 1 ? args[1]->ints[0] : 0,
					call->kernel->variant);
}

/*
 * This is the cast to numeric(precision, scale).  Its second argument is the
 * type modifier, into which both are packed.
 */
static bool
decimal_constrain(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Vector *result = &call->result;
	int64 packed = args[1]->ints[0] - VARHDRSZ;
	int64 precision = packed >> 16;
	int64 scale = packed & 0xFFFF;
	int64 limit;
	int row;

	if (packed < 0 || scale > precision ||
		!round_to(result, args[0], rows, scale, ROUND_NEAREST))
		return false;
	limit =
		decimal_unit(Min(precision - scale + result->scale, DECIMAL_DIGITS));
	foreach_row(row, rows)
	{
		if (result->ints[row] >= limit || result->ints[row] <= -limit)
			return false;
	}
	return true;
}

static bool
decimal_to_int(VectorExpr *call, const Vector **args, const Selection *rows)
{
	return round_to(&call->result, args[0], rows, 0, ROUND_NEAREST) &&
		   ints_fit_type(call, rows);
}

/* Dividing one exact double by another rounds just as PostgreSQL does. */
static bool
decimal_to_float(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const int64 *a = args[0]->ints;
	double unit = (double) decimal_unit(args[0]->scale);
	double *result = call->result.floats;
	int row;

	foreach_row(row, rows)
	{
		if (a[row] < -MAX_EXACT_DOUBLE || a[row] > MAX_EXACT_DOUBLE)
			return false;
		result[row] = (double) a[row] / unit;
	}
	return true;
}

static bool
int_to_decimal(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const int64 *a = args[0]->ints;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
		result[row] = a[row];
	return true;
}

const Kernel decimal_kernels[] = {
	{F_NUMERIC_ADD, decimal_add, 1},
	{F_NUMERIC_SUB, decimal_add, -1},
	{F_NUMERIC_MUL, decimal_multiply},
	{F_NUMERIC_UMINUS, decimal_sign, '-'},
	{F_ABS_NUMERIC, decimal_sign, '|'},
	{F_ROUND_NUMERIC_INT4, decimal_round, ROUND_NEAREST, 1 << 1,
	 .takes_wide = true},
	{F_TRUNC_NUMERIC_INT4, decimal_round, ROUND_TO_ZERO, 1 << 1,
	 .takes_wide = true},
	{F_FLOOR_NUMERIC, decimal_round, ROUND_DOWN, .takes_wide = true},
	{F_CEIL_NUMERIC, decimal_round, ROUND_UP, .takes_wide = true},
	{F_CEILING_NUMERIC, decimal_round, ROUND_UP, .takes_wide = true},
	{F_NUMERIC_NUMERIC_INT4, decimal_constrain, 0, 1 << 1, .takes_wide = true},
	{F_INT2_NUMERIC, decimal_to_int, .takes_wide = true},
	{F_INT4_NUMERIC, decimal_to_int, .takes_wide = true},
	{F_INT8_NUMERIC, decimal_to_int, .takes_wide = true},
	{F_FLOAT8_NUMERIC, decimal_to_float},
	{F_NUMERIC_INT2, int_to_decimal},
	{F_NUMERIC_INT4, int_to_decimal},
	{F_NUMERIC_INT8, int_to_decimal},
	{0},
};
