/*
 * string_table.c
 *		Hash tables whose keys are strings of any length.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "warehouse/string_table.h"

static uint32
hash_string_key(const void *key, Size size)
{
	const char *string = *(const char *const *) key;

	return hash_bytes((const unsigned char *) string, (int) strlen(string));
}

static int
compare_string_keys(const void *a, const void *b, Size size)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

HTAB *
string_table_create(const char *name, size_t entry_size, MemoryContext context)
{
	HASHCTL control = {.keysize = sizeof(char *),
					   .entrysize = entry_size,
					   .hash = hash_string_key,
					   .match = compare_string_keys,
					   .hcxt = context};

	return hash_create(name, 16, &control,
					   HASH_ELEM | HASH_FUNCTION | HASH_COMPARE |
						   HASH_CONTEXT);
}
