/*
 * number.c
 *		Kernels for integers and floats: arithmetic and casts.
 *
 * Integers of all sizes are computed in 64 bits, and floats in double
 * precision.  The result is then checked against its type, or rounded to it:
 * for the four basic operations, a double rounded to real is the very real
 * that computing in single precision gives.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/fmgroids.h"

#include "vector/kernels/kernel.h"

/* Do the integers that a kernel has computed fit the type of its result? */
bool
ints_fit_type(const VectorExpr *call, const Selection *rows)
{
	const int64 *values = call->result.ints;
	uint64 half = call->typid == INT2OID ? 0x8000 : 0x80000000;
	uint64 bits = 0;
	int row;

	if (call->typid == INT8OID)
		return true;
	foreach_row(row, rows)
		bits |= (uint64) values[row] + half;
	return bits < 2 * half;
}

/*
 * The next two functions return true on failure, as those of common/int.h do.
 */
static inline bool
divide_fails(int64 a, int64 b, int64 *result)
{
	if (b == 0 || a == PG_INT64_MIN)
		return true;
	*result = a / b;
	return false;
}

static inline bool
modulo_fails(int64 a, int64 b, int64 *result)
{
	if (b == 0 || a == PG_INT64_MIN)
		return true;
	*result = a % b;
	return false;
}

static pg_attribute_always_inline bool
apply_to_ints(VectorExpr *call, const Vector **args, const Selection *rows,
			  bool (*fails)(int64, int64, int64 *))
{
	const int64 *a = args[0]->ints;
	const int64 *b = args[1]->ints;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
	{
		int64 value;

		if (fails(a[row], b[row], &value))
			return false;
		result[row] = value;
	}
	return ints_fit_type(call, rows);
}

static bool
int_arithmetic(VectorExpr *call, const Vector **args, const Selection *rows)
{
	switch (call->kernel->variant)
	{
		case '+':
			return apply_to_ints(call, args, rows, pg_add_s64_overflow);
		case '-':
			return apply_to_ints(call, args, rows, pg_sub_s64_overflow);
		case '*':
			return apply_to_ints(call, args, rows, pg_mul_s64_overflow);
		case '/':
			return apply_to_ints(call, args, rows, divide_fails);
		default:
			return apply_to_ints(call, args, rows, modulo_fails);
	}
}

/* Variant '-' negates, '|' takes the absolute value, and 0 casts. */
static bool
int_unary(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int variant = call->kernel->variant;
	const int64 *a = args[0]->ints;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
	{
		int64 value = a[row];

		if (value == PG_INT64_MIN)
			return false;
		result[row] =
			variant == '-' || (variant == '|' && value < 0) ? -value : value;
	}
	return ints_fit_type(call, rows);
}

/*
 * PostgreSQL raises an error where a float overflows or underflows.  So we
 * decline if a result is infinite, or is zero although the operands are not.
 * A NaN that comes from a NaN operand is an ordinary result.
 */
static pg_attribute_always_inline bool
apply_to_floats(VectorExpr *call, const Vector **args, const Selection *rows,
				char symbol)
{
	const double *a = args[0]->floats;
	const double *b = args[1]->floats;
	double *result = call->result.floats;
	bool single = call->typid == FLOAT4OID;
	bool declined = false;
	int row;

	foreach_row(row, rows)
	{
		double x = a[row];
		double y = b[row];
		double value = symbol == '+' ? x + y :
					   symbol == '-' ? x - y :
					   symbol == '*' ? x * y :
									   x / y;

		if (single)
			value = (float) value;
		declined |= fabs(value) > DBL_MAX;
		if (symbol == '*' || symbol == '/')
			declined |= (value == 0) & (x != 0) & (y != 0);
		if (symbol == '/')
			declined |= y == 0;
		result[row] = value;
	}
	return !declined;
}

static bool
float_arithmetic(VectorExpr *call, const Vector **args, const Selection *rows)
{
	switch (call->kernel->variant)
	{
		case '+':
			return apply_to_floats(call, args, rows, '+');
		case '-':
			return apply_to_floats(call, args, rows, '-');
		case '*':
			return apply_to_floats(call, args, rows, '*');
		default:
			return apply_to_floats(call, args, rows, '/');
	}
}

typedef enum FloatFunction
{
	FLOAT_WIDEN,
	FLOAT_NARROW,
	FLOAT_NEGATE,
	FLOAT_ABS,
	FLOAT_ROUND,
	FLOAT_FLOOR,
	FLOAT_CEIL
} FloatFunction;

