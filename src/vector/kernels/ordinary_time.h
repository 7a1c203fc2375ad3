/*
 * ordinary_time.h
 *		The range of times on which kernels can compute without overflow.
 *
 * We call a time "ordinary" if it is within about 5,000 years of 2000.
 * Kernels leave all others, including the infinities, to PostgreSQL.
 */
#ifndef HIVEFDW_VECTOR_KERNELS_ORDINARY_TIME_H
#define HIVEFDW_VECTOR_KERNELS_ORDINARY_TIME_H

#include "catalog/pg_type.h"
#include "utils/timestamp.h"

#include "vector/kernels/kernel.h"

/*
 * These days, counted from 2000, are well within the range of every time type.
 */
#define FIRST_DAY (-2000000)
#define LAST_DAY 2000000

static inline bool
is_ordinary_day(int64 day)
{
	return day >= FIRST_DAY && day <= LAST_DAY;
}

static inline bool
is_ordinary_time(Timestamp time)
{
	return time >= FIRST_DAY * USECS_PER_DAY &&
		   time <= LAST_DAY * USECS_PER_DAY;
}

/*
 * Convert an argument to microseconds.  Returns false unless all its values
 * are ordinary.
 */
static inline bool
get_times(const VectorExpr *call, const Vector **args, int arg,
		  const Selection *rows, Timestamp *times)
{
	bool is_date = call->args[arg]->typid == DATEOID;
	int64 unit = is_date ? USECS_PER_DAY : 1;
	int64 first = FIRST_DAY * (USECS_PER_DAY / unit);
	int64 last = LAST_DAY * (USECS_PER_DAY / unit);
	const int64 *values = args[arg]->ints;
	int row;

	foreach_row(row, rows)
	{
		if (values[row] < first || values[row] > last)
			return false;
		times[row] = values[row] * unit;
	}
	return true;
}

/*
 * Find the length of an interval in microseconds.  Returns false if it depends
 * on the date, as it does for months, and for days if "days_vary".
 */
static inline bool
get_interval_length(const Interval *interval, bool days_vary, int64 *length)
{
	if (interval->month != 0 || (days_vary && interval->day != 0) ||
		!is_ordinary_day(interval->day) || !is_ordinary_time(interval->time))
		return false;
	*length = interval->day * USECS_PER_DAY + interval->time;
	return true;
}

#endif /* HIVEFDW_VECTOR_KERNELS_ORDINARY_TIME_H */
