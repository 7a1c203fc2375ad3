/*
 * quoting.h
 *		Takes the quotes off the fields of CSV and OpenCSV.
 */
#ifndef HIVEFDW_QUOTING_H
#define HIVEFDW_QUOTING_H

#include "text/tokenizer.h"

/*
 * Write a field's value to "out", which has room for field.len bytes, and
 * return its length.  "record" is the record in which the field lies.
 */
extern int unquote_field(const Dialect *dialect, Span record, Span field,
						 char *out, bool *quoted);

typedef enum QuoteFault
{
	QUOTES_SOUND,
	QUOTE_UNCLOSED,
	QUOTE_JOINS_LINES, /* the field spans lines but is not simply quoted */

	/* These are faults only in CSV. */
	QUOTE_JOINS_FIELDS, /* quotes within a bare field hide a delimiter */
	QUOTE_CLOSED_EARLY	/* text follows the quote that ends a quoted field */
} QuoteFault;

extern QuoteFault find_quote_fault(const Dialect *dialect, Span field);

#endif /* HIVEFDW_QUOTING_H */
