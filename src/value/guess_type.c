/*
 * guess_type.c
 *		Finds the narrowest type that holds a sample of values without loss.
 *
 * Each value is given a kind, and the set of kinds that were seen decides.  A
 * value that would not print back as it was meant, such as 007 or +4930123, is
 * text.
 */
#include "postgres.h"

#include <float.h>

#include "catalog/pg_type.h"

#include "value/guess_type.h"
#include "table/time_format.h"
#include "text/cursor.h"
#include "text/fast_uuid.h"
#include "text/numeral.h"

/* No value of the types that we guess is longer. */
#define LONGEST_GUESS 64

typedef enum ValueKind
{
	KIND_TEXT = 1 << 0,
	KIND_BOOLEAN = 1 << 1,
	KIND_INTEGER = 1 << 2,
	KIND_GROUPED = 1 << 3, /* 1.234, which may be a thousand and more */
	KIND_DECIMAL = 1 << 4,
	KIND_FLOAT = 1 << 5,
	KIND_NOT_FINITE = 1 << 6,
	KIND_DATE = 1 << 7,
	KIND_TIMESTAMP = 1 << 8,
	KIND_TIMESTAMPTZ = 1 << 9,
	KIND_UUID = 1 << 10,
	KIND_LIST = 1 << 11,
	KIND_DEEPER_LIST = 1 << 12,
	KIND_LONG = 1 << 13 /* marks a number whose digits a float would lose */
} ValueKind;

#define NUMBER_KINDS (KIND_INTEGER | KIND_GROUPED | KIND_DECIMAL)

struct TypeGuess
{
	const TableDesc *table;
	const ColumnDesc *column;
	const MomentPattern *date_pattern; /* or NULL */
	const MomentPattern *timestamp_pattern;
	unsigned kinds;
};

/*
 * Returns NULL for an epoch format too, because nothing tells which integer
 * columns that is meant for.
 */
static const MomentPattern *
pattern_of(const char *option, const char *text)
{
	List *patterns = text ? time_format_compile(option, text)->patterns : NIL;

	return patterns != NIL ? linitial(patterns) : NULL;
}

TypeGuess *
type_guess_create(const TableDesc *table, const ColumnDesc *column)
{
	TypeGuess *guess = palloc0(sizeof(TypeGuess));

	guess->table = table;
	guess->column = column;
	guess->date_pattern = pattern_of("date_format", column->date_format);
	guess->timestamp_pattern =
		pattern_of("timestamp_format", column->timestamp_format);
	return guess;
}

static bool
contains(Span text, char byte)
{
	return memchr(text.data, byte, text.len) != NULL;
}

/* Copy the digits from the first that is not zero, and return how many. */
static int
significant_digits(const Numeral *numeral, char *out)
{
	char *start;

	sprintf(out, "%.*s%.*s", numeral->whole.len, numeral->whole.data,
			numeral->fraction.len, numeral->fraction.data);
	start = out + strspn(out, "0");
	memmove(out, start, strlen(start) + 1);
	return (int) strlen(out);
}

/* Would a double precision print with other digits than these? */
static bool
float_loses_digits(Span text, const Numeral *numeral)
{
	char given[2 * LONGEST_GUESS];
	char printed[2 * LONGEST_GUESS];
	char kept[2 * LONGEST_GUESS];
	int ndigits = significant_digits(numeral, given);
	Numeral reread;

	if (ndigits <= DBL_DIG)
		return false;
	sprintf(printed, "%.*s", text.len, text.data);
	sprintf(printed, "%.*e", ndigits - 1, strtod(printed, NULL));
	return !numeral_parse(span_from_string(printed), &reread) ||
		   significant_digits(&reread, kept) != ndigits ||
		   strcmp(given, kept) != 0;
}

static unsigned
number_kinds(const TypeGuess *guess, Span text)
{
	const ColumnDesc *column = guess->column;
	char plain[LONGEST_GUESS + ACCOUNTING_GROWTH];
	char buffer[LONGEST_GUESS + ACCOUNTING_GROWTH];
	bool is_percent = column->accounting && contains(text, '%');
	Span magnitude = text;
	Numeral numeral;
	unsigned length;
	int64_t whole;

	(void) cursor_take_any(&magnitude, "-");
	if (span_is_word(magnitude, "nan") || span_is_word(magnitude, "inf") ||
		span_is_word(magnitude, "infinity"))
		return KIND_NOT_FINITE;

	if (column->accounting)
		text = numeral_from_accounting(text, plain);
	text = numeral_delocalize(text, column->decimal_separator,
							  column->thousands_separator, buffer);
	if (text.data == NULL || !numeral_parse(text, &numeral) ||
		cursor_peek(text) == '+' || text.data[text.len - 1] == '.' ||
		(numeral.whole.len > 1 && numeral.whole.data[0] == '0'))
		return KIND_TEXT;

	length = float_loses_digits(text, &numeral) ? KIND_LONG : 0;
	if (is_percent)
		return KIND_DECIMAL | length;

	/* 12E3 is as likely a code as a number. */
	if (numeral.has_exponent)
		return abs(numeral.exponent) < 300 &&
					   (numeral.fraction.len > 0 || numeral.exponent < 0 ||
						contains(text, '+')) ?
				   KIND_FLOAT | length :
				   KIND_TEXT;
	if (numeral.fraction.len == 0 &&
		numeral_whole(&numeral, PG_INT64_MAX, &whole))
		return KIND_INTEGER | length;

	/* Semicolons are a sign of a country where the point groups digits. */
	if (guess->table->syntax.delimiter.data[0] == ';' &&
		!table_has_option(guess->table, "decimal_separator") &&
		numeral_may_be_grouped(&numeral))
		return KIND_GROUPED;
	return KIND_DECIMAL | length;
}

