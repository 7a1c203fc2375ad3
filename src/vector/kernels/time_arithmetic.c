/*
 * time_arithmetic.c
 *		Kernels for sums and differences of times, which need no calendar.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "vector/kernels/ordinary_time.h"

/*
 * This serves date + integer, date - integer and date - date.  The variant is
 * the sign of the second argument.
 */
static bool
date_arithmetic(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int sign = call->kernel->variant;
	const int64 *a = args[0]->ints;
	const int64 *b = args[1]->ints;
	int64 *result = call->result.ints;
	int row;

	foreach_row(row, rows)
	{
		result[row] = a[row] + sign * b[row];
		if (!is_ordinary_day(a[row]) || !is_ordinary_day(result[row]))
			return false;
	}
	return true;
}

static bool
time_add_interval(VectorExpr *call, const Vector **args, const Selection *rows)
{
	const Interval *interval = DatumGetIntervalP(args[1]->datums[0]);
	int64 *result = call->result.ints;
	int64 length;
	int row;

	/* PostgreSQL adds the days first, and checks the range in between. */
	if (!get_interval_length(interval, call->typid == TIMESTAMPTZOID,
							 &length) ||
		abs(interval->day) > LAST_DAY / 8 ||
		!get_times(call, args, 0, rows, result))
		return false;
	length *= call->kernel->variant;
	foreach_row(row, rows)
	{
		result[row] += length;
		if (!is_ordinary_time(result[row]))
			return false;
	}
	return true;
}

static bool
time_bin(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Timestamp origin = args[2]->ints[0];
	int64 *result = call->result.ints;
	int64 stride;
	int row;

	if (!get_interval_length(DatumGetIntervalP(args[0]->datums[0]), false,
							 &stride) ||
		stride <= 0 || !is_ordinary_time(origin) ||
		!get_times(call, args, 1, rows, result))
		return false;
	foreach_row(row, rows)
	{
		int64 remainder = (result[row] - origin) % stride;

		result[row] -= remainder < 0 ? remainder + stride : remainder;
		if (!is_ordinary_time(result[row]))
			return false;
	}
	return true;
}

static bool
time_difference(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Interval *next = palloc(rows->count * sizeof(Interval));
	int row;

	foreach_row(row, rows)
	{
		Timestamp a = args[0]->ints[row];
		Timestamp b = args[1]->ints[row];

		if (!is_ordinary_time(a) || !is_ordinary_time(b))
			return false;
		*next = (Interval){.time = (a - b) % USECS_PER_DAY,
						   .day = (int32) ((a - b) / USECS_PER_DAY)};
		call->result.datums[row] = IntervalPGetDatum(next++);
	}
	return true;
}

const Kernel time_arithmetic_kernels[] = {
	{F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, time_bin, 0, 1 << 0 | 1 << 2},
	{F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, time_bin, 0,
	 1 << 0 | 1 << 2},
	{F_TIMESTAMP_MI, time_difference},
	{F_TIMESTAMPTZ_MI, time_difference},
	{F_DATE_PLI, date_arithmetic, 1},
	{F_DATE_MII, date_arithmetic, -1},
	{F_DATE_MI, date_arithmetic, -1},
	{F_DATE_PL_INTERVAL, time_add_interval, 1, 1 << 1},
	{F_DATE_MI_INTERVAL, time_add_interval, -1, 1 << 1},
	{F_TIMESTAMP_PL_INTERVAL, time_add_interval, 1, 1 << 1},
	{F_TIMESTAMP_MI_INTERVAL, time_add_interval, -1, 1 << 1},
	{F_TIMESTAMPTZ_PL_INTERVAL, time_add_interval, 1, 1 << 1},
	{F_TIMESTAMPTZ_MI_INTERVAL, time_add_interval, -1, 1 << 1},
	{0},
};
