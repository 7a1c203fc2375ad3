/*
 * exact_sum.c
 *		The accumulator for sum and avg of integers and numerics.
 *
 * A sum is a scaled 64-bit integer for as long as that will do.  After that
 * its group points to a BigSum, where it is a wide one, plus a numeric that
 * takes whatever does not fit even there.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "compat.h"
#include "vector/group/accumulator.h"

typedef struct ExactSum
{
	union
	{
		int64 value;
		Datum big;
	};
	uint64 tally; /* the count, the greatest dscale, and the scale or IS_BIG */
} ExactSum;

#define IS_BIG 0x80

#define MAKE_TALLY(count, dscale, scale)                                      \
	((uint64) (count) << 16 | (uint64) (dscale) << 8 | (uint64) (scale))
#define TALLY_COUNT(tally) ((int64) ((tally) >> 16))
#define TALLY_DSCALE(tally) ((int) (uint8) ((tally) >> 8))
#define TALLY_SCALE(tally) ((int) (uint8) (tally))

typedef struct BigSum
{
	int32 vl_len_;
	int scale;
	Wide value;
	int32 rest[FLEXIBLE_ARRAY_MEMBER]; /* a numeric, if the length allows */
} BigSum;

static void
exact_sum_setup(Accumulator *accumulator, GroupLayout *layout)
{
	OwnedDatum *owned = group_layout_own(layout, accumulator->offset, -1);

	owned->flag_offset = accumulator->offset + (int) offsetof(ExactSum, tally);
	owned->flag_mask = IS_BIG;
}

static bool
has_rest(const BigSum *big)
{
	return VARSIZE(big) > offsetof(BigSum, rest);
}

static inline BigSum *
make_big(GroupTable *table, ExactSum *sum)
{
	if (unlikely(!(sum->tally & IS_BIG)))
	{
		BigSum big = {.scale = TALLY_SCALE(sum->tally), .value = sum->value};

		SET_VARSIZE(&big, offsetof(BigSum, rest));
		sum->value = 0;
		sum->tally |= IS_BIG;
		group_table_store(table, &sum->big, PointerGetDatum(&big), -1);
	}
	return (BigSum *) DatumGetPointer(sum->big);
}

/* The sum may be far longer than the value, so we leave no garbage behind. */
static void
add_to_rest(GroupTable *table, ExactSum *sum, Datum value)
{
	const BigSum *old = make_big(table, sum);
	struct varlena *rest =
		has_rest(old) ? (struct varlena *) DatumGetPointer(DirectFunctionCall2(
							numeric_add, PointerGetDatum(old->rest), value)) :
						PG_DETOAST_DATUM_COPY(value);
	BigSum *new = palloc(offsetof(BigSum, rest) + VARSIZE(rest));

	memcpy(new, old, offsetof(BigSum, rest));
	memcpy(new->rest, rest, VARSIZE(rest));
	SET_VARSIZE(new, offsetof(BigSum, rest) + VARSIZE(rest));
	group_table_store(table, &sum->big, PointerGetDatum(new), -1);
	pfree(new);
	pfree(rest);
}

/* Take in the count and the dscale of another tally. */
static inline void
add_tally(ExactSum *sum, uint64 tally, int scale)
{
	sum->tally =
		MAKE_TALLY(TALLY_COUNT(sum->tally) + TALLY_COUNT(tally),
				   Max(TALLY_DSCALE(sum->tally), TALLY_DSCALE(tally)), scale);
}

static void
add_wide(GroupTable *table, ExactSum *sum, Wide value, uint64 tally)
{
	BigSum *big = make_big(table, sum);
	int scale = Max(big->scale, TALLY_SCALE(tally));
	Wide a;
	Wide b;

	if (likely(wide_widen(big->value, scale - big->scale, &a) &&
			   wide_widen(value, scale - TALLY_SCALE(tally), &b) &&
			   wide_add(a, b, &a)))
	{
		big->value = a;
		big->scale = scale;
	}
	else
	{
		Datum full =
			wide_datum(big->value, big->scale, TALLY_DSCALE(sum->tally));

		big->value = value;
		big->scale = TALLY_SCALE(tally);
		add_to_rest(table, sum, full);
	}
	add_tally(sum, tally, IS_BIG);
}

static pg_noinline void
add_unlike(GroupTable *table, ExactSum *sum, int64 value, uint64 tally)
{
	int scale = Max(TALLY_SCALE(sum->tally), TALLY_SCALE(tally));
	int64 a;
	int64 b;

	if (!(sum->tally & IS_BIG) &&
		decimal_widen(sum->value, scale - TALLY_SCALE(sum->tally), &a) &&
		decimal_widen(value, scale - TALLY_SCALE(tally), &b) &&
		!pg_add_s64_overflow(a, b, &a))
	{
		sum->value = a;
		add_tally(sum, tally, scale);
	}
	else
		add_wide(table, sum, value, tally);
}

/* Add a value, which has a tally of its own. */
static inline void
add_scaled(GroupTable *table, ExactSum *sum, int64 value, uint64 tally)
{
	uint64 old = sum->tally;
	int64 total;

	if (likely(((uint16) old == (uint16) tally ||
				(TALLY_SCALE(old) == TALLY_SCALE(tally) &&
				 TALLY_DSCALE(old) > TALLY_DSCALE(tally))) &&
			   !pg_add_s64_overflow(sum->value, value, &total)))
	{
		sum->value = total;
		sum->tally = old + MAKE_TALLY(TALLY_COUNT(tally), 0, 0);
	}
	else if (old == 0)
	{
		sum->value = value;
		sum->tally = tally;
	}
	else
		add_unlike(table, sum, value, tally);
}

