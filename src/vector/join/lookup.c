/*
 * lookup.c
 *		The rows of a small table, held by column, to be joined to batches.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "column/arena.h"
#include "vector/join/lookup.h"

typedef struct Loader
{
	TupleDesc desc;
	Oid *typids; /* base types */
	Lookup *lookup;
	int capacity;
	Arena texts;
} Loader;

static Size
value_width(const Vector *column)
{
	return column->form == FORM_TEXT ? sizeof(Span) : sizeof(int64);
}

static void
grow(Loader *loader)
{
	if (loader->capacity > PG_INT32_MAX / 2)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("too many rows to join inside a scan")));
	loader->capacity *= 2;
	for (int i = 0; i < loader->desc->natts; i++)
	{
		Vector *column = &loader->lookup->columns[i];

		column->nulls =
			repalloc_huge(column->nulls, loader->capacity * sizeof(bool));
		column->ints = repalloc_huge(column->ints,
									 loader->capacity * value_width(column));
	}
}

static void
store_value(Loader *loader, int index, Datum value, bool isnull)
{
	Form_pg_attribute type = TupleDescAttr(loader->desc, index);
	Vector *column = &loader->lookup->columns[index];
	int row = loader->lookup->nrows;

	column->nulls[row] = isnull;
	column->has_nulls |= isnull && row != LOOKUP_NO_ROW;
	if (column->form == FORM_TEXT)
	{
		Span text = isnull ? span_make("", 0) : varlena_span(value);

		text.data =
			memcpy(arena_alloc(&loader->texts, text.len), text.data, text.len);
		column->texts[row] = text;
	}
	else if (column->form == FORM_DATUM)
		column->datums[row] =
			isnull ?
				(Datum) 0 :
				datumCopy(type->attlen == -1 ? varlena_flatten(value) : value,
						  type->attbyval, type->attlen);
	else if (column->form == FORM_FLOAT)
		column->floats[row] =
			isnull ? 0 : datum_float(value, loader->typids[index]);
	else
		column->ints[row] =
			isnull ? 0 : datum_int(value, loader->typids[index]);
}

/* Turn a column of numerics into decimals, if one scale holds them all. */
static void
make_decimals(Vector *column, int nrows)
{
	Vector result = *column;

	result.form = FORM_DECIMAL;
	result.ints = palloc_extended(nrows * sizeof(int64), MCXT_ALLOC_HUGE);
	result.dscales = palloc_extended(nrows * sizeof(uint8), MCXT_ALLOC_HUGE);
	for (int row = 0; row < nrows;)
	{
		Decimal decimal = {0};

		CHECK_FOR_INTERRUPTS();
		if (!column->nulls[row] &&
			!decimal_from_datum(column->datums[row], &decimal))
			return;
		if (decimal.scale > result.scale)
		{
			/* Start again; this can happen only a few times. */
			result.scale = decimal.scale;
			row = 0;
			continue;
		}
		if (!decimal_widen(decimal.value, result.scale - decimal.scale,
						   &result.ints[row]))
			return;
		result.dscales[row++] = (uint8) decimal.dscale;
	}
	*column = result;
}

Lookup *
lookup_load(PlanState *plan)
{
	Lookup *lookup = palloc0(sizeof(Lookup));
	Loader loader = {.desc = ExecGetResultType(plan),
					 .lookup = lookup,
					 .capacity = 16,
					 .texts.memory = CurrentMemoryContext};
	int ncolumns = loader.desc->natts;

	lookup->columns = palloc0(ncolumns * sizeof(Vector));
	loader.typids = palloc(ncolumns * sizeof(Oid));
	for (int i = 0; i < ncolumns; i++)
	{
		Vector *column = &lookup->columns[i];

		loader.typids[i] =
			getBaseType(TupleDescAttr(loader.desc, i)->atttypid);
		column->form = form_of_type(loader.typids[i]);
		if (column->form == FORM_DECIMAL)
			column->form = FORM_DATUM;
		column->nulls = palloc(loader.capacity * sizeof(bool));
		column->ints = palloc(loader.capacity * value_width(column));
		store_value(&loader, i, (Datum) 0, true);
	}

	for (lookup->nrows = LOOKUP_NO_ROW + 1;; lookup->nrows++)
	{
		/* A plan expects to be run in its query's memory. */
		MemoryContext previous =
			MemoryContextSwitchTo(plan->state->es_query_cxt);
		TupleTableSlot *slot = ExecProcNode(plan);

		MemoryContextSwitchTo(previous);
		if (TupIsNull(slot))
			break;
		if (lookup->nrows == loader.capacity)
			grow(&loader);
		slot_getallattrs(slot);
		for (int i = 0; i < ncolumns; i++)
			store_value(&loader, i, slot->tts_values[i], slot->tts_isnull[i]);
	}

	for (int i = 0; i < ncolumns; i++)
	{
		if (form_of_type(loader.typids[i]) == FORM_DECIMAL)
			make_decimals(&lookup->columns[i], lookup->nrows);
	}
	return lookup;
}

/* Either all rows have LOOKUP_NO_ROW or none has. */
void
lookup_gather(const Vector *column, const int32 *numbers,
			  const Selection *rows, Vector *result, uint8 *dscales)
{
	const int64 *from = column->ints;
	int64 *to = result->ints;
	int row;

	result->form = column->form;
	result->scale = column->scale;
	result->has_nulls =
		column->has_nulls || numbers[rows->rows[0]] == LOOKUP_NO_ROW;
	if (result->has_nulls)
	{
		foreach_row(row, rows)
			result->nulls[row] = column->nulls[numbers[row]];
	}
	if (column->dscales)
	{
		result->dscales = dscales;
		foreach_row(row, rows)
			dscales[row] = column->dscales[numbers[row]];
	}

	if (column->form == FORM_TEXT)
	{
		foreach_row(row, rows)
			result->texts[row] = column->texts[numbers[row]];
	}
	else if (column->form == FORM_DATUM)
	{
		foreach_row(row, rows)
			result->datums[row] = column->datums[numbers[row]];
	}
	else
	{
		/* This copies floats as well. */
		foreach_row(row, rows)
			to[row] = from[numbers[row]];
	}
}
