/*
 * print_json.h
 *		Prints a value of any type as the JSON that read_json_value() takes.
 */
#ifndef HIVEFDW_VALUE_PRINT_JSON_H
#define HIVEFDW_VALUE_PRINT_JSON_H

#include "value/print.h"

/*
 * Append a value or null in UTF-8, on one line.  Returns true if it is sure to
 * be read as the same value.
 */
extern bool print_json_value(ValuePrinter *printer, Datum value, bool isnull,
							 StringInfo out);

/* Append a name in the database's encoding as a key, with its colon. */
extern void print_json_key(const char *name, StringInfo out);

#endif /* HIVEFDW_VALUE_PRINT_JSON_H */
