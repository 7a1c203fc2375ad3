/*
 * datetime.c
 *		Kernels for the fields, truncation, casts and zones of times.
 *
 * This file knows neither the calendar nor the rules of time zones.  A table's
 * rows fall on few days, so we ask PostgreSQL once about each day and keep the
 * answer in a memo.  What happens within a day is plain arithmetic.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/scansup.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "vector/kernels/ordinary_time.h"

#define UNIX_EPOCH_DAY (UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE)

/*
 * The memo is direct-mapped: days that are about eleven years apart share an
 * entry.
 */
#define MEMO_DAYS 4096

/* In place of a shift, this marks a day on which the clocks change. */
#define SHIFT_VARIES PG_INT64_MIN

typedef struct DayMemo
{
	int32 days[MEMO_DAYS]; /* counted from FIRST_DAY - 2, so 0 is no day */
	int64 values[MEMO_DAYS];
} DayMemo;

typedef struct TimeState
{
	bool has_unit;
	int unit; /* DTK_YEAR and so on; -1 if unknown */
	DayMemo *shifts;
	DayMemo *results;
} TimeState;

/* Moves a time from one zone to another. */
typedef Timestamp (*ZoneFunction)(VectorExpr *call, Timestamp time);

static TimeState *
time_state(VectorExpr *call)
{
	return call->state ? call->state :
						 expr_make_state(call, sizeof(TimeState));
}

static DayMemo *
get_memo(const VectorExpr *call, DayMemo **memo)
{
	if (*memo == NULL)
		*memo = MemoryContextAllocZero(call->program->scan_memory,
									   sizeof(DayMemo));
	return *memo;
}

/*
 * Returns the entry for a day's value.  If *known is false, the caller must
 * set it.
 */
static inline int64 *
memo_find(DayMemo *memo, int64 day, bool *known)
{
	int32 key = (int32) (day - FIRST_DAY + 2);
	int place = key & (MEMO_DAYS - 1);

	*known = memo->days[place] == key;
	if (unlikely(!*known))
		memo->days[place] = key;
	return &memo->values[place];
}

/*
 * Count microseconds from a midnight before all ordinary times, so that the
 * result is never negative.
 */
static inline uint64
since_origin(Timestamp time)
{
	return (uint64) (time - (FIRST_DAY - 2) * USECS_PER_DAY);
}

static inline int64
day_of(Timestamp time)
{
	return (int64) (since_origin(time) / USECS_PER_DAY) + (FIRST_DAY - 2);
}

static Timestamp
to_session_zone(VectorExpr *call, Timestamp time)
{
	return DatumGetTimestamp(
		DirectFunctionCall1(timestamptz_timestamp, TimestampTzGetDatum(time)));
}

static Timestamp
from_session_zone(VectorExpr *call, Timestamp time)
{
	return DatumGetTimestampTz(
		DirectFunctionCall1(timestamp_timestamptz, TimestampGetDatum(time)));
}

static Timestamp
at_named_zone(VectorExpr *call, Timestamp time)
{
	return DatumGetTimestamp(FunctionCall2(
		call->fcinfo->flinfo, vector_datum(&call->args[0]->result, 0, TEXTOID),
		TimestampGetDatum(time)));
}

/*
 * Apply "move" to ordinary times, in place.  If it shifts the first and the
 * last moment of a day by the same amount, it does so all day.  PostgreSQL too
 * assumes that no zone changes its clocks twice in one day.
 */
static void
shift_times(VectorExpr *call, ZoneFunction move, const Selection *rows,
			Timestamp *times)
{
	DayMemo *memo = get_memo(call, &time_state(call)->shifts);
	int row;

	foreach_row(row, rows)
	{
		int64 day = day_of(times[row]);
		bool known;
		int64 *shift = memo_find(memo, day, &known);

		if (unlikely(!known))
		{
			Timestamp first = day * USECS_PER_DAY;
			Timestamp last = first + USECS_PER_DAY - 1;

			*shift = move(call, first) - first;
			if (*shift != move(call, last) - last)
				*shift = SHIFT_VARIES;
		}
		times[row] = likely(*shift != SHIFT_VARIES) ? times[row] + *shift :
													  move(call, times[row]);
	}
}

/*
 * Convert the last argument to the time that the session's wall clock shows.
 */
static bool
get_local_times(VectorExpr *call, const Vector **args, const Selection *rows,
				Timestamp *times)
{
	int arg = call->nargs - 1;

	if (!get_times(call, args, arg, rows, times))
		return false;
	if (call->args[arg]->typid == TIMESTAMPTZOID)
		shift_times(call, to_session_zone, rows, times);
	return true;
}

