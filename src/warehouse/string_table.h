/*
 * string_table.h
 *		Hash tables whose keys are strings of any length.
 */
#ifndef HIVEFDW_STRING_TABLE_H
#define HIVEFDW_STRING_TABLE_H

#include "utils/hsearch.h"

/*
 * Each entry begins with its key, which is a pointer to a string.  The table
 * does not copy the string.
 */
extern HTAB *string_table_create(const char *name, size_t entry_size,
								 MemoryContext context);

#endif /* HIVEFDW_STRING_TABLE_H */
