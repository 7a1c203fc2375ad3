/*
 * convert.c
 *		Turns the fields of one column of a batch into a vector.
 *
 * One loop serves every type.  It is inlined with two constants: the fast
 * path, and the clutter that the batch may have.  Whatever the fast path
 * declines goes to read_value().
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "format/delimited/convert.h"
#include "text/fast_time.h"
#include "text/fast_uuid.h"
#include "text/quoting.h"

/* What the loop needs, gathered where it cannot alias the vector. */
typedef struct Converter
{
	FieldCursor cursor;
	int field;
	void *values;
	uint8 *scales;

	unsigned flags;
	bool takes_rest;
	bool trim;
	bool spaced;
	char quote;
	bool may_hold_quote[2]; /* a field without, and with, quotes round it */
	Span null_marker;

	bool hive;
	char point;
	int64 int_max;
	int precision;
	int scale;
	int max_chars;
	bool fixed_zone;
	long zone_offset;
} Converter;

static Converter
make_converter(BatchColumn *column)
{
	const Batch *batch = column->batch;
	const TableDesc *table = batch->table;
	const DelimitedOptions *options = batch->window->options;
	const Layout *layout = batch->layout;
	const ColumnDesc *desc = column->desc;
	int field = layout->field_of[desc->position];
	Converter converter = {
		.cursor.text = batch->window->text.data,
		.cursor.marks =
			batch->window->index.marks + (field == NO_FIELD ? 0 : field),
		.cursor.first_mark = batch->first_mark,
		.field = field,
		.cursor.skip = field == 0 ? 1 : layout->dialect.delimiter.len,
		.values = column->vector.ints,
		.scales = column->scales,
		.flags = batch->window->index.flags,
		.takes_rest = options->last_column_takes_rest &&
					  desc->position == table->ndata - 1 &&
					  (!options->header_match || field == layout->nfields - 1),
		.trim = table->syntax.trim,
		.spaced = layout->spaced && field > 0,
		.quote = layout->dialect.quote,
		.null_marker = table->syntax.null_marker.data ?
						   table->syntax.null_marker :
						   span_make("", -1),
		.hive = table->on_error == ON_ERROR_HIVE,
		.point = desc->decimal_separator.data[0],
		.int_max = desc->type->int_max,
		.precision = desc->type->precision,
		.scale = desc->type->scale,
		.max_chars =
			desc->type->class == TYPE_TEXT || desc->type->max_chars < 0 ?
				PG_INT32_MAX :
				desc->type->max_chars,
	};

	converter.may_hold_quote[false] =
		converter.takes_rest || (converter.flags & SAW_STRAY_QUOTE);
	converter.may_hold_quote[true] = converter.may_hold_quote[false] ||
									 (converter.flags & SAW_DOUBLED_QUOTE);
	if (column->fast_path == FAST_TIMESTAMPTZ)
		converter.fixed_zone =
			pg_get_timezone_offset(session_timezone, &converter.zone_offset);
	return converter;
}

/* What may stand between a field's marks besides its value. */
typedef enum Clutter
{
	NO_CLUTTER,
	ONLY_QUOTES,
	ANY_CLUTTER
} Clutter;

static bool
is_utf8(const char *text, int len)
{
	return pg_encoding_verifymbstr(PG_UTF8, text, len) == len;
}

/* Short fields are checked together, as each alone would mispredict. */
static bool
fields_are_utf8(FieldCursor cursor, const Selection *rows)
{
	char joined[64 * TEXT_PADDING];
	int len = 0;

	for (int i = 0; i < rows->count; i++)
	{
		Span field = cursor_field(&cursor, rows->rows[i]);

		if (field.len > TEXT_PADDING)
		{
			if (!is_utf8(field.data, field.len))
				return false;
			continue;
		}
		if (len >= (int) sizeof(joined) - TEXT_PADDING)
		{
			if (!is_utf8(joined, len))
				return false;
			len = 0;
		}
		copy_short_text(joined + len, field.data, TEXT_PADDING);
		len += field.len;

		/* Or the halves of a character in two rows would pass for a whole. */
		joined[len++] = ' ';
	}
	return is_utf8(joined, len);
}

