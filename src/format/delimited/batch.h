/*
 * batch.h
 *		Some records of one file, and which of them are rows.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_BATCH_H
#define HIVEFDW_FORMAT_DELIMITED_BATCH_H

#include "column/arena.h"
#include "format/delimited/layout.h"

typedef struct BatchColumn BatchColumn;

struct Batch
{
	const TableDesc *table;
	Window *window;
	const Layout *layout;
	MemoryContext scan_memory;
	MemoryContext memory;
	Arena arena;

	uint64 serial; /* new for every batch, which dates what a column holds */

	int nrows;
	int least_fields; /* of any row */
	int32 first_mark[BATCH_ROWS];
	int32 nfields[BATCH_ROWS];

	/* Rows with a fault that was reported. */
	bool any_faulty;
	bool faulty[BATCH_ROWS];

	BatchColumn **columns; /* by attnum - 1; each made on first use */
	Datum *file_values;	   /* the same: partition columns and _filename */
	bool *file_nulls;
	bool notable_start[256]; /* first bytes of what may not be a row */
};

extern Batch *batch_create(Window *window, const Layout *layout);

/* Frees all that the last batch handed out. */
extern void batch_reset(Batch *batch);

/* Take the window's next records.  There may be no row among them. */
extern bool batch_fill(Batch *batch);

extern void batch_report(Batch *batch, int row, const Fault *fault);
extern int64 batch_row_offset(const Batch *batch, int row);

#endif /* HIVEFDW_FORMAT_DELIMITED_BATCH_H */
