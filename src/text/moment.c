/*
 * moment.c
 *		Parses dates and times for which the user has given no pattern.
 */
#include "text/moment_fields.h"
#include "text/numeral.h"

#define DATE_SEPARATORS "-/. "
#define MAX_YEAR_DIGITS 7

/* Hive does not look at a shorter date or timestamp. */
#define HIVE_SHORTEST_MOMENT 8

/* Take a time such as 10:11, 10:11:12.5 or 101112. */
static bool
take_time(Span *text, MomentFields *fields)
{
	if (cursor_count_digits(*text) == 6)
	{
		(void) cursor_take_number(text, 2, 2, &fields->hour);
		(void) cursor_take_number(text, 2, 2, &fields->minute);
		(void) cursor_take_number(text, 2, 2, &fields->second);
	}
	else if (!cursor_take_number(text, 1, 2, &fields->hour) ||
			 !cursor_take_any(text, ":") ||
			 !cursor_take_number(text, 1, 2, &fields->minute))
		return false;
	else if (!cursor_take_any(text, ":"))
		return true;
	else if (!cursor_take_number(text, 1, 2, &fields->second))
		return false;

	if (cursor_take_any(text, ".,"))
	{
		if (!fields_take_fraction(text, 1, 9, &fields->nanos))
			return false;
		(void) cursor_take_digits(text);
	}
	return true;
}

/* Take what may follow a time: AM or PM, an offset, a zone and an era. */
static void
take_time_suffixes(Span *text, MomentFields *fields)
{
	MomentFields ignored = {0};

	/* Recent locale data puts a narrow no-break space before AM and PM. */
	(void) cursor_take_prefix(text, span_from_string("\xE2\x80\xAF"));
	(void) cursor_skip(text, " ");
	if (fields_take_meridiem(text, fields))
		(void) cursor_skip(text, " ");
	if (text->len == 0 || fields_take_era(text, fields))
		return;

	if (fields_take_offset(text, fields))
	{
		/* A name after the offset, as Go prints one, says nothing new. */
		if (cursor_skip(text, " ") && !fields_take_era(text, fields) &&
			char_is_letter(cursor_peek(*text)))
			(void) fields_take_zone(text, &ignored);
	}
	else if (fields_take_zone(text, fields) && cursor_skip(text, " "))
		(void) fields_take_era(text, fields);
}

static MomentStatus
take_year(Span *text, MomentFields *fields)
{
	if (cursor_take_number(text, 4, MAX_YEAR_DIGITS, &fields->year))
		return MOMENT_OK;
	return cursor_count_digits(*text) == 2 ? MOMENT_AMBIGUOUS :
											 MOMENT_BAD_SYNTAX;
}

/* Take a date such as 2024-01-05, 2024/1/5, 2024-Jan-05 or 20240105. */
static MomentStatus
take_year_first(Span *text, MomentFields *fields)
{
	int digits = cursor_count_digits(*text);
	char separator[2] = "";

	if (digits == 8 || digits == 14)
	{
		(void) cursor_take_number(text, 4, 4, &fields->year);
		(void) cursor_take_number(text, 2, 2, &fields->month);
		(void) cursor_take_number(text, 2, 2, &fields->day);
		return MOMENT_OK;
	}

	(void) take_year(text, fields);
	separator[0] = cursor_take_any(text, DATE_SEPARATORS);
	if (separator[0] != '\0' &&
		(cursor_take_number(text, 1, 2, &fields->month) ||
		 fields_take_month(text, NAME_ANY, &fields->month)) &&
		cursor_take_any(text, separator) &&
		cursor_take_number(text, 1, 2, &fields->day) &&
		!char_is_digit(cursor_peek(*text)))
		return MOMENT_OK;
	return MOMENT_BAD_SYNTAX;
}

/* Take a date such as 5 January 2024, 05-Jan-2024 or 05JAN2024. */
static MomentStatus
take_day_first(Span *text, MomentFields *fields)
{
	(void) cursor_take_number(text, 1, 2, &fields->day);
	(void) fields_take_ordinal(text);
	(void) cursor_skip(text, DATE_SEPARATORS);

	if (cursor_take_number(text, 1, 2, &fields->month))
		return cursor_skip(text, DATE_SEPARATORS) &&
					   char_is_digit(cursor_peek(*text)) ?
				   MOMENT_AMBIGUOUS :
				   MOMENT_BAD_SYNTAX;
	if (!fields_take_month(text, NAME_ANY, &fields->month))
		return MOMENT_BAD_SYNTAX;
	(void) cursor_skip(text, DATE_SEPARATORS ",");
	return take_year(text, fields);
}

/*
 * Take a date such as Jan 5, 2024.  A time may precede the year, as in the
 * output of the date command: Jan 5 10:11:12 UTC 2024.
 */
static MomentStatus
take_month_first(Span *text, MomentFields *fields, bool *has_time)
{
	if (!fields_take_month(text, NAME_ANY, &fields->month) ||
		!cursor_skip(text, DATE_SEPARATORS) ||
		!cursor_take_number(text, 1, 2, &fields->day))
		return MOMENT_BAD_SYNTAX;
	(void) fields_take_ordinal(text);
	if (!cursor_skip(text, DATE_SEPARATORS ","))
		return MOMENT_BAD_SYNTAX;

	if (text->len > 2 && text->data[2] == ':')
	{
		*has_time = true;
		if (!take_time(text, fields))
			return MOMENT_BAD_SYNTAX;
		take_time_suffixes(text, fields);
	}
	return take_year(text, fields);
}

