/*
 * input.h
 *		The first stage of a pipeline: a table's batches and its conditions.
 */
#ifndef HIVEFDW_EXEC_INPUT_H
#define HIVEFDW_EXEC_INPUT_H

#include "exec/pipeline.h"
#include "exec/table_scan.h"
#include "vector/expr/expr.h"

typedef struct ScanInput
{
	ForeignScanState *node;
	const PipelineScan *plan;
	TableScan *table_scan;
	Program *program; /* NULL if the node has nothing to compute */
	List *conditions; /* VectorExprs */

	bool is_started;
	Batch *batch;	/* the current batch, or NULL */
	Selection rows; /* its rows that are still of interest */

	struct RepeatedScan *repeat; /* NULL until the first rescan */
	bool is_cached;				 /* does this pass come from its cache? */
	int64 rows_read;			 /* from files, in all passes */
	bool has_read_to_end;		 /* in any pass */
} ScanInput;

extern void input_begin(ScanInput *input, ForeignScanState *node,
						const PipelineScan *scan, int eflags);

/* The Program in which all the node's expressions are compiled. */
extern Program *input_program(ScanInput *input);

/* Go to the next batch, which is not filtered yet.  False at the end. */
extern bool input_next_batch(ScanInput *input);

/* Keep those of "rows" that pass the conditions from number "first" on. */
extern void input_filter(ScanInput *input, int first, Selection *rows);

extern void input_rescan(ScanInput *input);
extern void input_end(ScanInput *input);

/*
 * Given their ExprStates, returns LIMIT plus OFFSET, or -1 if there is no
 * bound.  It is up to the Limit node to complain of a bad count.
 */
extern int64 evaluate_limit(List *counts, ForeignScanState *node);

#endif /* HIVEFDW_EXEC_INPUT_H */
