/*
 * fast_time.h
 *		Parsers for ISO dates and timestamps.
 *
 * They follow the rules stated in fast_number.h.  Results count from
 * 2000-01-01, as PostgreSQL's do.
 */
#ifndef HIVEFDW_FAST_TIME_H
#define HIVEFDW_FAST_TIME_H

#include "text/fast_number.h"

#define FAST_DATE_LENGTH 10
#define FAST_TIMESTAMP_LENGTH 19

/*
 * Read a word like "12-34-56", with the given separator.  The three numbers
 * come back in bytes 0, 3 and 6.  *bad is zero only if it is of that form.
 */
static ALWAYS_INLINE uint64_t
three_pairs(uint64_t word, char separator, uint64_t *bad)
{
	const uint64_t separators = UINT64_C(0x0000FF0000FF0000);

	word ^=
		(EACH_BYTE('0') & ~separators) | (EACH_BYTE(separator) & separators);
	*bad = non_digits(word) | (word & separators);
	return word * 10 + (word >> 8);
}

/*
 * Count the days from 2000-01-01 to a date in the years 1 to 9999.  Years are
 * taken to begin with March, which puts the leap day last and makes the start
 * of each month a linear function of its number.  The division by 100 is
 * written as a multiplication, so that it can be vectorized.
 */
static ALWAYS_INLINE int32_t
days_since_2000(uint32_t year, uint32_t month, uint32_t day)
{
	uint32_t early = (month - 3) >> 31;
	uint32_t years = year - early;
	uint32_t centuries = (years * 5243) >> 19;
	uint32_t months = month - 3 + 12 * early;

	return years * 365 + years / 4 - centuries + centuries / 4 +
		   ((months * 979 + 15) >> 5) + day - 730426;
}

/* Parse the first FAST_DATE_LENGTH bytes of "text" into a number of days. */
static ALWAYS_INLINE bool
fast_date_prefix(const char *text, int32_t *result)
{
	static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30,
									  31, 31, 30, 31, 30, 31};
	uint32_t thousands = (uint8_t) text[0] - (uint32_t) '0';
	uint32_t hundreds = (uint8_t) text[1] - (uint32_t) '0';
	uint64_t bad;
	uint64_t pairs = three_pairs(load_word(text + 2), '-', &bad);
	uint32_t year = thousands * 1000 + hundreds * 100 + (uint8_t) pairs;
	uint32_t month = (uint8_t) (pairs >> 24);
	uint32_t day = (uint8_t) (pairs >> 48);

	if (bad || thousands > 9 || hundreds > 9 || year == 0 || month - 1 >= 12)
		return false;
	if (__builtin_expect(day - 1 >= lengths[month - 1], 0) &&
		!(month == 2 && day == 29 && year % 4 == 0 &&
		  (year % 100 != 0 || year % 400 == 0)))
		return false;

	*result = (int32_t) days_since_2000(year, month, day);
	return true;
}

static ALWAYS_INLINE bool
fast_date(Span text, int32_t *result)
{
	return text.len == FAST_DATE_LENGTH && fast_date_prefix(text.data, result);
}

/* Parse "Z", "+02", "+0230" or "+02:30" into seconds east of Greenwich. */
static ALWAYS_INLINE bool
fast_zone(Span zone, int *result)
{
	uint64_t hours;
	uint64_t minutes = 0;

	*result = 0;
	if (zone.len == 1)
		return zone.data[0] == 'Z';
	if ((zone.data[0] != '+' && zone.data[0] != '-') ||
		!fast_digits(zone.data + 1, 2, &hours))
		return false;
	if (zone.len == 5 || (zone.len == 6 && zone.data[3] == ':'))
	{
		if (!fast_digits(zone.data + zone.len - 2, 2, &minutes))
			return false;
	}
	else if (zone.len != 3)
		return false;

	*result =
		(int) apply_sign(hours * 3600 + minutes * 60, zone.data[0] == '-');
	return hours <= 15 && minutes < 60;
}

/*
 * Parse a date, a space or a T, and a time with up to six fractional digits,
 * into microseconds.  Whatever follows is returned in *zone.
 */
static ALWAYS_INLINE bool
fast_timestamp(Span text, int64_t *result, Span *zone)
{
	int used = FAST_TIMESTAMP_LENGTH;
	uint64_t fraction = 0;
	uint64_t pairs;
	uint64_t bad;
	int32_t days;
	int hour;
	int minute;
	int second;

	if (text.len < used || !fast_date_prefix(text.data, &days) ||
		(text.data[10] != ' ' && text.data[10] != 'T'))
		return false;
	pairs = three_pairs(load_word(text.data + 11), ':', &bad);
	hour = (uint8_t) pairs;
	minute = (uint8_t) (pairs >> 24);
	second = (uint8_t) (pairs >> 48);
	if (bad || hour > 23 || minute > 59 || second > 59)
		return false;

	if (text.len > used && text.data[used] == '.')
	{
		const char *digits = text.data + ++used;
		uint64_t others = non_digits(load_digits(digits, 8));
		int len = others ? __builtin_ctzll(others) / 8 : 8;

		if (len > text.len - used)
			len = text.len - used;
		if (len < 1 || len > 6)
			return false;
		fraction =
			join_digits(load_digits(digits, len)) * power_of_ten(6 - len);
		used += len;
	}

	second += hour * 3600 + minute * 60;
	*result = (days * INT64_C(86400) + second) * 1000000 + (int64_t) fraction;
	*zone = span_make(text.data + used, text.len - used);
	return true;
}

#endif /* HIVEFDW_FAST_TIME_H */
