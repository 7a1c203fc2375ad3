/*
 * rewrite.h
 *		Replaces files by copies that lack some of their rows.
 */
#ifndef HIVEFDW_WRITE_REWRITE_H
#define HIVEFDW_WRITE_REWRITE_H

#include "write/row_map.h"
#include "write/writer.h"

/*
 * Replace each file that has a marked row, as a part of the writer's
 * operation.  A copy also takes the rows that wait in the writer for its
 * directory, where it can.  The caller must end the writer.
 */
extern void remove_marked_rows(const TableDesc *table, Store *store,
							   RowMap *map, Writer *writer);

#endif /* HIVEFDW_WRITE_REWRITE_H */
