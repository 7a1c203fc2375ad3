/*
 * moment_pattern.c
 *		Parses dates and times by a pattern that the user gives.
 *
 * A template of to_timestamp and a pattern of java.time both compile to a list
 * of steps.  Unlike to_timestamp, a pattern must account for the whole text,
 * and a year of two digits never passes for one of four.
 */
#include <stddef.h>

#include "text/moment_fields.h"

/* The steps up to and including STEP_FRACTION match digits. */
typedef enum StepKind
{
	STEP_YEAR,
	STEP_SHORT_YEAR,
	STEP_ISO_YEAR,
	STEP_QUARTER,
	STEP_MONTH,
	STEP_ISO_WEEK,
	STEP_DAY,
	STEP_DAY_OF_YEAR,
	STEP_ISO_WEEKDAY,
	STEP_JULIAN_DAY,
	STEP_HOUR,
	STEP_HOUR_OF_HALF_DAY,
	STEP_MINUTE,
	STEP_SECOND,
	STEP_SECOND_OF_DAY,
	STEP_FRACTION,

	STEP_MONTH_NAME,
	STEP_WEEKDAY_NAME,
	STEP_ORDINAL,
	STEP_MERIDIEM,
	STEP_ERA,
	STEP_OFFSET,
	STEP_ZONE,
	STEP_LITERAL,
	STEP_SEPARATOR,
	STEP_OPTIONAL, /* up to the matching STEP_OPTIONAL_END */
	STEP_OPTIONAL_END,
	STEP_NOTHING,
	STEP_UNSUPPORTED
} StepKind;

#define BIT(kind) (UINT32_C(1) << (kind))
#define YEAR_STEPS                                                            \
	(BIT(STEP_YEAR) | BIT(STEP_SHORT_YEAR) | BIT(STEP_ISO_YEAR) |             \
	 BIT(STEP_JULIAN_DAY))
#define HOUR_STEPS                                                            \
	(BIT(STEP_HOUR) | BIT(STEP_HOUR_OF_HALF_DAY) | BIT(STEP_SECOND_OF_DAY))
#define DATE_STEPS                                                            \
	((BIT(STEP_HOUR) - 1) | BIT(STEP_MONTH_NAME) | BIT(STEP_ERA))

#define MAX_OPTIONAL_DEPTH 16
#define JULIAN_DAY_OF_2000 2451545

typedef struct Step
{
	StepKind kind;
	int min; /* digits; a NameForm; or the byte of a literal */
	int max;
} Step;

struct MomentPattern
{
	bool java;
	int nsteps;
	Step steps[];
};

typedef struct Keyword
{
	const char *word;
	Step step;
} Keyword;

