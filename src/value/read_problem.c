/*
 * read_problem.c
 *		Says why a value is bad, and which option would help.
 *
 * What a value looks like decides only the hint, never how it is read.
 */
#include "postgres.h"

#include "value/names.h"
#include "value/read_internal.h"
#include "text/cursor.h"
#include "text/numeral.h"

/* No number that a hint could help with is longer. */
#define LONGEST_NUMBER 64

typedef struct NumberStyle
{
	const char *decimal;
	const char *thousands;
	const char *hint;
} NumberStyle;

static const NumberStyle number_styles[] = {
	{".", "",
	 "If the point marks decimals here, set this column's option \"decimal_separator\" to '.'."},
	{",", "",
	 "If the comma marks decimals, set option \"decimal_separator\" to ','."},
	{".", ",",
	 "If commas group the digits, set option \"thousands_separator\" to ','."},
	{",", ".",
	 "If points group the digits, set option \"thousands_separator\" to '.' and \"decimal_separator\" to ','."},
	{".", " ",
	 "If spaces group the digits, set option \"thousands_separator\" to ' '."},
	{",", " ",
	 "If spaces group the digits, set option \"thousands_separator\" to ' ' and \"decimal_separator\" to ','."},
	{".", "'",
	 "If apostrophes group the digits, set option \"thousands_separator\" to ''''."},
};

static const char *const total_words[] = {"total", "grand total", "subtotal",
										  "sum"};

bool
value_fail(ValueReader *reader, int sqlstate, const char *reason,
		   const char *hint)
{
	if (!reader->bad)
	{
		reader->bad = true;
		reader->problem->sqlstate = sqlstate;
		reader->problem->reason = reason;
		reader->problem->hint = hint;
	}
	return false;
}

static bool
has_any(Span text, const char *set)
{
	for (; *set != '\0'; set++)
		if (memchr(text.data, *set, text.len) != NULL)
			return true;
	return false;
}

static bool
reads_in_style(Span text, const NumberStyle *style)
{
	char buffer[LONGEST_NUMBER];
	Numeral numeral;

	if (text.len > LONGEST_NUMBER)
		return false;
	text = numeral_delocalize(text, span_from_string(style->decimal),
							  span_from_string(style->thousands), buffer);
	return text.data != NULL && numeral_parse(text, &numeral);
}

static const char *
hint_for_number(const ValueReader *reader, Span text)
{
	const NumberStyle *styles = number_styles;
	char *plain = palloc(text.len + ACCOUNTING_GROWTH);

	text = numeral_from_accounting(text, plain);
	if (text.data == plain && !reader->column->accounting)
		return "To read numbers such as (12.00), 5.00- and 12%, set option \"accounting\" to 'true'.";
	if (reads_in_style(text, &styles[0]) && !reader->localized)
		return NULL;
	if (!reader->localized && reads_in_style(text, &styles[1]) &&
		reads_in_style(text, &styles[2]))
		return "Set option \"thousands_separator\" or \"decimal_separator\" to ',', to say which of the two the comma is.";

	/* With a decimal comma, 1.234 is likelier to be grouped than not. */
	if (span_equal(reader->column->decimal_separator, span_from_string(",")) &&
		reads_in_style(text, &styles[3]))
		return styles[3].hint;

	for (size_t i = 0; i < lengthof(number_styles); i++)
		if (reads_in_style(text, &styles[i]))
			return styles[i].hint;
	return NULL;
}

