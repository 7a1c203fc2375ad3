/*
 * emit.c
 *		Hands the selected rows of a batch to the executor, one at a time.
 *
 * Conversion goes by column and the executor by row.  We turn one into the
 * other in a matrix that is small enough to stay in cache.
 */
#include "postgres.h"

#include "exec/emit.h"

#define MATRIX_VALUES 8192
#define MATRIX_MIN_ROWS 256

struct Emitter
{
	TupleTableSlot *slot;
	int ncolumns;
	AttrNumber *attnums;
	bool all_columns;

	Batch *batch;
	const Selection *rows;
	int nconverted; /* of those rows */

	int max_rows;
	Datum *values;
	bool *nulls;
	int next;	   /* index in those of the next row */
	int rows_left; /* in the matrix */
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

static pg_noinline bool
fill_matrix(Emitter *emitter)
{
	Selection part;

	if (emitter->batch == NULL || emitter->nconverted == emitter->rows->count)
		return false;

	part.count =
		Min(emitter->rows->count - emitter->nconverted, emitter->max_rows);
	memcpy(part.rows, emitter->rows->rows + emitter->nconverted,
		   part.count * sizeof(uint16));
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