/* A keyword must be listed before any shorter one that is a prefix of it. */
static const Keyword keywords[] = {
	{"YYYY", {STEP_YEAR, 4, 4}},
	{"YYY", {STEP_UNSUPPORTED, 0, 0}},
	{"YY", {STEP_SHORT_YEAR, 2, 2}},
	{"IYYY", {STEP_ISO_YEAR, 4, 4}},
	{"IW", {STEP_ISO_WEEK, 1, 2}},
	{"IDDD", {STEP_UNSUPPORTED, 0, 0}},
	{"ID", {STEP_ISO_WEEKDAY, 1, 1}},
	{"Q", {STEP_QUARTER, 1, 1}},
	{"MONTH", {STEP_MONTH_NAME, NAME_ANY, 0}},
	{"MON", {STEP_MONTH_NAME, NAME_ANY, 0}},
	{"MM", {STEP_MONTH, 1, 2}},
	{"DAY", {STEP_WEEKDAY_NAME, NAME_ANY, 0}},
	{"DY", {STEP_WEEKDAY_NAME, NAME_ANY, 0}},
	{"DDD", {STEP_DAY_OF_YEAR, 1, 3}},
	{"DD", {STEP_DAY, 1, 2}},
	{"J", {STEP_JULIAN_DAY, 1, 9}},
	{"HH24", {STEP_HOUR, 1, 2}},
	{"HH12", {STEP_HOUR, 1, 2}},
	{"HH", {STEP_HOUR, 1, 2}},
	{"MI", {STEP_MINUTE, 1, 2}},
	{"SSSSS", {STEP_SECOND_OF_DAY, 1, 5}},
	{"SSSS", {STEP_SECOND_OF_DAY, 1, 5}},
	{"SS", {STEP_SECOND, 1, 2}},
	{"MS", {STEP_FRACTION, 1, 3}},
	{"US", {STEP_FRACTION, 1, 6}},
	{"FF1", {STEP_FRACTION, 1, 1}},
	{"FF2", {STEP_FRACTION, 1, 2}},
	{"FF3", {STEP_FRACTION, 1, 3}},
	{"FF4", {STEP_FRACTION, 1, 4}},
	{"FF5", {STEP_FRACTION, 1, 5}},
	{"FF6", {STEP_FRACTION, 1, 6}},
	{"FF7", {STEP_FRACTION, 1, 7}},
	{"FF8", {STEP_FRACTION, 1, 8}},
	{"FF9", {STEP_FRACTION, 1, 9}},
	{"FF", {STEP_FRACTION, 1, 9}},
	{"AM", {STEP_MERIDIEM, 0, 0}},
	{"PM", {STEP_MERIDIEM, 0, 0}},
	{"A.M.", {STEP_MERIDIEM, 0, 0}},
	{"P.M.", {STEP_MERIDIEM, 0, 0}},
	{"BC", {STEP_ERA, 0, 0}},
	{"AD", {STEP_ERA, 0, 0}},
	{"B.C.", {STEP_ERA, 0, 0}},
	{"A.D.", {STEP_ERA, 0, 0}},
	{"TZH:TZM", {STEP_OFFSET, 0, 0}},
	{"TZHTZM", {STEP_OFFSET, 0, 0}},
	{"TZH", {STEP_OFFSET, 0, 0}},
	{"OF", {STEP_OFFSET, 0, 0}},
	{"TZ", {STEP_ZONE, 0, 0}},
	{"T", {STEP_LITERAL, 'T', 0}},
	{"Z", {STEP_OFFSET, 0, 0}},
	{"FM", {STEP_NOTHING, 0, 0}},
	{"FX", {STEP_NOTHING, 0, 0}},
	{NULL, {STEP_UNSUPPORTED, 0, 0}},
};

size_t
moment_pattern_size(Span text)
{
	return offsetof(MomentPattern, steps) + sizeof(Step) * text.len;
}

static void
add_step(MomentPattern *pattern, StepKind kind, int min, int max)
{
	pattern->steps[pattern->nsteps++] = (Step){kind, min, max};
}

static void
add_literal(MomentPattern *pattern, Span *text)
{
	add_step(pattern, STEP_LITERAL,
			 (unsigned char) cursor_take(text, 1).data[0], 0);
}

static bool
is_number(const Step *step)
{
	return step->kind <= STEP_FRACTION;
}

static Step
take_keyword(Span *text)
{
	const Keyword *keyword = keywords;
	Span rest = *text;

	/* The T of ISO 8601 is often unquoted, so "THH" must not be read as TH. */
	if (!cursor_take_word(&rest, "THH") && cursor_take_word(text, "TH"))
		return (Step){STEP_ORDINAL, 0, 0};

	while (keyword->word != NULL && !cursor_take_word(text, keyword->word))
		keyword++;
	return keyword->step;
}

static const char *
compile_postgres(Span text, MomentPattern *pattern)
{
	uint32_t seen = 0;

	while (text.len > 0)
	{
		char c = text.data[0];
		Step step;

		if (cursor_take_any(&text, "\""))
		{
			while (text.len > 0 && !cursor_take_any(&text, "\""))
				add_literal(pattern, &text);
			continue;
		}
		if (char_is_digit(c) || (c & 0x80))
		{
			add_literal(pattern, &text);
			continue;
		}
		if (!char_is_letter(c))
		{
			add_step(pattern, STEP_SEPARATOR, cursor_take(&text, 1).data[0],
					 0);
			continue;
		}

		step = take_keyword(&text);
		if (step.kind == STEP_UNSUPPORTED)
			return "Its fields may be YYYY, YY, MM, Mon, DD, DDD, Dy, HH24, HH12, AM, MI, SS, MS, US, TZH:TZM and the like. Put other letters in double quotes.";
		if (is_number(&step) && (seen & BIT(step.kind)))
			return "It has a field twice. Minutes are MI, and milliseconds are MS.";
		seen |= BIT(step.kind);
		if (step.kind != STEP_NOTHING)
			add_step(pattern, step.kind, step.min, step.max);
	}
	if ((seen & YEAR_STEPS) == 0)
		return "It has no year.";

	/* Numbers with nothing between them can be told apart only by width. */
	for (int i = 1; i < pattern->nsteps; i++)
	{
		Step *step = &pattern->steps[i];

		if (is_number(step - 1) && is_number(step))
		{
			step[-1].min = step[-1].max;
			step->min = step->max;
		}

		/* Exporters write more digits than any of PostgreSQL's fields has. */
		if (step->kind == STEP_FRACTION &&
			(i + 1 == pattern->nsteps || !is_number(step + 1)))
			step->max = 9;
	}
	return NULL;
}