MomentStatus
moment_parse(Span text, Moment *moment)
{
	MomentFields fields = {0};
	bool has_time = false;
	MomentStatus status;
	int digits;

	if (char_is_letter(cursor_peek(text)) &&
		fields_take_weekday(&text, NAME_ANY))
		(void) cursor_skip(&text, "., ");

	digits = cursor_count_digits(text);
	if (digits >= 4)
		status = take_year_first(&text, &fields);
	else if (digits > 0)
		status = take_day_first(&text, &fields);
	else
		status = take_month_first(&text, &fields, &has_time);
	if (status != MOMENT_OK)
		return status;

	/* Web servers' logs put a colon between the date and the time. */
	(void) cursor_skip(&text, ", ");
	if (!has_time &&
		(cursor_take_any(&text, "Tt:") || char_is_digit(cursor_peek(text))))
	{
		if (!take_time(&text, &fields))
			return MOMENT_BAD_SYNTAX;
		take_time_suffixes(&text, &fields);
	}
	else if (!fields.before_christ)
		(void) fields_take_era(&text, &fields);

	if (text.len > 0)
		return MOMENT_BAD_SYNTAX;
	return fields_to_moment(&fields, false, moment);
}

MomentStatus
moment_parse_epoch(Span text, bool milliseconds, Moment *moment)
{
	int64_t per_second = milliseconds ? 1000 : 1;
	int64_t per_day = 86400 * per_second;
	int64_t epoch = fields_day_number(1970, 1, 1);
	Numeral numeral;
	int64_t count;
	int fraction = 0;

	if (!numeral_parse(text, &numeral) || numeral.has_exponent)
		return MOMENT_BAD_SYNTAX;
	if (!numeral_whole(&numeral,
					   (fields_day_number(10000, 1, 1) - epoch) * per_day - 1,
					   &count))
		return MOMENT_OUT_OF_RANGE;
	(void) fields_take_fraction(&numeral.fraction, 1, 9, &fraction);

	*moment = (Moment){.has_offset = true};
	moment->day = epoch + count / per_day;
	moment->nanos = count % per_day * (NANOS_PER_SECOND / per_second) +
					(numeral.negative ? -fraction : fraction) / per_second;
	if (moment->nanos < 0)
	{
		moment->day--;
		moment->nanos += 86400 * NANOS_PER_SECOND;
	}
	return MOMENT_OK;
}

/* Hive accepts a short or negative year, but not minus zero. */
static bool
take_hive_date(Span *text, int year_digits, MomentFields *fields)
{
	bool negative;

	if (text->len < HIVE_SHORTEST_MOMENT)
		return false;
	*text = span_trim_as_java(*text);
	negative = cursor_take_any(text, "-");
	if (!cursor_take_number(text, 1, year_digits, &fields->year) ||
		(negative && fields->year == 0))
		return false;
	if (negative)
		fields->year = -fields->year;
	return cursor_take_any(text, "-") &&
		   cursor_take_number(text, 1, 2, &fields->month) &&
		   cursor_take_any(text, "-") &&
		   cursor_take_number(text, 1, 2, &fields->day);
}

MomentStatus
moment_parse_hive_date(Span text, Moment *moment, Span *rest)
{
	MomentFields fields = {0};

	if (!take_hive_date(&text, 4, &fields) || char_is_digit(cursor_peek(text)))
		return MOMENT_BAD_SYNTAX;
	*rest = text;
	return fields_to_moment(&fields, true, moment);
}

/*
 * With a space, numbers may be short but the seconds must be there.  With a T,
 * it is ISO 8601: numbers have their full width, and seconds may be left out.
 */
MomentStatus
moment_parse_hive_timestamp(Span text, Moment *moment)
{
	Span whole = span_trim_as_java(text);
	MomentFields fields = {0};
	bool iso;
	int width;

	if (!take_hive_date(&text, 9, &fields))
		return MOMENT_BAD_SYNTAX;
	iso = whole.len - text.len == 10 + (fields.year < 0) &&
		  text.data[-3] == '-' && text.data[-6] == '-' &&
		  cursor_take_any(&text, "Tt");
	width = iso ? 2 : 1;

	if ((!iso && !cursor_take_any(&text, " ")) ||
		!cursor_take_number(&text, width, 2, &fields.hour) ||
		!cursor_take_any(&text, ":") ||
		!cursor_take_number(&text, width, 2, &fields.minute))
		return MOMENT_BAD_SYNTAX;
	if ((!iso || text.len > 0) &&
		(!cursor_take_any(&text, ":") ||
		 !cursor_take_number(&text, width, 2, &fields.second) ||
		 (cursor_take_any(&text, ".") &&
		  !fields_take_fraction(&text, iso ? 0 : 1, 9, &fields.nanos))))
		return MOMENT_BAD_SYNTAX;

	if (text.len > 0)
		return MOMENT_BAD_SYNTAX;
	if (fields.hour > 23)
		return MOMENT_OUT_OF_RANGE;
	return fields_to_moment(&fields, true, moment);
}
