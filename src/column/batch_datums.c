/*
 * batch_datums.c
 *		Hands out a column of a batch as Datums.
 *
 * Each loop keeps all that it needs in local variables.  A store of bytes may
 * alias anything, so it would make the compiler load the rest again.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "column/batch.h"
#include "column/decimal.h"
#include "compat.h"

/*
 * Build text Datums at "next".  No text is longer than "width", unless that is
 * 0.
 */
static pg_attribute_always_inline void
copy_texts(char *next, const Span *texts, const Selection *rows, Datum *values,
		   int stride, int width)
{
	const uint16 *end = rows->rows + rows->count;

	for (const uint16 *row = rows->rows; row < end; row++, values += stride)
	{
		Span text = texts[*row];

		if (width > 0)
			copy_short_text(VARDATA(next), text.data, width);
		else if (text.len <= 2 * TEXT_PADDING)
		{
			/* Making two copies, even of the same bytes, avoids a branch. */
			int second = text.len > TEXT_PADDING ? TEXT_PADDING : 0;

			copy_short_text(VARDATA(next), text.data, TEXT_PADDING);
			copy_short_text(VARDATA(next) + second, text.data + second,
							TEXT_PADDING);
		}
		else
			memcpy(VARDATA(next), text.data, text.len);
		SET_VARSIZE(next, VARHDRSZ + text.len);
		*values = PointerGetDatum(next);
		next += INTALIGN(VARHDRSZ + text.len);
	}
}

static pg_noinline void
text_datums(Arena *arena, const Span *texts, const Selection *rows,
			Datum *values, int stride)
{
	Size total = (Size) rows->count * (VARHDRSZ + ALIGNOF_INT);
	int length_bits = 0;
	char *memory;

	for (int i = 0; i < rows->count; i++)
	{
		total += texts[rows->rows[i]].len;
		length_bits |= texts[rows->rows[i]].len;
	}
	memory = arena_alloc(arena, total);

	if (length_bits <= 16)
		copy_texts(memory, texts, rows, values, stride, 16);
	else if (length_bits <= 32)
		copy_texts(memory, texts, rows, values, stride, 32);
	else if (length_bits <= TEXT_PADDING)
		copy_texts(memory, texts, rows, values, stride, TEXT_PADDING);
	else
		copy_texts(memory, texts, rows, values, stride, 0);
}

static pg_noinline void
decimal_datums(Batch *batch, Vector vector, const Selection *rows,
			   Datum *values, int stride)
{
	int count = rows->count;
	char *memory =
		arena_alloc(&batch->arena, (count * 2 + 1) * sizeof(uint64));
	uint64 *numerics = (uint64 *) TYPEALIGN(sizeof(uint64), memory);
	int64 decimals[BATCH_ROWS];
	uint64 dscales[BATCH_ROWS];

	for (int i = 0; i < count; i++)
	{
		decimals[i] = vector.ints[rows->rows[i]];
		dscales[i] = vector_dscale(&vector, rows->rows[i]);
	}
	build_small_numerics(batch->simd, count, decimals, vector.scale, dscales,
						 numerics);

	for (int i = 0; i < count; i++, values += stride, numerics += 2)
	{
		char *numeric = (char *) numerics;

		if (unlikely(*numerics == 0))
		{
			numeric = arena_alloc(&batch->arena, DECIMAL_DATUM_SIZE);
			build_numeric(numeric, decimals[i], vector.scale,
						  (int) dscales[i]);
		}
		*values = PointerGetDatum(numeric);
	}
}

void
batch_datums(Batch *batch, AttrNumber attnum, const Selection *rows,
			 Datum *values, bool *nulls, int stride)
{
	const Vector vector = *batch_column(batch, attnum, rows);
	Oid typid = batch->types[attnum - 1];
	const uint16 *row = rows->rows;
	const uint16 *end = row + rows->count;

	for (const uint16 *at = row; vector.has_nulls && at < end;
		 at++, nulls += stride)
		*nulls = vector.nulls[*at];

	if (vector.form == FORM_TEXT)
		text_datums(&batch->arena, vector.texts, rows, values, stride);
	else if (vector.form == FORM_DECIMAL)
		decimal_datums(batch, vector, rows, values, stride);
	else if (FLOAT8PASSBYVAL &&
			 (vector.form != FORM_FLOAT || typid == FLOAT8OID))
	{
		/* A Datum of 64 bits holds each of these just as the vector does. */
		for (; row < end; row++, values += stride)
			memcpy(values, &vector.datums[*row], sizeof(Datum));
	}
	else
	{
		MemoryContext outer = MemoryContextSwitchTo(batch->memory);

		for (; row < end; row++, values += stride)
			*values = vector_datum(&vector, *row, typid);
		MemoryContextSwitchTo(outer);
	}
}