/* Returns the step for a letter that is repeated "count" times. */
static Step
java_step(char letter, int count)
{
	static const char letters[] = "MLdHkhKms";
	static const StepKind kinds[] = {STEP_MONTH,
									 STEP_MONTH,
									 STEP_DAY,
									 STEP_HOUR,
									 STEP_HOUR,
									 STEP_HOUR_OF_HALF_DAY,
									 STEP_HOUR_OF_HALF_DAY,
									 STEP_MINUTE,
									 STEP_SECOND};
	const char *found = strchr(letters, letter);
	int form = count <= 3 ? NAME_SHORT : NAME_LONG;

	if (count > 9)
		return (Step){STEP_UNSUPPORTED, 0, 0};
	if (found != NULL && count <= 2)
		return (Step){kinds[found - letters], count, 2};

	switch (letter)
	{
		case 'y':
		case 'Y':
		case 'u':
			return (Step){count == 2 ? STEP_SHORT_YEAR : STEP_YEAR, count,
						  count == 1 || count == 3 ? 4 : count};
		case 'M':
		case 'L':
			return (Step){STEP_MONTH_NAME, form, 0};
		case 'D':
			return (Step){STEP_DAY_OF_YEAR, count, 3};
		case 'E':
			return (Step){STEP_WEEKDAY_NAME, form, 0};
		case 'S':
			return (Step){STEP_FRACTION, count, count};
		case 'a':
			return (Step){STEP_MERIDIEM, 0, 0};
		case 'G':
			return (Step){STEP_ERA, 0, 0};
		case 'Z':
		case 'X':
		case 'x':
			return (Step){STEP_OFFSET, letter, count};
		case 'z':
		case 'V':
			return (Step){STEP_ZONE, 0, 0};
		default:
			return (Step){STEP_UNSUPPORTED, 0, 0};
	}
}

static const char *
compile_java(Span text, MomentPattern *pattern)
{
	bool quoted = false;
	int depth = 0;

	while (text.len > 0)
	{
		char set[2] = {text.data[0], '\0'};
		int before = text.len;
		Step step;

		if (cursor_take_word(&text, "''"))
			add_step(pattern, STEP_LITERAL, '\'', 0);
		else if (cursor_take_any(&text, "'"))
			quoted = !quoted;
		else if (!quoted && cursor_take_any(&text, "[]"))
		{
			depth += set[0] == '[' ? 1 : -1;
			if (depth < 0 || depth > MAX_OPTIONAL_DEPTH)
				return "Its brackets do not match.";
			add_step(pattern,
					 set[0] == '[' ? STEP_OPTIONAL : STEP_OPTIONAL_END, 0, 0);
		}
		else if (quoted || !char_is_letter(set[0]))
			add_literal(pattern, &text);
		else
		{
			(void) cursor_skip(&text, set);
			step = java_step(set[0], before - text.len);
			if (step.kind == STEP_UNSUPPORTED)
				return "Its letters may be G, y, u, M, L, d, D, E, a, H, k, h, K, m, s, S, V, z, Z, X and x. Put others in single quotes.";
			add_step(pattern, step.kind, step.min, step.max);
		}
	}
	return quoted ? "A quote in it is not closed." : NULL;
}

const char *
moment_pattern_compile(Span text, PatternSyntax syntax, MomentPattern *pattern)
{
	pattern->java = syntax == PATTERN_JAVA;
	pattern->nsteps = 0;
	return pattern->java ? compile_java(text, pattern) :
						   compile_postgres(text, pattern);
}

/* A Match records how far a text has been matched against a pattern. */
typedef struct Match
{
	Span text;
	uint32_t seen;
	int numbers[STEP_FRACTION + 1];
	MomentFields fields;
} Match;

