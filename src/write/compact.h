/*
 * compact.h
 *		Merges a table's small files.
 */
#ifndef HIVEFDW_COMPACT_H
#define HIVEFDW_COMPACT_H

#include "table/table.h"

/*
 * Returns how many files were merged into others.  The caller holds
 * AccessExclusiveLock.
 */
extern int64 compact_table(const TableDesc *table, Oid userid);

#endif /* HIVEFDW_COMPACT_H */