static const char *
hint_for_time(const TypeReader *node, Span text)
{
	const char *option =
		node->type->class == TYPE_DATE ? "date_format" : "timestamp_format";
	int digits = cursor_count_digits(text);

	if (node->format != NULL && !node->format->is_hive)
		return psprintf(
			"Option \"%s\" is '%s'. It can be set on a column too, also to iso.",
			option, node->format->text);
	if (digits == 5 && (text.len == 5 || text.data[5] == '.'))
		return "If it is a spreadsheet's count of days, declare the column as numeric, and add it to the date 1899-12-30.";
	if (digits == 10 || digits == 13)
		return psprintf("If it counts from 1970, set option \"%s\" to '%s'.",
						option, digits == 10 ? "epoch" : "epoch_ms");
	return psprintf(
		"Give the layout in option \"%s\", such as 'DD/MM/YYYY%s'.", option,
		node->type->class == TYPE_DATE ? "" : " HH24:MI");
}

static bool
is_delimited_field(const ValueReader *reader)
{
	return reader->column->role == COLUMN_DATA &&
		   reader->table->syntax.delimiter.len > 0;
}

/* Look for signs that the field is not meant as a value at all. */
static const char *
hint_for_field(const ValueReader *reader, Span text)
{
	const TableDesc *table = reader->table;

	if (is_missing_value_word(text))
		return "If it stands for a missing value, add it to option \"null_values\".";
	if (!is_delimited_field(reader))
		return NULL;

	if (cursor_peek(text) == '#' && text.len > 1 &&
		char_is_letter(text.data[1]))
		return "To read a spreadsheet's error values as NULL, add them to option \"null_values\".";
	if (table->syntax.quotes_are_data && cursor_peek(text) == '"')
		return "Under format 'text' quotes are data. For quoted fields set option \"format\" to 'csv'.";
	if (cursor_peek(text) == '"')
		return "If spaces stand between the delimiter and the quote, set option \"trim\".";
	if (span_is_word(text, reader->column->name))
		return "If this line is a header, set option \"header\".";
	for (size_t i = 0; i < lengthof(total_words); i++)
	{
		Span rest = text;

		if (cursor_take_word(&rest, total_words[i]))
			return "If the file ends with a total, leave it out with option \"footer\".";
	}
	return NULL;
}

static const char *
choose_hint(const ValueReader *reader, const TypeReader *node, Span text)
{
	TypeClass class = node->type->class;
	bool is_number = class >= TYPE_INT && class <= TYPE_NUMERIC;
	bool is_time = class >= TYPE_DATE && class <= TYPE_TIMESTAMPTZ;
	const char *hint = hint_for_field(reader, text);

	if (hint == NULL && node->level > 0 && !reader->as_json &&
		has_any(text, ",;|:[{"))
		hint =
			"Items are separated as options \"collection_delimiter\" and \"map_key_delimiter\" say, without brackets.";
	if (hint == NULL && is_number)
		hint = hint_for_number(reader, text);
	if (hint != NULL || !is_delimited_field(reader))
		return hint != NULL || !is_time ? hint : hint_for_time(node, text);

	/* A comma may be part of a date, or of a field that was quoted for it. */
	if (class != TYPE_OTHER &&
		has_any(text,
				is_time || reader->table->syntax.delimiter.data[0] == ',' ?
					"\t;|\001" :
					"\t;|\001,"))
		return "If the file has another separator between its fields, set option \"delimiter\".";
	if (!has_any(text, "0123456789"))
		return "If it stands for a missing value, add it to option \"null_values\". If the line is no data, such as one of units, leave it out with option \"header\", \"footer\" or \"comment\".";
	if (is_time)
		return hint_for_time(node, text);
	if (is_number)
		return "For numbers with a unit or a currency sign, declare the column as text. To pass over bad values, set option \"on_error\".";
	return NULL;
}

bool
value_fail_syntax(ValueReader *reader, const TypeReader *node, Span text)
{
	TypeClass class = node->type->class;

	if (reader->bad)
		return false;
	return value_fail(reader,
					  class >= TYPE_DATE && class <= TYPE_TIMESTAMPTZ ?
						  ERRCODE_INVALID_DATETIME_FORMAT :
						  ERRCODE_INVALID_TEXT_REPRESENTATION,
					  node->invalid,
					  reader->hive ? NULL : choose_hint(reader, node, text));
}