/* For a column that every row has. */
static Clutter
find_clutter(const BatchColumn *column, const Converter *converter,
			 const Selection *rows)
{
	bool is_string = column->form == FORM_TEXT;

	if (converter->trim || converter->spaced ||
		(is_string && (converter->flags & SAW_ESCAPE)))
		return ANY_CLUTTER;
	if (is_string && (converter->flags & SAW_NON_ASCII) &&
		!(column->fast_path == FAST_TEXT && GetDatabaseEncoding() == PG_UTF8 &&
		  fields_are_utf8(converter->cursor, rows)))
		return ANY_CLUTTER;
	return (converter->flags & SAW_QUOTE) ? ONLY_QUOTES : NO_CLUTTER;
}

static pg_attribute_always_inline bool
has_field(const Batch *batch, const Converter *converter, int row)
{
	return likely(converter->field < batch->nfields[row]);
}

/* A field that the row has, with its quotes still on. */
static pg_attribute_always_inline Span
any_field(const Batch *batch, const Converter *converter, int row)
{
	int following = batch->nfields[row] - converter->field;
	Span field = cursor_field(&converter->cursor, row);

	if (converter->takes_rest)
		field.len = (int) (converter->cursor.text - field.data) +
					converter->cursor
						.marks[converter->cursor.first_mark[row] + following];
	if (converter->trim)
		return span_trim(field);
	if (converter->spaced && field.len > 0 && field.data[0] == ' ')
		return span_make(field.data + 1, field.len - 1);
	return field;
}

static pg_attribute_always_inline bool
is_ascii(Span text)
{
	uint64 bad = 0;

	/* Taking one from a NUL sets its top bit. */
	for (int at = 0; at < text.len; at += 8)
	{
		uint64 word = load_word(text.data + at);
		int unused = Max(at + 8 - text.len, 0);

		bad |= (word | (word - EACH_BYTE(1))) << (8 * unused);
	}
	return (bad & EACH_BYTE(0x80)) == 0;
}

static pg_attribute_always_inline bool
has_byte(Span text, char byte)
{
	return memchr(text.data, byte, text.len) != NULL;
}

/* Can the text of a cluttered batch stand as the value of a string? */
static pg_attribute_always_inline bool
is_plain_text(const Converter *converter, const Batch *batch, Span text,
			  bool padded)
{
	if ((converter->flags & SAW_ESCAPE) &&
		has_byte(text, batch->layout->dialect.escape))
		return false;
	if (!(converter->flags & SAW_NON_ASCII) || is_ascii(text))
		return true;
	return !padded && GetDatabaseEncoding() == PG_UTF8 &&
		   is_utf8(text.data, text.len);
}

static bool
is_any_marker(const BatchColumn *column, Span text)
{
	const ColumnDesc *desc = column->desc;
	Span marker = column->batch->table->syntax.null_marker;

	text = span_trim(text);
	for (int i = 0; i < desc->nnull_values; i++)
	{
		if (span_equal(text, desc->null_values[i]))
			return true;
	}
	return marker.data != NULL && span_equal(text, span_trim(marker));
}

static pg_attribute_always_inline bool
fast_bool(Span text, bool hive, int64 *result)
{
	uint64 lower = load_word(text.data) | EACH_BYTE(0x20);
	uint64 word = lower & ((UINT64_C(1) << (8 * (text.len & 7))) - 1);
	bool yes = (word == load_word("true\0\0\0")) | (!hive & (word == 't'));
	bool no = (word == load_word("false\0\0")) | (!hive & (word == 'f'));

	*result = yes;
	return (yes | no) & (text.len < 8);
}

