/*
 * listed.c
 *		Looks up many files of one directory by name.
 */
#include "postgres.h"

#include "storage/path.h"
#include "warehouse/listed.h"
#include "warehouse/string_table.h"

typedef struct ListedFile
{
	char *name; /* the hash key */
	StoreEntry *entry;
} ListedFile;

StoreStatus
list_by_name(Store *store, const char *directory, HTAB **files)
{
	List *entries;
	ListCell *cell;

	if (store_try_list(store, directory, &entries) == STORE_FAILED)
		return STORE_FAILED;
	*files = string_table_create("hivefdw listed files", sizeof(ListedFile),
								 CurrentMemoryContext);
	foreach(cell, entries)
	{
		StoreEntry *entry = lfirst(cell);
		ListedFile *file = hash_search(*files, &entry->name, HASH_ENTER, NULL);

		file->entry = entry;
	}
	return STORE_OK;
}

StoreEntry *
find_listed(HTAB *files, const char *path)
{
	const char *name = path_base(path);
	const ListedFile *file = hash_search(files, &name, HASH_FIND, NULL);

	return file != NULL ? file->entry : NULL;
}
