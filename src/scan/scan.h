/*
 * scan.h
 *		Files in, batches of rows out.
 *
 * A batch knows only where its fields lie.  It converts a column when asked,
 * and only for the rows asked, so a bad value is met only if it is needed.
 * All that a batch hands out lasts until the next call of scan_next().
 */
#ifndef HIVEFDW_SCAN_H
#define HIVEFDW_SCAN_H

#include "utils/dsa.h"

#include "column/vector.h"
#include "listing/listing.h"

typedef struct Scan Scan;
typedef struct Batch Batch;

/* Opens nothing yet. */
extern Scan *scan_begin(const TableDesc *table, Store *store);

/* Start, or start again, on a List of TableFiles that outlives the scan. */
extern void scan_start(Scan *scan, List *files);

/*
 * Start on about "bytes" of the files, in pieces from all over them, and pass
 * over bad input in silence.  Returns the fraction that will be read.
 */
extern double scan_start_sample(Scan *scan, List *files, int64 bytes);

/*
 * A parallel scan.  The leader starts it, and each worker joins with what that
 * returns.  All leave before the area goes away.
 */
extern dsa_pointer scan_start_shared(Scan *scan, List *files, dsa_area *area);
extern void scan_join_shared(Scan *scan, dsa_area *area, dsa_pointer shared);
extern void scan_leave_shared(Scan *scan);

/* The next batch, with one or more good rows in *rows; NULL at the end. */
extern Batch *scan_next(Scan *scan, Selection *rows);

/* Gives the one WARNING about bad input, if there was any. */
extern void scan_end(Scan *scan);

/*
 * A column at the given rows.  Asking again for the same rows, or some of
 * them, costs nothing and changes nothing; asking for others overwrites the
 * vector.
 */
extern const Vector *batch_column(Batch *batch, AttrNumber attnum,
								  const Selection *rows);

/* The same, but NULL where a bad value would be an error. */
extern const Vector *batch_column_if_good(Batch *batch, AttrNumber attnum,
										  const Selection *rows);

/*
 * A column as Datums: those of the i'th selected row go to values[i * stride]
 * and nulls[i * stride], which the caller has set to false.
 */
extern void batch_datums(Batch *batch, AttrNumber attnum,
						 const Selection *rows, Datum *values, bool *nulls,
						 int stride);

/* Is reset by scan_next(). */
extern MemoryContext batch_memory(const Batch *batch);

/* A row as it stands in the file, in UTF-8, without its line end. */
extern Span batch_record(const Batch *batch, int row);

/* Of the batch's file: how many fields a good row has; its matched header. */
extern int batch_field_count(const Batch *batch);
extern Span batch_header(const Batch *batch);

/* A bad value or, with no column, a bad row. */
typedef struct BadInput
{
	const char *path;
	int64 line;
	const ColumnDesc *column;
	const char *value; /* made printable; NULL if the role may not see it */
	const char *reason;
} BadInput;

/* Read every value, and pass all bad input to "callback" in file order. */
typedef void (*BadInputCallback)(void *arg, const BadInput *bad);
extern void scan_find_bad_input(Scan *scan, BadInputCallback callback,
								void *arg);

/* The same for only the bad input that the caller's own reading meets. */
extern void scan_divert_bad_input(Scan *scan, BadInputCallback callback,
								  void *arg);

#endif /* HIVEFDW_SCAN_H */
