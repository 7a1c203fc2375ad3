/*
 * print_field.h
 *		The slow path: any value, or NULL, as a field of a record.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_PRINT_FIELD_H
#define HIVEFDW_FORMAT_DELIMITED_PRINT_FIELD_H

#include "format/delimited/options.h"
#include "text/special.h"
#include "value/readback.h"
#include "codec/transcode.h"

typedef struct FieldPrinter
{
	ValuePrinter *value;
	ValueReader *reader;
	EncodingCheck *encoding; /* NULL for UTF-8 */
	bool takes_rest;		 /* it may hold delimiters */

	/* Text without these needs no quotes; NULL if all must be checked. */
	const SpecialBytes *special;
} FieldPrinter;

extern void field_printer_init(FieldPrinter *field, const TableDesc *table,
							   const ColumnDesc *column,
							   EncodingCheck *encoding,
							   const SpecialBytes *special);

/*
 * Append the field, or refuse the value.  With "disguise", quote or escape it
 * if at all possible, so that it begins differently.
 */
extern void print_field(FieldPrinter *field, Datum value, bool isnull,
						bool disguise, StringInfo out);

/* The names of the data columns as a record, without a line end. */
extern Span header_record(const TableDesc *table);

#endif /* HIVEFDW_FORMAT_DELIMITED_PRINT_FIELD_H */
