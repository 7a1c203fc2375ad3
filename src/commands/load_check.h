/*
 * load_check.h
 *		Refuses to load a file that does not fit its table.
 */
#ifndef HIVEFDW_LOAD_CHECK_H
#define HIVEFDW_LOAD_CHECK_H

#include "table/table.h"

/* "entries" are StoreEntries, and "partition" is the location they go to. */
extern void check_loaded_files(const TableDesc *table, Store *store,
							   List *entries, const char *partition);

#endif /* HIVEFDW_LOAD_CHECK_H */
