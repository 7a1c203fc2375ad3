/*
 * lookup.h
 *		The rows of a small table, held by column, to be joined to batches.
 */
#ifndef HIVEFDW_VECTOR_JOIN_LOOKUP_H
#define HIVEFDW_VECTOR_JOIN_LOOKUP_H

#include "nodes/execnodes.h"

#include "column/vector.h"

/* This row is all NULL.  The real ones follow it. */
#define LOOKUP_NO_ROW 0

typedef struct Lookup
{
	int nrows;		 /* that one included */
	Vector *columns; /* each as long as that */
} Lookup;

/* Read all that a plan returns, into the current memory context. */
extern Lookup *lookup_load(PlanState *plan);

/* Set result[row] to column[numbers[row]], in the column's form. */
extern void lookup_gather(const Vector *column, const int32 *numbers,
						  const Selection *rows, Vector *result,
						  uint8 *dscales);

#endif /* HIVEFDW_VECTOR_JOIN_LOOKUP_H */
