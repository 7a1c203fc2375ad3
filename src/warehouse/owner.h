/*
 * owner.h
 *		Decides what a table may do to its directory.
 */
#ifndef HIVEFDW_OWNER_H
#define HIVEFDW_OWNER_H

#include "table/table.h"
#include "warehouse/marker.h"

/*
 * Is the table managed, and may it write and delete?  The answer is also no if
 * its store cannot be reached.
 */
extern bool table_is_owned(const TableDesc *table);

/*
 * In these, "marker" is that of the table's location, or NULL if it has none.
 * Reading requires the table_id, and changing anything requires ownership.
 */
extern bool table_owns(const TableDesc *table, const Marker *marker);
extern void require_table_id(const TableDesc *table, Store *store,
							 const Marker *marker);
extern void require_ownership(const TableDesc *table, Store *store,
							  const Marker *marker);

extern void report_missing_location(const TableDesc *table);

/* Adds the hint to call adopt(), inside an ereport(). */
extern int errhint_adopt(const TableDesc *table);

#endif /* HIVEFDW_OWNER_H */
