/*
 * print_field.h
 *		Prints any value, or NULL, as a field of a record.
 *
 * This is the slow path.  It quotes, escapes or refuses whatever a reader
 * would not take back as the same value.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_PRINT_FIELD_H
#define HIVEFDW_FORMAT_DELIMITED_PRINT_FIELD_H

#include "codec/transcode.h"
#include "format/delimited/options.h"
#include "text/special.h"
#include "value/readback.h"

typedef struct FieldPrinter
{
	ValuePrinter *value;
	ValueReader *reader;
	EncodingCheck *encoding; /* NULL for UTF-8 */
	bool takes_rest;		 /* it may hold delimiters */

	/*
	 * Text without these bytes needs no quotes.  If this is NULL, all text
	 * must be checked.
	 */
	const SpecialBytes *special;
} FieldPrinter;

extern void field_printer_init(FieldPrinter *field, const TableDesc *table,
							   const ColumnDesc *column,
							   EncodingCheck *encoding,
							   const SpecialBytes *special);

/*
 * Append the field, or raise an error.  With "hide_start", quote or escape the
 * value if at all possible, so that the field begins with another byte.
 */
extern void print_field(FieldPrinter *field, Datum value, bool isnull,
						bool hide_start, StringInfo out);

/* Returns the names of the data columns as a record, without a line end. */
extern Span header_record(const TableDesc *table);

#endif /* HIVEFDW_FORMAT_DELIMITED_PRINT_FIELD_H */
