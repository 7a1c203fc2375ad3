/*
 * estimate.h
 *		How much there is to read in a table, and what reading it costs.
 */
#ifndef HIVEFDW_PLAN_ESTIMATE_H
#define HIVEFDW_PLAN_ESTIMATE_H

#include "nodes/pathnodes.h"

#include "table/table.h"

typedef struct TableEstimate
{
	const TableDesc *table;
	List *prune_conditions; /* expressions */

	/* What is left after pruning. */
	double nfiles;
	double text_bytes; /* decompressed */
	double rows;

	Cost list_cost; /* paid by the leader */
	Cost read_cost; /* up to finding the fields; workers share it */
	int workers;	/* that are worth starting */

	const struct ScanJoin *join; /* that the scan could make; or NULL */
} TableEstimate;

/* Also sets the rows and tuples of "rel". */
extern TableEstimate *estimate_table(PlannerInfo *root, RelOptInfo *rel,
									 Oid relid);

/* The cost of converting one value. */
extern Cost conversion_cost(const TableDesc *table, const ColumnDesc *column);

/* What a scan with so many workers costs before it reads. */
extern Cost scan_startup_cost(const RelOptInfo *rel, int workers);

/* How many processes' worth of work so many workers and a leader do. */
extern double parallel_divisor(int workers);

#endif /* HIVEFDW_PLAN_ESTIMATE_H */
