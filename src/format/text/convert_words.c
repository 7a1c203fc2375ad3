/*
 * convert_words.c
 *		Converts a column's short numbers and dates, many at a time.
 *
 * This runs before the loop in convert.c, and leaves to it the fields that are
 * long, quoted, NULL or otherwise unusual.
 */
#include "postgres.h"

#include "format/text/converter.h"
#include "text/words.h"

/* Fewer rows than this do not repay the two passes. */
#define MIN_WORD_ROWS 16

/* If most of a column's values are declined, we skip this many calls. */
#define WORD_RETRY_INTERVAL 100

static bool
find_word_format(const ColumnConverter *column, WordFormat *format)
{
	const TypeDesc *type = column->desc->type;

	*format = (WordFormat){.point = column->desc->decimal_separator.data[0]};
	switch (column->fast_path)
	{
		case FAST_INT:
			format->type = WORDS_OF_INTEGERS;
			format->max = type->int_max;
			return true;
		case FAST_FIXED_DECIMAL:
			format->type = WORDS_OF_FIXED_DECIMALS;
			format->scale = type->scale;
			format->max = (int64) power_of_ten(type->precision) - 1;
			return true;
		case FAST_DECIMAL:
			/*
			 * We take these only if no short value can need rounding or be too
			 * large.
			 */
			format->type = WORDS_OF_DECIMALS;
			return type->precision == 0 ||
				   (type->scale >= 7 && type->precision - type->scale >= 8);
		case FAST_FLOAT8:
			format->type = WORDS_OF_FLOATS;
			return true;
		case FAST_DATE:
			format->type = WORDS_OF_DATES;
			return true;
		default:
			return false;
	}
}

static pg_attribute_always_inline void
gather_words(FieldCursor cursor, const Selection *rows, bool dates,
			 uint64 *words, uint64 *extras)
{
	int count = rows->count;

#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
		gather_word(cursor_field(&cursor, rows->rows[i]), dates, &words[i],
					&extras[i]);
}

/*
 * Most files write all the places of a decimal, so that its point is always at
 * the same distance from the end.  A simpler parser will do for those.
 */
static bool
parse_aligned(ColumnConverter *column, WordFormat format, int count,
			  const uint64 *words, uint64 *extras, int64 *results)
{
	if (format.type != WORDS_OF_FIXED_DECIMALS || format.scale < 1 ||
		format.scale > 7 || column->unaligned)
		return false;
	format.type = WORDS_OF_ALIGNED_DECIMALS;
	column->unaligned = !parse_words(column->source->window->simd, &format,
									 count, words, extras, results);
	return !column->unaligned;
}

const Selection *
convert_words(ColumnConverter *column, FieldCursor cursor,
			  const Selection *rows, Selection *rest)
{
	int count = rows->count;
	int first = rows->rows[0];
	bool dense = rows->rows[count - 1] == first + count - 1;
	int64 *values = column->out.vector.ints;
	uint64 words[BATCH_ROWS];
	uint64 extras[BATCH_ROWS];
	int64 gathered[BATCH_ROWS];
	int64 *results = dense ? values + first : gathered;
	WordFormat format;
	bool all_taken;
	int nrest = 0;

	if (count < MIN_WORD_ROWS || !find_word_format(column, &format))
		return rows;
	if (column->word_pause > 0)
	{
		column->word_pause--;
		return rows;
	}

	if (format.type == WORDS_OF_DATES)
		gather_words(cursor, rows, true, words, extras);
	else
		gather_words(cursor, rows, false, words, extras);
	all_taken = parse_aligned(column, format, count, words, extras, results) ||
				parse_words(column->source->window->simd, &format, count,
							words, extras, results);

	for (int i = 0; !dense && i < count; i++)
		values[rows->rows[i]] = gathered[i];
	if (format.type == WORDS_OF_DECIMALS)
	{
		uint8 *scales = column->out.scales;

		for (int i = 0; i < count; i++)
			scales[rows->rows[i]] = (uint8) extras[i];
	}

	for (int i = 0; !all_taken && i < count; i++)
	{
		rest->rows[nrest] = rows->rows[i];
		nrest += results[i] == WORD_DECLINED;
	}
	if (nrest > count * 2 / 3)
		column->word_pause = WORD_RETRY_INTERVAL;
	rest->count = nrest;
	return rest;
}