static ValueKind
timestamp_kind(const Moment *moment)
{
	if (moment->zone.len > 0)
		return KIND_TEXT; /* abbreviations mean different zones to people */
	return moment->has_offset ? KIND_TIMESTAMPTZ : KIND_TIMESTAMP;
}

static ValueKind
time_kind(const TypeGuess *guess, Span text)
{
	const ColumnDesc *column = guess->column;
	Span rest = text;
	Moment moment;

	if (guess->date_pattern != NULL &&
		moment_parse_pattern(text, guess->date_pattern, &moment) ==
			MOMENT_OK &&
		moment.nanos == 0)
		return KIND_DATE;
	if (guess->timestamp_pattern != NULL &&
		moment_parse_pattern(text, guess->timestamp_pattern, &moment) ==
			MOMENT_OK)
		return timestamp_kind(&moment);

	/* 20240105 may be any number, and 2024.1.5 a version. */
	(void) cursor_skip(&rest, "0123456789.");
	if (rest.len == 0 || cursor_count_digits(text) > 4 ||
		moment_parse(text, &moment) != MOMENT_OK)
		return KIND_TEXT;
	if (!contains(text, ':') && moment.nanos == 0)
		return column->date_format == NULL ? KIND_DATE : KIND_TEXT;
	return column->timestamp_format == NULL ? timestamp_kind(&moment) :
											  KIND_TEXT;
}

/* We take only the standard spelling, since 32 bare digits may be any hash. */
static bool
is_uuid(Span text)
{
	unsigned char bytes[16];

	return fast_uuid(text, bytes);
}

static unsigned
kinds_of(const TypeGuess *guess, Span text)
{
	const TableDesc *table = guess->table;
	ValueKind kind;

	if (table->syntax.hive_nesting)
	{
		if (contains(text, table->syntax.separators[1]))
			return KIND_DEEPER_LIST;
		if (contains(text, table->syntax.separators[0]))
			return KIND_LIST;
	}
	if (text.len > LONGEST_GUESS)
		return KIND_TEXT;
	if (span_is_word(text, "true") || span_is_word(text, "false"))
		return KIND_BOOLEAN;
	if (is_uuid(text))
		return KIND_UUID;
	kind = time_kind(guess, text);
	return kind != KIND_TEXT ? kind : number_kinds(guess, text);
}

void
type_guess_add(TypeGuess *guess, Span text)
{
	Span trimmed = span_trim(text);

	/* Hive would read such numbers as NULL. */
	if ((trimmed.len < text.len ||
		 span_starts_with(text, span_from_string(MINUS_SIGN))) &&
		guess->table->on_error == ON_ERROR_HIVE)
		guess->kinds |= KIND_TEXT;
	if (trimmed.len > 0)
		guess->kinds |= kinds_of(guess, trimmed);
}

static bool
has_only(unsigned kinds, unsigned required, unsigned allowed)
{
	return (kinds & required) != 0 && (kinds & ~(required | allowed)) == 0;
}

Oid
type_guess_result(const TypeGuess *guess)
{
	unsigned kinds = guess->kinds & ~KIND_LONG;
	bool hive = guess->table->on_error == ON_ERROR_HIVE;

	if (kinds == KIND_BOOLEAN)
		return BOOLOID;
	if (kinds == KIND_INTEGER)
		return INT8OID;
	if (has_only(kinds, KIND_DECIMAL, NUMBER_KINDS))
		return NUMERICOID;
	if (has_only(kinds, KIND_FLOAT | KIND_DECIMAL,
				 NUMBER_KINDS | KIND_NOT_FINITE))
	{
		/* Hive's decimals have no NaN. */
		if (!(guess->kinds & KIND_LONG))
			return FLOAT8OID;
		return hive && (kinds & KIND_NOT_FINITE) ? TEXTOID : NUMERICOID;
	}
	if (kinds == KIND_DATE)
		return DATEOID;
	if (has_only(kinds, KIND_TIMESTAMP,
				 hive || guess->date_pattern || guess->timestamp_pattern ?
					 0 :
					 KIND_DATE))
		return TIMESTAMPOID;
	if (kinds == KIND_TIMESTAMPTZ)
		return TIMESTAMPTZOID;
	if (kinds == KIND_UUID)
		return UUIDOID;
	if ((kinds & (KIND_LIST | KIND_DEEPER_LIST)) == KIND_LIST)
		return TEXTARRAYOID;
	return TEXTOID;
}
