/*
 * column_buffer.c
 *		Collects tuples, and holds them as one long Vector for each column.
 *
 * The scale of a decimal vector depends on all its values, so numerics are
 * collected as Datums and converted at the end.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "column/datum.h"
#include "vector/join/column_buffer.h"

ColumnBuffer *
column_buffer_create(TupleDesc desc)
{
	ColumnBuffer *buffer = palloc0(sizeof(ColumnBuffer));

	buffer->desc = desc;
	buffer->typids = palloc(desc->natts * sizeof(Oid));
	buffer->columns = palloc(desc->natts * sizeof(Vector));
	buffer->capacity = BATCH_ROWS;
	buffer->arena.memory = CurrentMemoryContext;

	for (int i = 0; i < desc->natts; i++)
	{
		Oid typid = getBaseType(TupleDescAttr(desc, i)->atttypid);
		VectorForm form = form_of_type(typid);

		buffer->typids[i] = typid;
		buffer->row_bytes += form_width(form) + sizeof(bool);
		vector_init(&buffer->columns[i],
					form == FORM_DECIMAL ? FORM_DATUM : form,
					buffer->capacity);
	}
	return buffer;
}

static void
double_capacity(ColumnBuffer *buffer)
{
	Assert(buffer->capacity <= PG_INT32_MAX / 2);
	buffer->capacity *= 2;
	for (int i = 0; i < buffer->desc->natts; i++)
	{
		Vector *column = &buffer->columns[i];
		Size width = form_width(column->form);

		column->capacity = buffer->capacity;
		column->nulls =
			repalloc_huge(column->nulls, buffer->capacity * sizeof(bool));
		column->ints = repalloc_huge(column->ints, buffer->capacity * width);
	}
}

/* Make a flat copy, in the arena, of a value that is passed by reference. */
static Datum
copy_datum(ColumnBuffer *buffer, Datum value, int16 typlen)
{
	Datum flat = typlen == -1 ? varlena_flatten(value) : value;
	Size size = datum_size(flat, typlen);
	char *copy = arena_alloc(&buffer->arena, size);

	memcpy(copy, DatumGetPointer(flat), size);
	buffer->longest = Max(buffer->longest, size);
	return PointerGetDatum(copy);
}

void
column_buffer_append(ColumnBuffer *buffer, TupleTableSlot *slot)
{
	int row = buffer->nrows;

	if (row == buffer->capacity)
		double_capacity(buffer);

	slot_getallattrs(slot);
	for (int i = 0; i < buffer->desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(buffer->desc, i);
		Vector *column = &buffer->columns[i];
		Datum value = slot->tts_values[i];
		bool isnull = slot->tts_isnull[i];

		if (column->form == FORM_DATUM && !attribute->attbyval && !isnull)
			value = copy_datum(buffer, value, attribute->attlen);
		vector_set_datum(column, row, value, isnull, buffer->typids[i],
						 attribute->attlen, &buffer->arena);
		if (column->form == FORM_TEXT)
			buffer->longest =
				Max(buffer->longest, (Size) column->texts[row].len);
	}
	buffer->nrows++;
}

void
column_buffer_finish(ColumnBuffer *buffer)
{
	for (int i = 0; i < buffer->desc->natts && buffer->nrows > 0; i++)
	{
		if (form_of_type(buffer->typids[i]) == FORM_DECIMAL)
			vector_make_decimals(
				&buffer->columns[i], buffer->nrows,
				MemoryContextAlloc(buffer->arena.memory, buffer->nrows));
	}
}

void
column_buffer_fetch(const ColumnBuffer *buffer, int row, TupleTableSlot *slot)
{
	Assert(row < buffer->nrows);
	ExecClearTuple(slot);
	for (int i = 0; i < buffer->desc->natts; i++)
		slot_set_from_vector(slot, i, &buffer->columns[i], row,
							 buffer->typids[i]);
	ExecStoreVirtualTuple(slot);
}

Vector
column_buffer_view(const ColumnBuffer *buffer, int column, int first)
{
	Vector view = buffer->columns[column];
	Size width =
		view.form == FORM_DATUM ? sizeof(Datum) : form_width(view.form);

	Assert(first < buffer->nrows);
	view.capacity -= first;
	view.nulls += first;
	view.ints = (int64 *) ((char *) view.ints + first * width);
	if (view.dscales)
		view.dscales += first;
	return view;
}

void
column_buffer_gather(const ColumnBuffer *buffer, int column,
					 const int32 *numbers, const Selection *rows,
					 Vector *result, uint8 *dscales)
{
	const Vector *source = &buffer->columns[column];
	const int64 *from = source->ints;
	int64 *to = result->ints;
	int row;

	result->form = source->form;
	result->scale = source->scale;
	result->dscale = source->dscale;
	result->has_nulls = source->has_nulls;
	if (source->has_nulls)
	{
		foreach_row(row, rows)
			result->nulls[row] = source->nulls[numbers[row]];
	}
	if (source->dscales)
	{
		result->dscales = dscales;
		foreach_row(row, rows)
			dscales[row] = source->dscales[numbers[row]];
	}

	if (source->form == FORM_TEXT)
	{
		foreach_row(row, rows)
			result->texts[row] = source->texts[numbers[row]];
	}
	else if (source->form == FORM_DATUM)
	{
		foreach_row(row, rows)
			result->datums[row] = source->datums[numbers[row]];
	}
	else
	{
		/* This copies floats as well. */
		foreach_row(row, rows)
			to[row] = from[numbers[row]];
	}
}