static bool
float_unary(VectorExpr *call, const Vector **args, const Selection *rows)
{
	FloatFunction function = call->kernel->variant;
	const double *a = args[0]->floats;
	double *result = call->result.floats;
	int row;

	foreach_row(row, rows)
	{
		double value = a[row];

		switch (function)
		{
			case FLOAT_WIDEN:
				break;
			case FLOAT_NARROW:
				value = (float) value;
				if (isinf(value) || (value == 0 && a[row] != 0))
					return false;
				break;
			case FLOAT_NEGATE:
				value = -value;
				break;
			case FLOAT_ABS:
				value = fabs(value);
				break;
			case FLOAT_ROUND:
				value = rint(value);
				break;
			case FLOAT_FLOOR:
				value = floor(value);
				break;
			case FLOAT_CEIL:
				value = ceil(value);
				break;
		}
		result[row] = value;
	}
	return true;
}

static bool
int_to_float(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const int64 *a = args[0]->ints;
	double *result = call->result.floats;
	bool single = call->typid == FLOAT4OID;
	int row;

	foreach_row(row, rows)
		result[row] = single ? (float) a[row] : (double) a[row];
	return true;
}

static bool
float_to_int(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const double *a = args[0]->floats;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
	{
		double value = rint(a[row]);

		if (isnan(value) || !FLOAT8_FITS_IN_INT64(value))
			return false;
		result[row] = (int64) value;
	}
	return ints_fit_type(call, rows);
}

/* clang-format off */
#define ARITHMETIC_KERNELS(prefix, run) \
	{prefix##PL, run, '+'}, \
	{prefix##MI, run, '-'}, \
	{prefix##MUL, run, '*'}, \
	{prefix##DIV, run, '/'}
/* clang-format on */

const Kernel number_kernels[] = {
	ARITHMETIC_KERNELS(F_INT2, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT24, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT28, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT4, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT42, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT48, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT8, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT82, int_arithmetic),
	ARITHMETIC_KERNELS(F_INT84, int_arithmetic),
	{F_INT2MOD, int_arithmetic, '%'},
	{F_INT4MOD, int_arithmetic, '%'},
	{F_INT8MOD, int_arithmetic, '%'},
	{F_MOD_INT2_INT2, int_arithmetic, '%'},
	{F_MOD_INT4_INT4, int_arithmetic, '%'},
	{F_MOD_INT8_INT8, int_arithmetic, '%'},
	{F_INT2UM, int_unary, '-'},
	{F_INT4UM, int_unary, '-'},
	{F_INT8UM, int_unary, '-'},
	{F_ABS_INT2, int_unary, '|'},
	{F_ABS_INT4, int_unary, '|'},
	{F_ABS_INT8, int_unary, '|'},
	{F_INT2_INT4, int_unary},
	{F_INT2_INT8, int_unary},
	{F_INT4_INT2, int_unary},
	{F_INT4_INT8, int_unary},
	{F_INT4_BOOL, int_unary},
	{F_INT8_INT2, int_unary},
	{F_INT8_INT4, int_unary},

	ARITHMETIC_KERNELS(F_FLOAT4, float_arithmetic),
	ARITHMETIC_KERNELS(F_FLOAT48, float_arithmetic),
	ARITHMETIC_KERNELS(F_FLOAT8, float_arithmetic),
	ARITHMETIC_KERNELS(F_FLOAT84, float_arithmetic),
	{F_FLOAT8_FLOAT4, float_unary, FLOAT_WIDEN},
	{F_FLOAT4_FLOAT8, float_unary, FLOAT_NARROW},
	{F_FLOAT4UM, float_unary, FLOAT_NEGATE},
	{F_FLOAT8UM, float_unary, FLOAT_NEGATE},
	{F_ABS_FLOAT4, float_unary, FLOAT_ABS},
	{F_ABS_FLOAT8, float_unary, FLOAT_ABS},
	{F_ROUND_FLOAT8, float_unary, FLOAT_ROUND},
	{F_FLOOR_FLOAT8, float_unary, FLOAT_FLOOR},
	{F_CEIL_FLOAT8, float_unary, FLOAT_CEIL},
	{F_CEILING_FLOAT8, float_unary, FLOAT_CEIL},

	{F_FLOAT4_INT2, int_to_float},
	{F_FLOAT4_INT4, int_to_float},
	{F_FLOAT4_INT8, int_to_float},
	{F_FLOAT8_INT2, int_to_float},
	{F_FLOAT8_INT4, int_to_float},
	{F_FLOAT8_INT8, int_to_float},
	{F_INT2_FLOAT4, float_to_int},
	{F_INT2_FLOAT8, float_to_int},
	{F_INT4_FLOAT4, float_to_int},
	{F_INT4_FLOAT8, float_to_int},
	{F_INT8_FLOAT4, float_to_int},
	{F_INT8_FLOAT8, float_to_int},
	{0},
};