static bool
match_number(const MomentPattern *pattern, const Step *step, Match *match)
{
	const Step *end = pattern->steps + pattern->nsteps;
	int *number = &match->numbers[step->kind];
	int max = step->max;

	if (step->kind == STEP_FRACTION)
		return fields_take_fraction(&match->text, step->min, max, number);

	/*
	 * A number of variable width leaves enough digits for those that follow.
	 */
	if (step->min < max && step + 1 < end && is_number(step + 1))
	{
		int spare = cursor_count_digits(match->text);

		for (const Step *next = step + 1; next < end && is_number(next);
			 next++)
			spare -= next->min;
		max = spare < max ? spare : max;
	}
	return cursor_take_number(&match->text, step->min, max, number);
}

/* Java's letters each allow one spelling of an offset. */
static bool
match_offset(const Step *step, Match *match)
{
	Span before = match->text;
	int len;

	if (!fields_take_offset(&match->text, &match->fields))
		return false;
	len = before.len - match->text.len;
	if (step->min == 0)
		return true;
	if (len == 1)
		return step->min == 'X' || step->max == 5;
	if (step->max == 5 || (step->max == 3 && step->min != 'Z'))
		return len == 6;
	return len == 5 || (len == 3 && step->max == 1 && step->min != 'Z');
}

/*
 * As in to_timestamp, any punctuation mark matches any other, and a space
 * matches any number of spaces.
 */
static bool
match_separator(const Step *step, Match *match)
{
	char c;

	if (step->min == ' ')
	{
		if (!cursor_take_word(&match->text, "\xE2\x80\xAF"))
			(void) cursor_skip(&match->text, " ");
		return true;
	}

	/* to_char pads the names of days and months. */
	(void) cursor_skip(&match->text, " ");
	c = cursor_peek(match->text);
	if (c <= ' ' || c > '~' || char_is_digit(c) || char_is_letter(c))
		return false;
	(void) cursor_take(&match->text, 1);
	return true;
}

static bool
match_step(const MomentPattern *pattern, const Step *step, Match *match)
{
	Span *text = &match->text;
	char literal = (char) step->min;

	switch (step->kind)
	{
		case STEP_MONTH_NAME:
			return fields_take_month(text, step->min,
									 &match->numbers[STEP_MONTH]);
		case STEP_WEEKDAY_NAME:
			return fields_take_weekday(text, step->min);
		case STEP_ORDINAL:
			return fields_take_ordinal(text);
		case STEP_MERIDIEM:
			return (!pattern->java ||
					(text->len >= 2 && text->data[1] == 'M' &&
					 text->data[0] <= 'Z')) &&
				   fields_take_meridiem(text, &match->fields);
		case STEP_ERA:
			return fields_take_era(text, &match->fields);
		case STEP_OFFSET:
			return match_offset(step, match);
		case STEP_ZONE:
			return fields_take_zone(text, &match->fields);
		case STEP_LITERAL:
			return cursor_take_prefix(text, span_make(&literal, 1));
		case STEP_SEPARATOR:
			return match_separator(step, match);
		default:
			return match_number(pattern, step, match);
	}
}

/*
 * Spreadsheets leave out a time of midnight and seconds that are zero, so the
 * text may end before those.
 */
static bool
may_end_at(const MomentPattern *pattern, int index, const Match *match)
{
	uint32_t left = 0;

	for (int i = index; i < pattern->nsteps; i++)
		left |= BIT(pattern->steps[i].kind);
	if (pattern->steps[index].kind < STEP_LITERAL)
		return false;
	if ((match->seen & HOUR_STEPS) == 0)
		return (left & DATE_STEPS) == 0;
	return (left & ~(BIT(STEP_SECOND) | BIT(STEP_FRACTION) |
					 BIT(STEP_SEPARATOR))) == 0;
}

/*
 * Match from step *index to the end of its section, and leave *index there,
 * also when a step fails.
 */
static bool
match_section(const MomentPattern *pattern, int *index, Match *match)
{
	bool ok = true;

	for (; *index < pattern->nsteps; ++*index)
	{
		const Step *step = &pattern->steps[*index];

		if (step->kind == STEP_OPTIONAL_END)
			break;
		if (step->kind == STEP_OPTIONAL)
		{
			Match attempt = *match;

			++*index;
			if (match_section(pattern, index, &attempt))
				*match = attempt;
		}
		else if (ok)
		{
			if (match->text.len == 0 && !pattern->java)
				return may_end_at(pattern, *index, match);
			ok = match_step(pattern, step, match);
			match->seen |= BIT(step->kind);
		}
	}
	return ok;
}

/*
 * Compute the day from a Julian day, a day of the year or an ISO week, if the
 * pattern has one.  Returns false if it is out of range.
 */
