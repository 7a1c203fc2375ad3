/*
 * print.h
 *		Any value as the text that read_value() takes.
 */
#ifndef HIVEFDW_VALUE_PRINT_H
#define HIVEFDW_VALUE_PRINT_H

#include "fmgr.h"
#include "lib/stringinfo.h"

#include "table/table.h"
#include "table/time_format.h"

/* How to spell a column, or a part of a nested one. */
typedef struct Speller
{
	const TableDesc *table;
	const ColumnDesc *column;
	const TypeDesc *type;
	int level; /* separators that the values around it have taken */
	struct Speller **children;

	const TimeFormat *time_format; /* NULL for ISO */
	bool own_decimal_point;		   /* a number whose point is not "." */
	bool escapes;				   /* format text with an escape */
	bool names_objects;			   /* its text may depend on search_path */
	FmgrInfo output;

	/* With "escapes": which bytes get one, and is it sure to be undone? */
	const bool *needs_escape;
	bool escapes_are_safe;

	/* Does the reader surely take what print_plain() gives, point aside? */
	bool plain_is_safe;
} Speller;

extern Speller *speller_create(const TableDesc *table,
							   const ColumnDesc *column);

/*
 * Append a value's text in UTF-8, with the escapes of format text but without
 * CSV's quotes.  Returns true if it is sure to be read as the same value,
 * unless it is taken for a null marker or trimmed.
 */
extern bool spell_value(Speller *speller, Datum value, StringInfo out);

/*
 * Change how the text from "start" on begins, without changing what it means,
 * by a needless escape.  Returns false if that cannot be done.
 */
extern bool spell_differently(const Speller *speller, StringInfo out,
							  int start);

/* Is this one of the texts that stand for NULL? */
static inline bool
is_null_marker(const Speller *speller, Span text)
{
	const ColumnDesc *column = speller->column;
	Span marker = speller->table->null_marker;

	for (int i = 0; i < column->nnull_values; i++)
	{
		if (span_equal(text, column->null_values[i]))
			return true;
	}
	return marker.data != NULL && span_equal(text, marker);
}

/* Could the reader take it for NULL, or take something off its ends? */
static inline bool
may_be_misread(const Speller *speller, Span text, bool quoted)
{
	if (text.len == 0 || is_null_marker(speller, text))
		return true;
	if (type_is_string(speller->type))
		return !quoted && speller->table->trim &&
			   span_trim(text).len < text.len;

	/* Other types lose spaces in any table, and not only those of ASCII. */
	return span_trim(text).len < text.len || IS_HIGHBIT_SET(text.data[0]) ||
		   IS_HIGHBIT_SET(text.data[text.len - 1]);
}

/* As the type's output function has it, whatever the session's settings. */
extern char *portable_output(Speller *speller, Datum value);

/* The part of spell_value() that is in nested.c. */
extern bool spell_nested(Speller *speller, Datum value, StringInfo out);

#endif /* HIVEFDW_VALUE_PRINT_H */