/* Round half away from zero, as numeric does. */
static pg_attribute_always_inline void
round_decimal(PlainDecimal *decimal, int scale)
{
	uint64 unit = power_of_ten(decimal->scale - scale);

	decimal->digits =
		decimal->digits / unit + (decimal->digits % unit >= unit / 2);
	decimal->scale = scale;
}

/* Fit a decimal to the column's type; false if it is out of range. */
static pg_attribute_always_inline bool
put_decimal(const Converter *converter, int row, PlainDecimal decimal,
			bool fixed)
{
	int digits = DECIMAL_DIGITS;

	if (fixed || converter->precision > 0)
	{
		if (unlikely(decimal.scale > converter->scale))
			round_decimal(&decimal, converter->scale);
		digits = converter->precision - converter->scale + decimal.scale;
		if (!fixed)
			digits = Min(digits, DECIMAL_DIGITS);
	}
	if (decimal.digits >= power_of_ten(digits))
		return false;

	if (fixed)
		decimal.digits *= power_of_ten(converter->scale - decimal.scale);
	else
		converter->scales[row] = (uint8) decimal.scale;
	((int64 *) converter->values)[row] =
		apply_sign(decimal.digits, decimal.negative);
	return true;
}

static pg_attribute_always_inline bool
fast_instant(const Converter *converter, Span text, bool with_zone,
			 int64 *result)
{
	Span zone;
	int offset;

	if (!fast_timestamp(text, result, &zone))
		return false;
	if (zone.len > 0)
	{
		if (converter->hive || !fast_zone(zone, &offset) ||
			(offset != 0 && !with_zone))
			return false;
		*result -= offset * USECS_PER_SEC;
	}
	else if (with_zone && converter->fixed_zone)
		*result -= converter->zone_offset * USECS_PER_SEC;
	else if (with_zone)
		*result = DatumGetTimestampTz(DirectFunctionCall1(
			timestamp_timestamptz, TimestampGetDatum(*result)));
	return true;
}

static pg_attribute_always_inline Span
pad_text(Arena *arena, Span text, int len)
{
	char *padded;

	if (text.len == len)
		return text;
	padded = arena_alloc(arena, len);
	if (len <= 32)
	{
		copy_short_text(padded, text.data, 32);
		memset(padded + text.len, ' ', 32);
	}
	else
	{
		memcpy(padded, text.data, text.len);
		memset(padded + text.len, ' ', len - text.len);
	}
	return span_make(padded, len);
}

/* Offer a field, which is known not to be a null marker, to the fast path. */
static pg_attribute_always_inline bool
convert_quickly(Batch *batch, const Converter *converter, FastPath path,
				int row, Span text)
{
	int64 *integer = (int64 *) converter->values + row;
	PlainDecimal decimal;
	int32 days;
	pg_uuid_t *uuid;

	switch (path)
	{
		case FAST_NONE:
			return false;
		case FAST_BOOL:
			return fast_bool(text, converter->hive, integer);
		case FAST_INT:
			return fast_integer(text, converter->int_max, integer);
		case FAST_FLOAT4:
		case FAST_FLOAT8:
			return fast_float(text, converter->point, path == FAST_FLOAT4,
							  (double *) converter->values + row);
		case FAST_FIXED_DECIMAL:
		case FAST_DECIMAL:
			return fast_decimal(text, converter->point, &decimal) &&
				   put_decimal(converter, row, decimal,
							   path == FAST_FIXED_DECIMAL);
		case FAST_DATE:
			if (!fast_date(text, &days))
				return false;
			*integer = days;
			return true;
		case FAST_TIMESTAMP:
		case FAST_TIMESTAMPTZ:
			return fast_instant(converter, text, path == FAST_TIMESTAMPTZ,
								integer);
		case FAST_UUID:
			uuid = (pg_uuid_t *) arena_alloc(&batch->arena, sizeof(pg_uuid_t));
			((Datum *) converter->values)[row] = UUIDPGetDatum(uuid);
			return fast_uuid(text, uuid->data);
		case FAST_TEXT:
		case FAST_BPCHAR:
			if (text.len > converter->max_chars)
				return false;
			((Span *) converter->values)[row] =
				path == FAST_TEXT ?
					text :
					pad_text(&batch->arena, text, converter->max_chars);
			return true;
	}
	return false;
}

