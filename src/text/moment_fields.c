/*
 * moment_fields.c
 *		The parts of a date and time, shared by the parsers of moment.h.
 */
#include "text/moment_fields.h"

#define SECONDS_PER_DAY 86400
#define MAX_OFFSET_HOURS 18

static const char *const month_names[] = {
	"January", "February",	"March",   "April",	   "May",	   "June", "July",
	"August",  "September", "October", "November", "December", NULL};

static const char *const weekday_names[] = {"Monday",	"Tuesday", "Wednesday",
											"Thursday", "Friday",  "Saturday",
											"Sunday",	NULL};

/*
 * Take a name and return its number from 1, or 0.  "Sept" and "Thurs" count.
 */
static int
take_name(Span *text, const char *const *names, NameForm form)
{
	for (int i = 0; names[i] != NULL && text->len >= 3; i++)
	{
		const char *name = names[i];
		int len = 0;

		while (len < text->len && name[len] != '\0' &&
			   (form == NAME_ANY ? char_to_lower(text->data[len]) ==
									   char_to_lower(name[len]) :
								   text->data[len] == name[len]))
			len++;
		if (len >= 3 && (form != NAME_LONG || name[len] == '\0'))
		{
			(void) cursor_take(text, form == NAME_SHORT ? 3 : len);
			return i + 1;
		}
	}
	return 0;
}

bool
fields_take_month(Span *text, NameForm form, int *month)
{
	int number = take_name(text, month_names, form);

	if (number > 0)
		*month = number;
	return number > 0;
}

bool
fields_take_weekday(Span *text, NameForm form)
{
	return take_name(text, weekday_names, form) > 0;
}

bool
fields_take_ordinal(Span *text)
{
	return cursor_take_word(text, "st") || cursor_take_word(text, "nd") ||
		   cursor_take_word(text, "rd") || cursor_take_word(text, "th");
}

bool
fields_take_fraction(Span *text, int min, int max, int *nanos)
{
	int before = text->len;

	if (!cursor_take_number(text, min, max, nanos))
		return false;
	for (int digits = before - text->len; digits < 9; digits++)
		*nanos *= 10;
	return true;
}

/* Take a word, unless it only begins a longer one, as "Am" does "America". */
static bool
take_whole_word(Span *text, const char *word)
{
	Span rest = *text;

	if (!cursor_take_word(&rest, word) || char_is_letter(cursor_peek(rest)))
		return false;
	*text = rest;
	return true;
}

bool
fields_take_meridiem(Span *text, MomentFields *fields)
{
	if (take_whole_word(text, "am") || take_whole_word(text, "a.m."))
		fields->meridiem = MERIDIEM_AM;
	else if (take_whole_word(text, "pm") || take_whole_word(text, "p.m."))
		fields->meridiem = MERIDIEM_PM;
	else
		return false;
	return true;
}

bool
fields_take_era(Span *text, MomentFields *fields)
{
	fields->before_christ =
		take_whole_word(text, "bc") || take_whole_word(text, "b.c.");
	return fields->before_christ || take_whole_word(text, "ad") ||
		   take_whole_word(text, "a.d.");
}

/* Take Z, or a sign followed by H, HH, HHMM, HH:MM or HH:MM:SS. */
bool
fields_take_offset(Span *text, MomentFields *fields)
{
	Span rest = *text;
	char sign = cursor_take_any(&rest, "+-");
	int parts[3] = {0, 0, 0};

	if (sign == '\0')
	{
		if (!take_whole_word(&rest, "z"))
			return false;
	}
	else if (!cursor_take_number(&rest, 1, 2, &parts[0]))
		return false;

	for (int i = 1; sign != '\0' && i < 3; i++)
	{
		Span after = rest;

		(void) cursor_take_any(&after, ":");
		if (!cursor_take_number(&after, 2, 2, &parts[i]))
			break;
		rest = after;
	}
	if (parts[0] > MAX_OFFSET_HOURS || parts[1] > 59 || parts[2] > 59)
		return false;

	fields->has_offset = true;
	fields->offset = (parts[0] * 60 + parts[1]) * 60 + parts[2];
	if (sign == '-')
		fields->offset = -fields->offset;
	*text = rest;
	return true;
}

/*
 * Take an offset, or a name such as CET or Europe/Oslo.  The "+2" of "UTC+2"
 * is left unread, because Java takes it as east of Greenwich and PostgreSQL as
 * west.
 */
bool
fields_take_zone(Span *text, MomentFields *fields)
{
	bool in_region = false;
	int len = 0;

	if (fields_take_offset(text, fields))
		return true;
	if (take_whole_word(text, "utc") || take_whole_word(text, "gmt"))
	{
		fields->has_offset = true;
		return true;
	}

	for (; len < text->len; len++)
	{
		char c = text->data[len];

		if (c == '/' && len > 0)
			in_region = true;
		else if (!char_is_letter(c) &&
				 !(in_region &&
				   (char_is_digit(c) || c == '_' || c == '-' || c == '+')))
			break;
	}
	fields->zone = cursor_take(text, len);
	return len > 0;
}

int
fields_days_in_month(int year, int month)
{
	static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month - 1] + (month == 2 && leap);
}

int64_t
fields_day_number(int year, int month, int day)
{
	/*
	 * Count years from March, so that a leap day comes last, and from a
	 * multiple of 400 years ago, so that all divisions round down.
	 */
	const int64_t cycles = 5000000;
	int64_t years = year - 2000 - (month <= 2) + cycles * 400;
	int months = (month + 9) % 12;

	return years * 365 + years / 4 - years / 100 + years / 400 -
		   cycles * 146097 + (months * 153 + 2) / 5 + day - 1 + 31 + 29;
}

MomentStatus
fields_to_moment(const MomentFields *fields, bool java, Moment *moment)
{
	int year = fields->before_christ ? 1 - fields->year : fields->year;
	int hour = fields->hour;

	if (fields->meridiem != MERIDIEM_NONE)
	{
		if (hour > 12)
			return MOMENT_OUT_OF_RANGE;
		hour = hour % 12 + (fields->meridiem == MERIDIEM_PM ? 12 : 0);
	}
	if ((fields->year == 0 && !java) || fields->month < 1 ||
		fields->month > 12 || fields->day < 1 ||
		fields->day > fields_days_in_month(year, fields->month) ||
		fields->minute > 59 || fields->second > (java ? 59 : 60))
		return MOMENT_OUT_OF_RANGE;

	moment->day = fields_day_number(year, fields->month, fields->day);
	moment->nanos = ((hour * 60 + fields->minute) * 60 + fields->second) *
						NANOS_PER_SECOND +
					fields->nanos;
	moment->has_offset = fields->has_offset;
	moment->offset = fields->offset;
	moment->zone = fields->zone;
	return moment->nanos <= SECONDS_PER_DAY * NANOS_PER_SECOND ?
			   MOMENT_OK :
			   MOMENT_OUT_OF_RANGE;
}
