/*
 * emit.c
 *		Hands the selected rows of a batch to the executor, one at a time.
 *
 * A batch is converted by column, but the executor takes rows.  So the values
 * pass through a matrix, which is small enough to stay in the CPU's cache.
 * Those that are passed by reference lie in the batch's memory.
 */
#include "postgres.h"

#include "exec/emit.h"

/* The matrix has about this many values, unless that gives too few rows. */
#define MATRIX_VALUES 8192
#define MATRIX_MIN_ROWS 256

struct Emitter
{
	TupleTableSlot *slot;
	int ncolumns;
	AttrNumber *attnums;
	bool all_columns; /* the attnums are those of the whole slot */

	Batch *batch;
	const Selection *rows;
	int nconverted; /* how many of those have been in the matrix */

	/* The matrix holds one row after another, with ncolumns values each. */
	int max_rows;
	Datum *values;
	bool *nulls;
	int next;	   /* the index of the next row's first value */
	int rows_left; /* how many rows have not been returned */
};

Emitter *
emitter_create(TupleTableSlot *slot, List *attnums)
{
	Emitter *emitter = palloc0(sizeof(Emitter));
	int ncolumns = list_length(attnums);

	emitter->slot = slot;
	emitter->ncolumns = ncolumns;
	emitter->attnums = palloc(ncolumns * sizeof(AttrNumber));
	for (int i = 0; i < ncolumns; i++)
		emitter->attnums[i] = (AttrNumber) list_nth_int(attnums, i);
	emitter->all_columns = ncolumns == slot->tts_tupleDescriptor->natts;

	emitter->max_rows = Min(
		Max(MATRIX_VALUES / Max(ncolumns, 1), MATRIX_MIN_ROWS), BATCH_ROWS);
	emitter->values = palloc(sizeof(Datum) * emitter->max_rows * ncolumns);
	emitter->nulls = palloc(sizeof(bool) * emitter->max_rows * ncolumns);

	ExecClearTuple(ExecStoreAllNullTuple(slot));
	return emitter;
}

void
emitter_load(Emitter *emitter, Batch *batch, const Selection *rows)
{
	emitter->batch = batch;
	emitter->rows = rows;
	emitter->nconverted = 0;
	emitter->rows_left = 0;
}

/* Convert the next rows.  Returns false if there are none. */
static pg_noinline bool
fill_matrix(Emitter *emitter)
{
	Selection part;

	if (emitter->batch == NULL || emitter->nconverted == emitter->rows->count)
		return false;

	selection_slice(
		&part, emitter->rows, emitter->nconverted,
		Min(emitter->rows->count - emitter->nconverted, emitter->max_rows));
	memset(emitter->nulls, false,
		   sizeof(bool) * part.count * emitter->ncolumns);
	for (int i = 0; i < emitter->ncolumns; i++)
		batch_datums(emitter->batch, emitter->attnums[i], &part,
					 emitter->values + i, emitter->nulls + i,
					 emitter->ncolumns);

	emitter->nconverted += part.count;
	emitter->rows_left = part.count;
	emitter->next = 0;
	return true;
}

bool
emitter_next(Emitter *emitter)
{
	TupleTableSlot *slot = emitter->slot;
	int ncolumns = emitter->ncolumns;
	const Datum *values;
	const bool *nulls;

	ExecClearTuple(slot);
	if (emitter->rows_left == 0 && !fill_matrix(emitter))
		return false;

	values = emitter->values + emitter->next;
	nulls = emitter->nulls + emitter->next;
	emitter->next += ncolumns;
	emitter->rows_left--;

	if (emitter->all_columns)
	{
		memcpy(slot->tts_values, values, ncolumns * sizeof(Datum));
		memcpy(slot->tts_isnull, nulls, ncolumns * sizeof(bool));
	}
	else
	{
		for (int i = 0; i < ncolumns; i++)
		{
			slot->tts_values[emitter->attnums[i] - 1] = values[i];
			slot->tts_isnull[emitter->attnums[i] - 1] = nulls[i];
		}
	}
	ExecStoreVirtualTuple(slot);
	return true;
}
