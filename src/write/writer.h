/*
 * writer.h
 *		Routes a statement's rows to the staged files of their partitions.
 */
#ifndef HIVEFDW_WRITER_H
#define HIVEFDW_WRITER_H

#include "table/table.h"

typedef struct Writer Writer;

/* "userid" chooses the user mapping.  An error needs no cleanup. */
extern Writer *writer_begin(const TableDesc *table, Oid userid);

/* The arrays are indexed by attnum - 1. */
extern void writer_add_row(Writer *writer, const Datum *values,
						   const bool *nulls);

/* After this call, the transaction sees the rows. */
extern void writer_end(Writer *writer);

#endif /* HIVEFDW_WRITER_H */
