/*
 * wide.c
 *		Kernels for decimals that need more than 64 bits.
 *
 * These are tried for a batch that the kernels of decimal.c cannot take.  They
 * accept both FORM_DECIMAL and FORM_WIDE.
 */
#include "postgres.h"

#include "utils/fmgroids.h"
#include "utils/numeric.h"

#include "vector/kernels/kernel.h"

static Wide *
begin_wide(VectorExpr *call, int scale)
{
	call->result.form = FORM_WIDE;
	call->result.scale = scale;
	return call->result.wides;
}

/*
 * Fetch both arguments at the greater of their scales.  Returns false on
 * overflow.
 */
static inline bool
get_aligned(const Vector **args, int row, Wide *a, Wide *b)
{
	int difference = args[0]->scale - args[1]->scale;

	return wide_widen(vector_wide(args[0], row), Max(-difference, 0), a) &&
		   wide_widen(vector_wide(args[1], row), Max(difference, 0), b);
}

static bool
wide_compare(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int row;

	foreach_row(row, rows)
	{
		Wide a;
		Wide b;

		if (!get_aligned(args, row, &a, &b))
			return false;
		call->result.ints[row] =
			comparison_result(call->wide_kernel->variant, (a < b), (a > b));
	}
	return true;
}

/* The variant is the sign of the second argument. */
static bool
wide_sum(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Wide *result = begin_wide(call, Max(args[0]->scale, args[1]->scale));
	int row;

	foreach_row(row, rows)
	{
		Wide a;
		Wide b;

		if (!get_aligned(args, row, &a, &b) ||
			!wide_multiply(b, call->wide_kernel->variant, &b) ||
			!wide_add(a, b, &result[row]))
			return false;
	}
	return combine_dscales(call, args[0], args[1], rows, false);
}

static bool
wide_product(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Wide *result = begin_wide(call, args[0]->scale + args[1]->scale);
	int row;

	if (call->result.scale > WIDE_DIGITS)
		return false;
	foreach_row(row, rows)
	{
		if (!wide_multiply(vector_wide(args[0], row),
						   vector_wide(args[1], row), &result[row]))
			return false;
	}
	return combine_dscales(call, args[0], args[1], rows, true);
}

/* Halves are rounded away from zero. */
static inline Wide
divide_rounded(Wide a, Wide b)
{
	WideMagnitude divisor = wide_magnitude(b);
	Wide quotient = (Wide) ((wide_magnitude(a) + divisor / 2) / divisor);

	return (a < 0) != (b < 0) ? -quotient : quotient;
}

/*
 * Returns a decimal's first digit in base 10000, and sets *weight to the power
 * of 10000 that it stands for.
 */
static inline uint64
leading_digit(int64 value, int scale, int *weight)
{
	uint64 magnitude = (uint64) wide_magnitude(value);
	int exponent;

	*weight = 0;
	if (value == 0)
		return 0;

	exponent = count_digits(magnitude) - 1;

	/*
	 * The offset keeps the dividend positive, so that the division rounds
	 * down.
	 */
	*weight =
		(exponent - scale + 5 * NUMERIC_BASE_DIGITS) / NUMERIC_BASE_DIGITS - 5;
	exponent = *weight * NUMERIC_BASE_DIGITS + scale;
	return exponent >= 0 ? magnitude / power_of_ten(exponent) :
						   magnitude * power_of_ten(-exponent);
}

/*
 * This follows PostgreSQL's rule for the display scale of a quotient.  It
 * shows enough places for 16 significant digits, as estimated from the first
 * digits of the operands, and no fewer places than either operand shows.
 */
static inline int
quotient_dscale(const Vector *a, const Vector *b, int row)
{
	int a_weight;
	int b_weight;
	bool borrows = leading_digit(a->ints[row], a->scale, &a_weight) <=
				   leading_digit(b->ints[row], b->scale, &b_weight);
	int dscale = NUMERIC_MIN_SIG_DIGITS -
				 (a_weight - b_weight - borrows) * NUMERIC_BASE_DIGITS;
	int shown = Max(vector_dscale(a, row), vector_dscale(b, row));

	return Max(dscale, shown);
}

static bool
wide_quotient(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const Vector *a = args[0];
	const Vector *b = args[1];
	Wide *result;
	int scale = 0;
	int row;

	if (a->form != FORM_DECIMAL || b->form != FORM_DECIMAL)
		return false;
	foreach_row(row, rows)
	{
		int dscale = quotient_dscale(a, b, row);

		if (b->ints[row] == 0 || dscale > WIDE_DIGITS)
			return false;
		call->dscales[row] = (uint8) dscale;
		scale = Max(scale, dscale);
	}

	result = begin_wide(call, scale);
	call->result.dscales = call->dscales;
	foreach_row(row, rows)
	{
		int dscale = call->dscales[row];
		int digits = dscale + b->scale - a->scale;
		Wide dividend;

		if (digits < 0 || !wide_widen(a->ints[row], digits, &dividend) ||
			!wide_widen(divide_rounded(dividend, b->ints[row]), scale - dscale,
						&result[row]))
			return false;
	}
	return true;
}

const Kernel wide_kernels[] = {
	COMPARISON_KERNELS(F_NUMERIC_, , wide_compare),
	{F_NUMERIC_ADD, wide_sum, 1},
	{F_NUMERIC_SUB, wide_sum, -1},
	{F_NUMERIC_MUL, wide_product},
	{F_NUMERIC_DIV, wide_quotient},
	{0},
};
