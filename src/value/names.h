/*
 * names.h
 *		Compares the names in a file with those of columns.
 */
#ifndef HIVEFDW_VALUE_NAMES_H
#define HIVEFDW_VALUE_NAMES_H

#include "table/table.h"

/* Returns the letters and digits of a name in UTF-8, in lower case. */
extern Span name_key(Span name);

/* Are the names equal, if only letters and digits count and case does not? */
extern bool names_match(Span a, Span b);

/* Returns the name that files have for a column, in the database's encoding.
 */
extern const char *header_spelling(const ColumnDesc *column);

#endif /* HIVEFDW_VALUE_NAMES_H */
