/*
 * marker.c
 *		The file that says which table a managed directory belongs to.
 *
 * On disk, in record.c's form:
 *
 *		<location>/_hivefdw/owner
 *			table_id	as in the table's options, and so in its dumps
 *			identity	of the database and cluster; see identity.c
 *			table		the table's OID
 *
 * Invariants:
 *
 * - Reading a managed table needs its table_id in the marker, so that no table
 *   reads the files of a later one.  Writing and deleting need all three, so
 *   that no copy of the catalog touches the files of the original.
 *
 * - A marker is created at once, which lets concurrent claims see each other,
 *   and is removed again by a rollback.  One that exists is replaced or
 *   removed only after commit, by publish.c.
 *
 * - Marked directories do not nest, except that one may lie in the trash.
 */
#include "postgres.h"

#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "storage/path.h"
#include "table/table.h"
#include "warehouse/identity.h"
#include "warehouse/marker.h"
#include "warehouse/record.h"

static char *
our_identity(void)
{
	static char identity[ID_LENGTH + 1];

	if (identity[0] == '\0')
		strlcpy(identity, identity_digest(MARKER_KIND), sizeof(identity));
	return identity;
}

Marker *
marker_make(const char *table_id, Oid relid)
{
	Marker *marker = MemoryContextAlloc(TopTransactionContext, sizeof(Marker));

	marker->table_id = MemoryContextStrdup(TopTransactionContext, table_id);
	marker->identity = our_identity();
	marker->relid = relid;
	return marker;
}

StringInfo
marker_format(const Marker *marker)
{
	StringInfo record = palloc(sizeof(StringInfoData));

	record_begin(record, MARKER_KIND);
	record_add(record, "table_id", marker->table_id, NULL);
	record_add(record, "identity", marker->identity, NULL);
	record_add(record, "table", psprintf("%u", marker->relid), NULL);
	record_end(record);
	return record;
}

static Marker *
marker_from_lines(const List *lines)
{
	Marker *marker = palloc(sizeof(Marker));
	const char *relid = record_field(lines, "table");

	marker->table_id = record_field(lines, "table_id");
	marker->identity = record_field(lines, "identity");
	if (marker->table_id == NULL || marker->identity == NULL || relid == NULL)
		return NULL;
	marker->relid = atooid(relid);
	return marker;
}

Marker *
marker_parse(const char *text)
{
	List *lines;

	if (record_parse(MARKER_KIND, text, strlen(text), &lines) != NULL)
		return NULL;
	return marker_from_lines(lines);
}

StoreStatus
marker_read(Store *store, const char *directory, Marker **marker)
{
	char *path = path_join(directory, MARKER_FILE);
	List *lines;
	StoreStatus status = record_read(store, path, MARKER_KIND, &lines);

	*marker = NULL;
	if (status != STORE_OK)
		return status;
	*marker = marker_from_lines(lines);
	return *marker != NULL ? STORE_OK : record_damaged(store, path);
}

char *
marker_find_above(Store *store, const char *path)
{
	for (char *above = pstrdup(path); above; above = path_parent(above))
	{
		StoreEntry *entry;
		StoreStatus status =
			store_try_stat(store, path_join(above, MARKER_FILE), &entry);

		if (status == STORE_OK)
			return above;

		/*
		 * We may not be allowed to look as far up as a store's root.  No table
		 * of ours can lie there either.
		 */
		if (status == STORE_FAILED &&
			store_error_code(store) != ERRCODE_INSUFFICIENT_PRIVILEGE)
			store_report(store, ERROR);
	}
	return NULL;
}

bool
marker_has_id(const Marker *marker, const char *table_id)
{
	return marker != NULL && table_id != NULL &&
		   strcmp(marker->table_id, table_id) == 0;
}

bool
marker_is_ours(const Marker *marker)
{
	return marker != NULL && strcmp(marker->identity, our_identity()) == 0;
}

bool
marker_equals(const Marker *a, const Marker *b)
{
	return b != NULL && marker_has_id(a, b->table_id) &&
		   strcmp(a->identity, b->identity) == 0 && a->relid == b->relid;
}

bool
marker_is_at(Store *store, const char *directory, const Marker *marker)
{
	Marker *current;

	return marker_read(store, directory, &current) == STORE_OK &&
		   marker_equals(current, marker);
}

/* Does the table that the marker names still exist, with the same id? */
static bool
has_table(const Marker *marker)
{
	bool result;

	/* A table that is still being created is invisible, but locked. */
	if (!ConditionalLockRelationOid(marker->relid, AccessShareLock))
		return true;
	result =
		is_hivefdw_table(marker->relid) &&
		marker_has_id(marker, describe_table_options(marker->relid)->table_id);
	UnlockRelationOid(marker->relid, AccessShareLock);
	return result;
}

bool
marker_is_stale(const Marker *marker)
{
	return marker_is_ours(marker) && !has_table(marker);
}
