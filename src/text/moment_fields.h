/*
 * moment_fields.h
 *		The parts of a date and time, shared by the parsers of moment.h.
 */
#ifndef HIVEFDW_MOMENT_FIELDS_H
#define HIVEFDW_MOMENT_FIELDS_H

#include "text/cursor.h"
#include "text/moment.h"

typedef enum Meridiem
{
	MERIDIEM_NONE,
	MERIDIEM_AM,
	MERIDIEM_PM
} Meridiem;

typedef struct MomentFields
{
	int year;
	int month;
	int day;
	int hour;
	int minute;
	int second;
	int nanos;
	Meridiem meridiem;
	bool before_christ;
	bool has_offset;
	int offset;
	Span zone;
} MomentFields;

typedef enum NameForm
{
	NAME_ANY,	/* whole or abbreviated, in any letter case */
	NAME_SHORT, /* exactly "Jan" */
	NAME_LONG	/* exactly "January" */
} NameForm;

/* These work as the functions of cursor.h do. */
extern bool fields_take_month(Span *text, NameForm form, int *month);
extern bool fields_take_weekday(Span *text, NameForm form);
extern bool fields_take_ordinal(Span *text);
extern bool fields_take_fraction(Span *text, int min, int max, int *nanos);
extern bool fields_take_meridiem(Span *text, MomentFields *fields);
extern bool fields_take_era(Span *text, MomentFields *fields);
extern bool fields_take_offset(Span *text, MomentFields *fields);
extern bool fields_take_zone(Span *text, MomentFields *fields);

/* For these two functions, year 0 is 1 BC. */
extern int fields_days_in_month(int year, int month);
extern int64_t fields_day_number(int year, int month, int day);

/*
 * Check the fields and combine them.  With "java" there is a year 0 and no
 * leap second; without it, as in PostgreSQL, the opposite holds.  Either way a
 * day may end at 24:00.
 */
extern MomentStatus fields_to_moment(const MomentFields *fields, bool java,
									 Moment *moment);

#endif /* HIVEFDW_MOMENT_FIELDS_H */