bool
store_decimal(BatchColumn *column, int row, Span text)
{
	Converter converter = {
		.values = column->vector.ints,
		.scales = column->scales,
		.precision = column->desc->type->precision,
		.scale = column->desc->type->scale,
	};
	PlainDecimal decimal;

	return fast_decimal(text, '.', &decimal) &&
		   put_decimal(&converter, row, decimal,
					   column->fast_path == FAST_FIXED_DECIMAL);
}

static Span
unquote(Batch *batch, int row, Span field, bool *quoted)
{
	char *value = arena_alloc(&batch->arena, field.len);

	return span_make(value, unquote_field(&batch->layout->dialect,
										  batch_record(batch, row), field,
										  value, quoted));
}

/* A numeric that has overflowed its form has none for this batch. */
static FastPath
current_fast_path(const BatchColumn *column)
{
	return column->vector.form == column->form ? column->fast_path : FAST_NONE;
}

/* All that the loop declined: NULLs first, being much the most common. */
static pg_noinline void
convert_carefully(BatchColumn *column, Converter converter, int row)
{
	Batch *batch = column->batch;
	bool missing = !has_field(batch, &converter, row);
	Span text =
		missing ? span_make(NULL, 0) : any_field(batch, &converter, row);
	FastPath path = current_fast_path(column);
	bool is_string = column->form == FORM_TEXT;
	bool quoted = false;

	if (text.len > 0 && batch->layout->dialect.quoting != QUOTING_NONE &&
		(converter.flags & (SAW_QUOTE | SAW_ESCAPE)))
		text = unquote(batch, row, text, &quoted);

	if (path != FAST_NONE)
	{
		if (missing || (text.len == 0 && !is_string) ||
			(!quoted && span_equal(text, converter.null_marker)))
		{
			store_null(column, row);
			return;
		}

		/* Doubled quotes, or spaces round a number, need not cost much. */
		if (batch->layout->dialect.quoting != QUOTING_NONE)
			converter.flags &= ~SAW_ESCAPE;
		if (!is_any_marker(column, text) &&
			(!is_string ||
			 is_plain_text(&converter, batch, text, path == FAST_BPCHAR)) &&
			convert_quickly(batch, &converter, path, row,
							is_string || converter.hive ? text :
														  span_trim(text)))
			return;
	}
	convert_slowly(column, row, text, quoted);
}

/* Find a field's value, if that takes no more than looking past its quotes. */
static pg_attribute_always_inline bool
find_plain_value(const BatchColumn *column, const Converter *converter,
				 int row, FastPath path, Clutter clutter, Span *text)
{
	bool is_string = path == FAST_TEXT || path == FAST_BPCHAR;
	Span marker = converter->null_marker;

	if (clutter != ANY_CLUTTER)
		*text = cursor_field(&converter->cursor, row);
	else if (has_field(column->batch, converter, row))
		*text = any_field(column->batch, converter, row);
	else
		return false;

	if (clutter == ONLY_QUOTES ||
		(clutter == ANY_CLUTTER && (converter->flags & SAW_QUOTE)))
	{
		int quoted = (text->data[0] == converter->quote) &
					 (text->data[text->len - 1] == converter->quote) &
					 (text->len >= 2);

		*text = span_make(text->data + quoted, text->len - 2 * quoted);
		if (is_string && converter->may_hold_quote[quoted] &&
			has_byte(*text, converter->quote))
			return false;
	}

	if (clutter == ANY_CLUTTER)
	{
		if (column->markers_first && is_any_marker(column, *text))
			return false;
		if (is_string && !is_plain_text(converter, column->batch, *text,
										path == FAST_BPCHAR))
			return false;
	}

	/* For other types the marker is left to fail the parser. */
	return !is_string ||
		   !(((text->len == marker.len) &
			  ((marker.len == 0) | (text->data[0] == marker.data[0]))) &&
			 span_equal(*text, marker));
}

