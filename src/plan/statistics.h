/*
 * statistics.h
 *		Stands in for ANALYZE, on a table that has never had it.
 */
#ifndef HIVEFDW_PLAN_STATISTICS_H
#define HIVEFDW_PLAN_STATISTICS_H

#include "nodes/pathnodes.h"

#include "listing/sample.h"

typedef struct ColumnSample
{
	double distinct; /* zero if the column was not sampled */
	double null_fraction;
} ColumnSample;

/* What the start of a compressed file tells; zero stands for unknown. */
typedef struct CompressionSample
{
	double ratio;
	double line_length;
	bool is_damaged;
} CompressionSample;

extern CompressionSample sample_compression(const TableDesc *table,
											Store *store,
											const ListingEstimate *files);

/*
 * Fill in "samples", by attnum - 1, for the columns that the query joins or
 * groups on.  The table is taken to have "nrows" rows.
 */
extern void sample_keys(PlannerInfo *root, RelOptInfo *rel,
						const TableDesc *table, Store *store,
						const ListingEstimate *files, double nrows,
						ColumnSample *samples);

#endif /* HIVEFDW_PLAN_STATISTICS_H */
