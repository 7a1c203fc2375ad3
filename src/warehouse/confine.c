/*
 * confine.c
 *		Keeps a reader who relies on allowed_locations inside those roots.
 *
 * Such a reader may be able to make symbolic links there, and to change them
 * at any time.  Every scan therefore checks again, and it checks the very
 * files that it has listed.  Opening one of them later fails unless it is
 * still the same file.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "storage/path.h"
#include "table/server.h"
#include "warehouse/confine.h"
#include "warehouse/marker.h"
#include "warehouse/placement.h"

struct Confinement
{
	Store *store;
	const char *location;
	const char *server;

	/* These paths have no symbolic links. */
	List *roots;
	List *warehouses;
	char *data_directory;
};

/*
 * The message does not say where the path leads, which may itself be a secret.
 */
static void
refuse(const Confinement *confinement, const char *what)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		 errmsg("permission denied for location \"%s\"",
				confinement->location),
		 errdetail("It reaches %s.", what),
		 errhint(
			 "Without the privileges of the \"pg_read_server_files\" role, only the allowed_locations of server \"%s\" can be read.",
			 confinement->server)));
}

static void
check_resolved(const Confinement *confinement, const char *resolved)
{
	if (!path_is_inside_any(resolved, confinement->roots))
		refuse(confinement, "outside the allowed locations");
	if (path_is_inside_any(resolved, confinement->warehouses))
		refuse(confinement, "the warehouse");
	if (path_is_reserved(resolved))
		refuse(confinement, "the trash or other files of hivefdw's own");
	if (path_is_inside(resolved, confinement->data_directory))
		refuse(confinement, "the data directory");
}

/* Checks a path that may have links, and returns it without them. */
static char *
check_path(const Confinement *confinement, const char *path)
{
	char *resolved = store_resolve_path(path);

	check_resolved(confinement, resolved);
	if (marker_find_above(confinement->store, resolved) != NULL)
		refuse(confinement, "a managed table's directory");
	return resolved;
}

Confinement *
confine_begin(Oid serverid, Store *store, const char *location)
{
	ServerDesc *server = describe_server(serverid);
	Confinement *confinement = palloc0(sizeof(Confinement));
	ListCell *cell;

	confinement->store = store;
	confinement->location = location;
	confinement->server = server->name;
	confinement->warehouses = all_warehouses();
	confinement->data_directory = store_resolve_path(DataDir);
	foreach(cell, server->allowed_locations)
		confinement->roots =
			lappend(confinement->roots, store_resolve_path(lfirst(cell)));

	(void) check_path(confinement, glob_base(location));
	return confinement;
}

/* Makes sure that the path which we checked is that of the file listed. */
static void
check_identity(const Confinement *confinement, const StoreEntry *entry,
			   const char *resolved)
{
	if (!entry->is_directory && entry->problem == NULL &&
		!store_is_at(confinement->store, entry, resolved))
		refuse(confinement, "a file that changed while it was being checked");
}

void
confine_root(Confinement *confinement, const StoreEntry *entry)
{
	check_identity(confinement, entry, check_path(confinement, entry->path));
}

void
confine_listing(Confinement *confinement, const char *directory,
				const List *entries)
{
	char *resolved = store_resolve_path(directory);
	List *unhidden = list_make1(ANY_UNDERSCORED_PARTITION);
	const ListCell *cell;

	check_resolved(confinement, resolved);
	foreach(cell, entries)
	{
		const StoreEntry *entry = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->name, CONTROL_DIRECTORY) == 0)
			(void) check_path(confinement, directory);
		else if (entry_is_hidden(entry, unhidden))
			continue;
		else if (entry->is_link)
			confine_root(confinement, entry);
		else
			check_identity(confinement, entry,
						   path_join(resolved, entry->name));
	}
}
