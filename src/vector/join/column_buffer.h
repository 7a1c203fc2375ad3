/*
 * column_buffer.h
 *		Collects tuples, and holds them as one long Vector for each column.
 */
#ifndef HIVEFDW_VECTOR_JOIN_COLUMN_BUFFER_H
#define HIVEFDW_VECTOR_JOIN_COLUMN_BUFFER_H

#include "executor/tuptable.h"

#include "column/vector.h"

typedef struct ColumnBuffer
{
	TupleDesc desc;
	Oid *typids; /* the columns' base types */
	Vector *columns;
	int nrows;
	int capacity;

	Arena arena;	/* has the values that are passed by reference */
	Size longest;	/* is the size of the longest of those */
	Size row_bytes; /* is what one row takes in the vectors themselves */
} ColumnBuffer;

/* The buffer and all its rows live in the current memory context. */
extern ColumnBuffer *column_buffer_create(TupleDesc desc);

/* Add a copy of a tuple.  Its values are detoasted in the current context. */
extern void column_buffer_append(ColumnBuffer *buffer, TupleTableSlot *slot);

/* Bring the vectors into their usual forms.  No tuple may be added later. */
extern void column_buffer_finish(ColumnBuffer *buffer);

/* Fill a virtual slot with a row.  Values may be palloc'd. */
extern void column_buffer_fetch(const ColumnBuffer *buffer, int row,
								TupleTableSlot *slot);

/* Returns a Vector whose row 0 is row "first" of a column.  It is no copy. */
extern Vector column_buffer_view(const ColumnBuffer *buffer, int column,
								 int first);

/*
 * Set each selected result[row] to row numbers[row] of a column.  "dscales" is
 * space for the array of that name.
 */
extern void column_buffer_gather(const ColumnBuffer *buffer, int column,
								 const int32 *numbers, const Selection *rows,
								 Vector *result, uint8 *dscales);

/* Store one value of a vector, of the base type "typid", in a slot. */
static inline void
slot_set_from_vector(TupleTableSlot *slot, int column, const Vector *vector,
					 int row, Oid typid)
{
	bool isnull = vector_is_null(vector, row);

	slot->tts_isnull[column] = isnull;
	slot->tts_values[column] =
		isnull ? (Datum) 0 : vector_datum(vector, row, typid);
}

#endif /* HIVEFDW_VECTOR_JOIN_COLUMN_BUFFER_H */