static bool
count_days(const Match *match, int year, Moment *moment)
{
	const int *numbers = match->numbers;

	if (match->seen & BIT(STEP_JULIAN_DAY))
		moment->day = numbers[STEP_JULIAN_DAY] - JULIAN_DAY_OF_2000;
	else if (match->seen & BIT(STEP_DAY_OF_YEAR))
	{
		int day = numbers[STEP_DAY_OF_YEAR];

		moment->day = fields_day_number(year, 1, day);
		return day >= 1 && moment->day <= fields_day_number(year, 12, 31);
	}
	else if (match->seen & BIT(STEP_ISO_WEEK))
	{
		/* Week 1 has the 4th of January; day 2 from 2000 is a Monday. */
		int64_t fourth = fields_day_number(year, 1, 4);
		int64_t monday = fourth - ((fourth - 2) % 7 + 7) % 7 +
						 (int64_t) (numbers[STEP_ISO_WEEK] - 1) * 7;
		int weekday = numbers[STEP_ISO_WEEKDAY];

		moment->day = monday + weekday - 1;
		return numbers[STEP_ISO_WEEK] >= 1 && weekday >= 1 && weekday <= 7 &&
			   monday + 3 <= fields_day_number(year, 12, 31);
	}
	return true;
}

static void
fill_date(Match *match, bool java)
{
	MomentFields *fields = &match->fields;
	const int *numbers = match->numbers;
	int short_year = numbers[STEP_SHORT_YEAR];

	fields->year = numbers[STEP_YEAR];
	if (match->seen & BIT(STEP_ISO_YEAR))
		fields->year = numbers[STEP_ISO_YEAR];
	else if (match->seen & BIT(STEP_SHORT_YEAR))
		fields->year = short_year + (java || short_year < 70 ? 2000 : 1900);

	fields->month = numbers[STEP_MONTH];
	if ((match->seen & (BIT(STEP_QUARTER) | BIT(STEP_MONTH) |
						BIT(STEP_MONTH_NAME))) == BIT(STEP_QUARTER))
		fields->month = numbers[STEP_QUARTER] * 3 - 2;

	/* Java takes a day up to 31 that the month lacks as the month's last. */
	fields->day = numbers[STEP_DAY];
	if (java && fields->month >= 1 && fields->month <= 12 &&
		fields->day <= 31 &&
		fields->day > fields_days_in_month(fields->year, fields->month))
		fields->day = fields_days_in_month(fields->year, fields->month);
}

static void
fill_time(Match *match, bool java)
{
	MomentFields *fields = &match->fields;
	const int *numbers = match->numbers;
	int seconds = numbers[STEP_SECOND_OF_DAY];

	fields->hour = numbers[STEP_HOUR] + seconds / 3600;
	fields->minute = numbers[STEP_MINUTE] + seconds / 60 % 60;
	fields->second = numbers[STEP_SECOND] + seconds % 60;
	fields->nanos = numbers[STEP_FRACTION];

	/* Hive ignores a 12-hour value that comes without AM or PM. */
	if ((match->seen & BIT(STEP_HOUR_OF_HALF_DAY)) &&
		(fields->meridiem != MERIDIEM_NONE ||
		 numbers[STEP_HOUR_OF_HALF_DAY] > 12))
	{
		fields->hour = numbers[STEP_HOUR_OF_HALF_DAY];
		if (fields->meridiem == MERIDIEM_NONE)
			fields->meridiem = MERIDIEM_AM; /* so that it is out of range */
	}
	else if (java && fields->hour > 12 && fields->meridiem == MERIDIEM_PM)
		fields->meridiem = MERIDIEM_NONE;
}

MomentStatus
moment_parse_pattern(Span text, const MomentPattern *pattern, Moment *moment)
{
	Match match = {.text = text,
				   .numbers = {[STEP_YEAR] = 1970,
							   [STEP_MONTH] = 1,
							   [STEP_DAY] = 1,
							   [STEP_ISO_WEEKDAY] = 1}};
	int index = 0;
	MomentStatus status;

	if (!match_section(pattern, &index, &match) || match.text.len > 0)
		return MOMENT_BAD_SYNTAX;

	fill_date(&match, pattern->java);
	fill_time(&match, pattern->java);
	status = fields_to_moment(&match.fields, pattern->java, moment);
	if (status == MOMENT_OK && !count_days(&match, match.fields.year, moment))
		return MOMENT_OUT_OF_RANGE;
	return status;
}
