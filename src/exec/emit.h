/*
 * emit.h
 *		Hands the selected rows of a batch to the executor, one at a time.
 */
#ifndef HIVEFDW_EXEC_EMIT_H
#define HIVEFDW_EXEC_EMIT_H

#include "executor/tuptable.h"

#include "column/batch.h"

typedef struct Emitter Emitter;

/* "slot" has the table's columns; those not in "attnums" stay NULL. */
extern Emitter *emitter_create(TupleTableSlot *slot, List *attnums);

/*
 * Start on these rows, which must last until they run out.  "batch" may be
 * NULL.
 */
extern void emitter_load(Emitter *emitter, Batch *batch,
						 const Selection *rows);

/* Store the next row in the slot, or clear it and return false. */
extern bool emitter_next(Emitter *emitter);

#endif /* HIVEFDW_EXEC_EMIT_H */
