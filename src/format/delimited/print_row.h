/*
 * print_row.h
 *		Prints a row's data columns as a record, in UTF-8.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_PRINT_ROW_H
#define HIVEFDW_FORMAT_DELIMITED_PRINT_ROW_H

#include "lib/stringinfo.h"

#include "codec/transcode.h"
#include "table/table.h"

typedef struct RowPrinter RowPrinter;

/* "encoding" is NULL if the table is in UTF-8. */
extern RowPrinter *row_printer_create(const TableDesc *table,
									  EncodingCheck *encoding);

/*
 * Append a record, without its line end.  "arg" is a RowPrinter.  The arrays
 * are indexed by attnum - 1.  This leaks into the current memory context.
 */
extern void print_row(void *arg, const Datum *values, const bool *nulls,
					  StringInfo out);

#endif /* HIVEFDW_FORMAT_DELIMITED_PRINT_ROW_H */