/*
 * This serves the functions whose result is a whole number that depends only
 * on the day.
 */
static bool
call_once_a_day(VectorExpr *call, const Vector **args, const Selection *rows)
{
	DayMemo *memo = get_memo(call, &time_state(call)->results);
	int64 *result = call->result.ints;
	int row;

	if (!get_local_times(call, args, rows, result))
		return false;
	foreach_row(row, rows)
	{
		bool known;
		int64 *value = memo_find(memo, day_of(result[row]), &known);

		if (unlikely(!known))
		{
			Datum datum = call_at_row(call, args, row);

			if (call->form == FORM_DECIMAL)
				datum = DirectFunctionCall1(numeric_int8, datum);
			else if (call->form == FORM_FLOAT)
				datum = DirectFunctionCall1(dtoi8, datum);
			*value = DatumGetInt64(datum);
		}
		result[row] = *value;
	}
	return true;
}

static int
get_unit(VectorExpr *call, const Vector **args)
{
	TimeState *state = time_state(call);

	if (!state->has_unit)
	{
		Span text = args[0]->texts[0];
		char *name = downcase_truncate_identifier(text.data, text.len, false);
		int type = DecodeUnits(0, name, &state->unit);

		if (type == UNKNOWN_FIELD)
			type = DecodeSpecial(0, name, &state->unit);
		if (type != UNITS && !(type == RESERV && state->unit == DTK_EPOCH))
			state->unit = -1;
		state->has_unit = true;
	}
	return state->unit;
}

static bool
is_whole_days(int unit)
{
	return unit == DTK_DAY || unit == DTK_WEEK || unit == DTK_MONTH ||
		   unit == DTK_QUARTER || unit == DTK_YEAR || unit == DTK_DECADE ||
		   unit == DTK_CENTURY || unit == DTK_MILLENNIUM;
}

/*
 * This is inlined, so that the compiler turns the division into a
 * multiplication.
 */
static pg_attribute_always_inline bool
truncate_to(VectorExpr *call, const Vector **args, const Selection *rows,
			uint64 step)
{
	const int64 *times = args[1]->ints;
	int64 *result = call->result.ints;
	int row;

	if (!get_local_times(call, args, rows, result))
		return false;
	foreach_row(row, rows)
		result[row] = times[row] - (int64) (since_origin(result[row]) % step);
	return true;
}

static bool
time_truncate(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int unit = get_unit(call, args);

	switch (unit)
	{
		case DTK_HOUR:
			return truncate_to(call, args, rows, USECS_PER_HOUR);
		case DTK_MINUTE:
			return truncate_to(call, args, rows, USECS_PER_MINUTE);
		case DTK_SECOND:
			return truncate_to(call, args, rows, USECS_PER_SEC);
		default:
			return is_whole_days(unit) && call_once_a_day(call, args, rows);
	}
}

static pg_attribute_always_inline bool
extract_clock(VectorExpr *call, const Vector **args, const Selection *rows,
			  uint64 period, uint64 step)
{
	int64 *result = call->result.ints;
	int row;

	if (call->args[1]->typid == DATEOID ||
		!get_local_times(call, args, rows, result))
		return false;
	foreach_row(row, rows)
		result[row] = (int64) (since_origin(result[row]) % period / step);
	return true;
}

static bool
extract_epoch(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Vector *result = &call->result;
	bool is_date = call->args[1]->typid == DATEOID;
	int row;

	if (!get_times(call, args, 1, rows, result->ints))
		return false;
	foreach_row(row, rows)
	{
		int64 elapsed = result->ints[row] - UNIX_EPOCH_DAY * USECS_PER_DAY;

		if (call->form == FORM_FLOAT)
			result->floats[row] = (double) elapsed / USECS_PER_SEC;
		else
			result->ints[row] = is_date ? elapsed / USECS_PER_SEC : elapsed;
	}
	result->scale = result->dscale = is_date ? 0 : 6;
	return true;
}

/* EXTRACT gives a numeric, and date_part() a float. */
static bool
time_extract(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Vector *result = &call->result;
	int unit = get_unit(call, args);
	bool done;
	int row;

	switch (unit)
	{
		case DTK_EPOCH:
			return extract_epoch(call, args, rows);
		case DTK_SECOND:
			result->scale = result->dscale = 6;
			return call->form == FORM_DECIMAL &&
				   extract_clock(call, args, rows, USECS_PER_MINUTE, 1);
		case DTK_MINUTE:
			done = extract_clock(call, args, rows, USECS_PER_HOUR,
								 USECS_PER_MINUTE);
			break;
		case DTK_HOUR:
			done =
				extract_clock(call, args, rows, USECS_PER_DAY, USECS_PER_HOUR);
			break;
		default:
			done = (is_whole_days(unit) || unit == DTK_DOW ||
					unit == DTK_ISODOW || unit == DTK_DOY ||
					unit == DTK_ISOYEAR) &&
				   call_once_a_day(call, args, rows);
			break;
	}
	if (done && call->form == FORM_FLOAT)
	{
		foreach_row(row, rows)
			result->floats[row] = (double) result->ints[row];
	}
	return done;
}

