/*
 * report.h
 *		Says what is wrong with the input, and where.
 */
#ifndef HIVEFDW_FORMAT_REPORT_H
#define HIVEFDW_FORMAT_REPORT_H

#include "storage/spin.h"

#include "scan/scan.h"
#include "value/read.h"

/* Things about a whole file that are worth one message a query. */
typedef enum Doubt
{
	DOUBT_DELIMITER,
	DOUBT_HEADER,
	DOUBT_HEADER_ORDER,
	DOUBT_QUOTES,
	DOUBT_SPACES,
	DOUBT_TOTAL
} Doubt;

/* A bad value or, with no column, a bad row. */
typedef struct Fault
{
	const TableFile *file;
	int64 offset; /* of the record */
	const ColumnDesc *column;
	Span text;
	ValueProblem problem;
} Fault;

/* The faults that were let through.  Plain data, so workers can share it. */
typedef struct Tally
{
	slock_t mutex;
	unsigned doubts; /* a bit for each that was voiced */
	int64 count;

	int first_file; /* its number in the scan */
	int64 first_offset;
	char first[400];
} Tally;

typedef struct Reporter Reporter;

extern Reporter *reporter_create(const TableDesc *table, Store *store);

/* Pass faults to a callback, or with NULL drop them, despite on_error. */
extern void reporter_divert(Reporter *reporter, BadInputCallback callback,
							void *arg);
extern bool reporter_is_diverted(const Reporter *reporter);

/* Will a fault be an error? */
extern bool reporter_stops(const Reporter *reporter);

extern void tally_init(Tally *tally);
extern void reporter_use_tally(Reporter *reporter, Tally *tally);
extern void reporter_enter_file(Reporter *reporter, int number);

/* Raise the error, or count the fault, as on_error says. */
extern void report_fault(Reporter *reporter, const Fault *fault);

/* For a fault that no setting can let through. */
extern void raise_fault(Reporter *reporter, const Fault *fault);

/* For errors that come from elsewhere, as an error context line. */
extern void fault_context(Reporter *reporter, const Fault *fault);

/* An error under on_error stop if "serious"; else a warning, once. */
extern void report_doubt(Reporter *reporter, Doubt doubt, bool serious,
						 const Fault *fault);

/* To be called while the text of the faults is still there. */
extern void reporter_flush(Reporter *reporter);

/* The WARNING at the end of a query; "file" has the tally's first fault. */
extern void report_tally(Reporter *reporter, const Tally *tally,
						 const TableFile *file);

#endif /* HIVEFDW_FORMAT_REPORT_H */
