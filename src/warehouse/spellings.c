/*
 * spellings.c
 *		Remembers which names in a large directory stand for the same value.
 *
 * Only a listing can show that the partition month=3 is also there as
 * month=03.  If every statement listed the directory, a script that works
 * through all partitions would take quadratic time.  A transaction therefore
 * remembers its first listing.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "warehouse/spellings.h"
#include "warehouse/string_table.h"
#include "warehouse/undo.h"

/* A directory with fewer entries is not worth remembering. */
#define MIN_ENTRIES 32

typedef struct Spellings
{
	char *usual; /* the hash key */
	List *names;
} Spellings;

typedef struct KnownDirectory
{
	char *path; /* the hash key */
	bool is_valid;
	MemoryContext context; /* holds the fields below */
	char *rules;
	HTAB *spellings;
} KnownDirectory;

/* The KnownDirectories, which last as long as the transaction. */
static HTAB *directories;

static KnownDirectory *
find_directory(const char *path)
{
	if (directories == NULL)
		return NULL;
	return hash_search(directories, &path, HASH_FIND, NULL);
}

static KnownDirectory *
enter_directory(const char *path)
{
	KnownDirectory *known = find_directory(path);
	KnownDirectory entry = {0};

	if (known != NULL)
		return known;
	if (directories == NULL)
	{
		undo_clear_at_end(&directories);
		directories =
			string_table_create("hivefdw known directories",
								sizeof(KnownDirectory), TopTransactionContext);
	}
	entry.path = MemoryContextStrdup(TopTransactionContext, path);
	entry.context = AllocSetContextCreate(
		TopTransactionContext, "hivefdw spellings", ALLOCSET_SMALL_SIZES);
	known = hash_search(directories, &entry.path, HASH_ENTER, NULL);
	*known = entry;
	return known;
}

static void
add_name(KnownDirectory *known, const char *name, const char *usual)
{
	MemoryContext caller = MemoryContextSwitchTo(known->context);
	char *key = pstrdup(usual);
	bool found;
	Spellings *spellings =
		hash_search(known->spellings, &key, HASH_ENTER, &found);

	spellings->names = lappend(found ? spellings->names : NIL, pstrdup(name));
	MemoryContextSwitchTo(caller);
}

void
spellings_remember(const char *directory, const List *entries,
				   const Respelling *respelling)
{
	KnownDirectory *known;
	const ListCell *cell;

	if (list_length(entries) < MIN_ENTRIES)
		return;
	known = enter_directory(directory);
	known->is_valid = false;
	MemoryContextReset(known->context);
	known->rules = MemoryContextStrdup(known->context, respelling->rules);
	known->spellings = string_table_create("hivefdw spellings",
										   sizeof(Spellings), known->context);

	foreach(cell, entries)
	{
		const StoreEntry *entry = lfirst(cell);
		char *usual = NULL;

		CHECK_FOR_INTERRUPTS();
		if (entry->is_directory)
			usual = respelling->usual_name(respelling->arg, entry->name);
		if (usual != NULL)
			add_name(known, entry->name, usual);
	}

	/* A rollback may bring back a directory that this listing left out. */
	undoable_set(known->is_valid, true);
}

bool
spellings_recall(const char *directory, const Respelling *respelling,
				 const char *usual, List **names)
{
	const KnownDirectory *known = find_directory(directory);
	const Spellings *spellings;
	ListCell *cell;

	if (known == NULL || !known->is_valid ||
		strcmp(known->rules, respelling->rules) != 0)
		return false;

	*names = NIL;
	spellings = hash_search(known->spellings, &usual, HASH_FIND, NULL);
	foreach(cell, spellings != NULL ? spellings->names : NIL)
		*names = lappend(*names, pstrdup(lfirst(cell)));
	return true;
}

void
spellings_forget(const char *directory)
{
	KnownDirectory *known = find_directory(directory);

	if (known != NULL)
		known->is_valid = false;
}
