/*
 * reader.h
 *		Takes splits from a plan, and sets the window on each one's records.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_READER_H
#define HIVEFDW_FORMAT_DELIMITED_READER_H

#include "format/delimited/layout.h"
#include "scan/split.h"

typedef struct Reader
{
	const TableDesc *table;
	Store *store;
	MemoryContext memory;
	SplitPlan *plan;
	bool sampling;
	List *claimed; /* splits whose bytes are on their way */

	int file_number; /* -1 before the first */
	TableFile file;
	MemoryContext file_memory; /* reset for each file */
	Layout layout;
	Window window;
} Reader;

/* It lasts, with its open files, until the current memory context is reset. */
extern Reader *reader_create(const TableDesc *table, Store *store,
							 Reporter *reporter, SplitPlan *plan,
							 bool sampling);

/* Returns false when the plan has no more. */
extern bool reader_next_split(Reader *reader);

/* Claim more, for as long as the store can start to fetch them. */
extern void reader_claim_ahead(Reader *reader);

#endif /* HIVEFDW_FORMAT_DELIMITED_READER_H */
