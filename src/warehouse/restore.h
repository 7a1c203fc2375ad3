/*
 * restore.h
 *		Gives a managed table the files that it had at an earlier time.
 */
#ifndef HIVEFDW_RESTORE_H
#define HIVEFDW_RESTORE_H

#include "table/table.h"

/* Returns the number of commits that it takes back. */
extern int64 restore_table(const TableDesc *table, Oid userid, TimestampTz at);

#endif /* HIVEFDW_RESTORE_H */
