/*
 * split.h
 *		Cuts files into pieces, and deals them out to processes.
 */
#ifndef HIVEFDW_SPLIT_H
#define HIVEFDW_SPLIT_H

#include "format/report.h"

#define WHOLE_FILE PG_INT64_MAX

/* The records of a file whose first byte is in [start, stop). */
typedef struct Split
{
	int64 number;
	int file_number;
	int64 start;
	int64 stop; /* WHOLE_FILE in a file's last split */
} Split;

/* One block with no pointers in it, so that it can be in shared memory. */
typedef struct SplitPlan SplitPlan;

typedef enum SplitPurpose
{
	SPLIT_FOR_ONE_PROCESS,
	SPLIT_FOR_WORKERS,
	SPLIT_FOR_SAMPLING
} SplitPurpose;

typedef struct SplitRules
{
	int64 size; /* WHOLE_FILE if files are not to be cut */
	bool counts_quotes;
	bool is_sample;
} SplitRules;

extern SplitRules split_rules(const TableDesc *table, const Store *store,
							  SplitPurpose purpose);
extern Size split_plan_size(SplitRules rules, List *files);
extern SplitPlan *split_plan_init(void *memory, SplitRules rules, List *files);

/* Keep about "bytes" of the splits.  Returns the fraction that is kept. */
extern double split_plan_thin(SplitPlan *plan, int64 bytes);

extern Tally *split_plan_tally(SplitPlan *plan);
extern bool split_plan_counts_quotes(const SplitPlan *plan);

/* Its strings stay in the plan. */
extern TableFile split_plan_file(const SplitPlan *plan, int file_number);

/* Returns false when none is left. */
extern bool split_claim(SplitPlan *plan, Split *split);

/* The one before it in the same file. */
extern Split split_previous(const SplitPlan *plan, Split split);

/* Is a quote open just before the last byte of a split? */
typedef enum QuoteState
{
	QUOTE_STATE_UNKNOWN,
	QUOTE_STATE_OUTSIDE,
	QUOTE_STATE_INSIDE
} QuoteState;

extern QuoteState split_quote_state(SplitPlan *plan, Split split);
extern void split_set_quote_state(SplitPlan *plan, Split split, bool inside);

#endif /* HIVEFDW_SPLIT_H */