static pg_attribute_always_inline void
convert_rows(BatchColumn *column, const Converter *shared,
			 const Selection *rows, FastPath path, Clutter clutter)
{
	const Converter converter = *shared;
	Batch *batch = column->batch;
	const uint16 *end = rows->rows + rows->count;

	for (const uint16 *next = rows->rows; next < end; next++)
	{
		int row = *next;
		Span text;

		if (likely(path != FAST_NONE &&
				   find_plain_value(column, &converter, row, path, clutter,
									&text) &&
				   convert_quickly(batch, &converter, path, row, text)))
			continue;
		convert_carefully(column, *shared, row);
		if (column->gave_up || column->overflowed)
			return;
	}
}

typedef void (*ConvertLoop)(BatchColumn *column, const Converter *converter,
							const Selection *rows, Clutter clutter);

/* A function for each, as one for all would leave the loops few registers. */
#define DEFINE_LOOP(name, path)                                               \
	static void name(BatchColumn *column, const Converter *converter,         \
					 const Selection *rows, Clutter clutter)                  \
	{                                                                         \
		if (clutter == NO_CLUTTER)                                            \
			convert_rows(column, converter, rows, path, NO_CLUTTER);          \
		else if (clutter == ONLY_QUOTES)                                      \
			convert_rows(column, converter, rows, path, ONLY_QUOTES);         \
		else                                                                  \
			convert_rows(column, converter, rows, path, ANY_CLUTTER);         \
	}

DEFINE_LOOP(convert_other, FAST_NONE)
DEFINE_LOOP(convert_bool, FAST_BOOL)
DEFINE_LOOP(convert_int, FAST_INT)
DEFINE_LOOP(convert_float4, FAST_FLOAT4)
DEFINE_LOOP(convert_float8, FAST_FLOAT8)
DEFINE_LOOP(convert_fixed_decimal, FAST_FIXED_DECIMAL)
DEFINE_LOOP(convert_decimal, FAST_DECIMAL)
DEFINE_LOOP(convert_date, FAST_DATE)
DEFINE_LOOP(convert_timestamp, FAST_TIMESTAMP)
DEFINE_LOOP(convert_timestamptz, FAST_TIMESTAMPTZ)
DEFINE_LOOP(convert_uuid, FAST_UUID)
DEFINE_LOOP(convert_text, FAST_TEXT)
DEFINE_LOOP(convert_bpchar, FAST_BPCHAR)

static const ConvertLoop loops[] = {
	[FAST_NONE] = convert_other,
	[FAST_BOOL] = convert_bool,
	[FAST_INT] = convert_int,
	[FAST_FLOAT4] = convert_float4,
	[FAST_FLOAT8] = convert_float8,
	[FAST_FIXED_DECIMAL] = convert_fixed_decimal,
	[FAST_DECIMAL] = convert_decimal,
	[FAST_DATE] = convert_date,
	[FAST_TIMESTAMP] = convert_timestamp,
	[FAST_TIMESTAMPTZ] = convert_timestamptz,
	[FAST_UUID] = convert_uuid,
	[FAST_TEXT] = convert_text,
	[FAST_BPCHAR] = convert_bpchar,
};

void
convert_fields(BatchColumn *column, const Selection *rows)
{
	Converter converter = make_converter(column);
	FastPath path = current_fast_path(column);
	bool regular = converter.field < column->batch->least_fields &&
				   !converter.takes_rest && !column->markers_first;
	Selection rest;

	if (regular && path != FAST_NONE)
		rows = convert_words(column, converter.cursor, rows, &rest);
	loops[path](column, &converter, rows,
				regular ? find_clutter(column, &converter, rows) :
						  ANY_CLUTTER);
}