/* This serves all casts among date, timestamp and timestamptz. */
static bool
time_cast(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int64 *result = call->result.ints;
	int row;

	if (!get_local_times(call, args, rows, result))
		return false;
	if (call->typid == TIMESTAMPTZOID)
		shift_times(call, from_session_zone, rows, result);
	else if (call->typid == DATEOID)
	{
		foreach_row(row, rows)
			result[row] = day_of(result[row]);
	}
	return true;
}

static bool
time_at_zone(VectorExpr *call, const Vector **args, const Selection *rows)
{
	/* An unknown zone would raise an error, which speculation must not do. */
	if (call->program->speculative ||
		!get_times(call, args, 1, rows, call->result.ints))
		return false;
	shift_times(call, at_named_zone, rows, call->result.ints);
	return true;
}

/* Compare two different types of time. */
static bool
compare_times(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Timestamp a[BATCH_ROWS];
	Timestamp *b = call->result.ints;

	if (!get_times(call, args, 0, rows, a) ||
		!get_times(call, args, 1, rows, b))
		return false;
	if (call->args[0]->typid == TIMESTAMPTZOID)
		shift_times(call, from_session_zone, rows, b);
	else if (call->args[1]->typid == TIMESTAMPTZOID)
		shift_times(call, from_session_zone, rows, a);
	compare_int_arrays(call, a, b, rows);
	return true;
}

/*
 * We extract only the epoch of an interval, as its other fields are seldom
 * asked for.
 */
static bool
interval_extract(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Vector *result = &call->result;
	int row;

	if (get_unit(call, args) != DTK_EPOCH)
		return false;
	foreach_row(row, rows)
	{
		const Interval *interval = DatumGetIntervalP(args[1]->datums[row]);

		if (!get_interval_length(interval, false, &result->ints[row]))
			return false;
		if (call->form == FORM_FLOAT)
			result->floats[row] =
				(double) interval->time / USECS_PER_SEC +
				(double) ((int64) interval->day * SECS_PER_DAY);
	}
	result->scale = result->dscale = 6;
	return true;
}

const Kernel datetime_kernels[] = {
	COMPARISON_KERNELS(F_DATE_, _TIMESTAMP, compare_times),
	COMPARISON_KERNELS(F_DATE_, _TIMESTAMPTZ, compare_times),
	COMPARISON_KERNELS(F_TIMESTAMP_, _DATE, compare_times),
	COMPARISON_KERNELS(F_TIMESTAMP_, _TIMESTAMPTZ, compare_times),
	COMPARISON_KERNELS(F_TIMESTAMPTZ_, _DATE, compare_times),
	COMPARISON_KERNELS(F_TIMESTAMPTZ_, _TIMESTAMP, compare_times),
	{F_DATE_TIMESTAMP, time_cast},
	{F_DATE_TIMESTAMPTZ, time_cast},
	{F_TIMESTAMP_DATE, time_cast},
	{F_TIMESTAMP_TIMESTAMPTZ, time_cast},
	{F_TIMESTAMPTZ_DATE, time_cast},
	{F_TIMESTAMPTZ_TIMESTAMP, time_cast},
	{F_TIMEZONE_TEXT_TIMESTAMP, time_at_zone, 0, 1 << 0},
	{F_TIMEZONE_TEXT_TIMESTAMPTZ, time_at_zone, 0, 1 << 0},
	{F_DATE_TRUNC_TEXT_TIMESTAMP, time_truncate, 0, 1 << 0},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ, time_truncate, 0, 1 << 0},
	{F_EXTRACT_TEXT_DATE, time_extract, 0, 1 << 0},
	{F_EXTRACT_TEXT_TIMESTAMP, time_extract, 0, 1 << 0},
	{F_EXTRACT_TEXT_TIMESTAMPTZ, time_extract, 0, 1 << 0},
	{F_DATE_PART_TEXT_TIMESTAMP, time_extract, 0, 1 << 0},
	{F_DATE_PART_TEXT_TIMESTAMPTZ, time_extract, 0, 1 << 0},
	{F_EXTRACT_TEXT_INTERVAL, interval_extract, 0, 1 << 0},
	{F_DATE_PART_TEXT_INTERVAL, interval_extract, 0, 1 << 0},
	{0},
};