/* Add up a whole batch first, unless that overflows. */
static bool
add_to_one_group(const AccumulatorInput *input, ExactSum *sum,
				 const Vector *values, int scale, int dscale)
{
	const int64 *ints = values->ints;
	int64 total = 0;
	int row;

	foreach_row(row, input->rows)
	{
		if (pg_add_s64_overflow(total, ints[row], &total))
			return false;
	}
	if (values->form == FORM_DECIMAL && values->dscales)
	{
		dscale = 0;
		foreach_row(row, input->rows)
			dscale = Max(dscale, values->dscales[row]);
	}
	add_scaled(input->table, sum, total,
			   MAKE_TALLY(input->rows->count, dscale, scale));
	return true;
}

static void
add_large_values(int offset, const AccumulatorInput *input,
				 const Vector *values)
{
	int row;

	foreach_row(row, input->rows)
	{
		ExactSum *sum = (ExactSum *) (input->groups[row] + offset);

		CHECK_FOR_INTERRUPTS();
		if (values->form == FORM_WIDE)
			add_wide(input->table, sum, vector_wide(values, row),
					 MAKE_TALLY(1, vector_dscale(values, row), values->scale));
		else
		{
			add_to_rest(input->table, sum, values->datums[row]);
			add_tally(sum, MAKE_TALLY(1, 0, 0), IS_BIG);
		}
	}
}

static void
exact_sum_add(Accumulator *accumulator, const AccumulatorInput *input,
			  const Vector *values)
{
	char **groups = input->groups;
	GroupTable *table = input->table;
	Size offset = accumulator->offset;
	const int64 *ints = values->ints;
	bool is_decimal = values->form == FORM_DECIMAL;
	uint8 scale = is_decimal ? values->scale : 0;
	uint8 dscale = is_decimal ? values->dscale : 0;
	int row;

	if (!is_decimal && values->form != FORM_INT)
		add_large_values(accumulator->offset, input, values);
	else if (input->one_group &&
			 add_to_one_group(
				 input, (ExactSum *) (groups[input->rows->rows[0]] + offset),
				 values, scale, dscale))
		return;
	else if (is_decimal && values->dscales)
	{
		foreach_row(row, input->rows)
			add_scaled(table, (ExactSum *) (groups[row] + offset), ints[row],
					   MAKE_TALLY(1, values->dscales[row], scale));
	}
	else
	{
		foreach_row(row, input->rows)
			add_scaled(table, (ExactSum *) (groups[row] + offset), ints[row],
					   MAKE_TALLY(1, dscale, scale));
	}
}

static void
exact_sum_merge(Accumulator *accumulator, const AccumulatorInput *input,
				char **sources)
{
	int offset = accumulator->offset;
	int row;

	foreach_row(row, input->rows)
	{
		ExactSum *sum = (ExactSum *) (input->groups[row] + offset);
		const ExactSum *other = (const ExactSum *) (sources[row] + offset);
		const BigSum *big;

		if (!(other->tally & IS_BIG))
		{
			add_scaled(input->table, sum, other->value, other->tally);
			continue;
		}
		big = (const BigSum *) DatumGetPointer(other->big);
		add_wide(input->table, sum, big->value,
				 MAKE_TALLY(TALLY_COUNT(other->tally),
							TALLY_DSCALE(other->tally), big->scale));
		if (has_rest(big))
			add_to_rest(input->table, sum, PointerGetDatum(big->rest));
	}
}

static Datum
total_of(const ExactSum *sum)
{
	int dscale = TALLY_DSCALE(sum->tally);
	const BigSum *big;
	Datum total;

	if (!(sum->tally & IS_BIG))
		return decimal_datum(sum->value, TALLY_SCALE(sum->tally), dscale);
	big = (const BigSum *) DatumGetPointer(sum->big);
	total = wide_datum(big->value, big->scale, dscale);
	if (!has_rest(big))
		return total;
	return DirectFunctionCall2(numeric_add, total, PointerGetDatum(big->rest));
}

static Datum
exact_sum_finish(const Accumulator *accumulator, const char *group,
				 Oid aggfnoid, bool *isnull)
{
	const ExactSum *sum = (const ExactSum *) (group + accumulator->offset);

	*isnull = TALLY_COUNT(sum->tally) == 0;
	if (*isnull)
		return (Datum) 0;

	switch (aggfnoid)
	{
		case F_SUM_INT2:
		case F_SUM_INT4:
			return sum->tally & IS_BIG ?
					   DirectFunctionCall1(numeric_int8, total_of(sum)) :
					   Int64GetDatum(sum->value);
		case F_SUM_INT8:
		case F_SUM_NUMERIC:
			return total_of(sum);
		default:
			return DirectFunctionCall2(
				numeric_div, total_of(sum),
				decimal_datum(TALLY_COUNT(sum->tally), 0, 0));
	}
}

const AccumulatorKind exact_sum_accumulator = {
	sizeof(ExactSum), exact_sum_setup, exact_sum_add, exact_sum_merge,
	exact_sum_finish};
