/*
 * batch_column.c
 *		Hands out the columns of a batch, converting each at most as needed.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "format/delimited/convert.h"
#include "text/fast_number.h"

static BatchColumn *
find_column(Batch *batch, AttrNumber attnum)
{
	BatchColumn *column = batch->columns[attnum - 1];

	if (column == NULL)
	{
		column =
			MemoryContextAllocZero(batch->scan_memory, sizeof(BatchColumn));
		column->batch = batch;
		column->desc = &batch->table->columns[attnum - 1];
		choose_conversion(column);
		batch->columns[attnum - 1] = column;
	}
	return column;
}

/* The arrays are sized to the batch, so that a small table costs little. */
static void
reserve_rows(BatchColumn *column, int nrows)
{
	Size width = column->form == FORM_TEXT ? sizeof(Span) : sizeof(int64);
	char *arrays;

	if (nrows <= column->capacity)
		return;
	if (column->capacity > 0)
		pfree(column->vector.ints);
	column->capacity = (int) pg_nextpower2_32(Max(nrows, 16));
	arrays = MemoryContextAlloc(column->batch->scan_memory,
								column->capacity *
									(width + sizeof(bool) + sizeof(uint8)));
	column->vector.ints = (int64 *) arrays;
	column->vector.nulls = (bool *) (arrays + column->capacity * width);
	column->scales = (uint8 *) (column->vector.nulls + column->capacity);
}

/* A partition column or _filename: convert one row, and copy it. */
static void
spread_file_value(BatchColumn *column, const Selection *rows)
{
	const Batch *batch = column->batch;
	int index = column->desc->attnum - 1;
	Vector *vector = &column->vector;
	int first = rows->rows[0];

	store_datum(column, first, batch->file_values[index],
				batch->file_nulls[index]);
	vector->uniform = true;
	if (vector->has_nulls)
		memset(vector->nulls, true, batch->nrows);
	if (vector->form == FORM_DECIMAL)
		memset(column->scales, column->scales[first], batch->nrows);

	for (int i = 1; i < rows->count; i++)
	{
		int row = rows->rows[i];

		if (vector->form == FORM_TEXT)
			vector->texts[row] = vector->texts[first];
		else if (vector->form == FORM_DATUM)
			vector->datums[row] = vector->datums[first];
		else if (vector->form == FORM_FLOAT)
			vector->floats[row] = vector->floats[first];
		else
			vector->ints[row] = vector->ints[first];
	}
}

/*
 * Decimals were read each at the scale of its text.  Bring them to the largest
 * of those; returns false if one no longer fits.
 */
static bool
settle_scale(BatchColumn *column, const Selection *rows)
{
	const TypeDesc *type = column->desc->type;
	Vector *vector = &column->vector;
	const uint8 *scales = column->scales;
	int least = DECIMAL_DIGITS;
	int most = 0;
	bool fits = true;

	vector->scale = vector->dscale = type->scale;
	if (column->fast_path == FAST_FIXED_DECIMAL)
		return true;

	for (int i = 0; i < rows->count; i++)
	{
		least = Min(least, scales[rows->rows[i]]);
		most = Max(most, scales[rows->rows[i]]);
	}
	vector->scale = most;
	if (type->precision == 0)
	{
		vector->dscale = most;
		vector->dscales = least < most ? column->scales : NULL;
	}

	for (int i = 0; least < most && i < rows->count; i++)
	{
		int row = rows->rows[i];
		int missing = most - scales[row];

		fits &= (uint64) llabs(vector->ints[row]) <
				power_of_ten(DECIMAL_DIGITS - missing);
		vector->ints[row] =
			(int64) ((uint64) vector->ints[row] * power_of_ten(missing));
	}
	return fits;
}

static void
convert_as(BatchColumn *column, const Selection *rows, VectorForm form)
{
	Vector *vector = &column->vector;

	vector->form = form;
	vector->has_nulls = false;
	vector->uniform = false;
	vector->dscales = NULL;
	column->gave_up = false;
	column->overflowed = false;

	if (rows->count == 0)
		return;
	if (column->desc->role == COLUMN_DATA)
		convert_fields(column, rows);
	else
		spread_file_value(column, rows);
}

static const Vector *
get_column(Batch *batch, AttrNumber attnum, const Selection *rows,
		   bool probing)
{
	BatchColumn *column = find_column(batch, attnum);
	Selection *converted = &column->converted;
	MemoryContext outer;

	if (column->serial == batch->serial &&
		(converted->count == batch->nrows ||
		 selection_is_subset(rows, converted)))
		return &column->vector;

	CHECK_FOR_INTERRUPTS();
	outer = MemoryContextSwitchTo(batch->memory);
	reserve_rows(column, batch->nrows);
	column->serial = 0;
	column->probing = probing;

	convert_as(column, rows, column->form);
	if (column->form == FORM_DECIMAL && !column->gave_up &&
		(column->overflowed || !settle_scale(column, rows)))
		convert_as(column, rows, FORM_DATUM);
	MemoryContextSwitchTo(outer);
	if (column->gave_up)
		return NULL;

	column->serial = batch->serial;
	converted->count = rows->count;
	if (rows->count < batch->nrows)
		memcpy(converted->rows, rows->rows, rows->count * sizeof(uint16));
	return &column->vector;
}

const Vector *
batch_column(Batch *batch, AttrNumber attnum, const Selection *rows)
{
	return get_column(batch, attnum, rows, false);
}

const Vector *
batch_column_if_good(Batch *batch, AttrNumber attnum, const Selection *rows)
{
	return get_column(batch, attnum, rows, true);
}
