/*
 * places.c
 *		The locations of all of this database's hivefdw tables.
 *
 * Each DROP and each load looks at every table, so this reads the catalog
 * directly and parses no option but the few that it needs.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_foreign_table.h"
#include "access/reloptions.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "commands/places.h"
#include "compat.h"
#include "storage/path.h"

#include "table/partition_list.h"
#include "table/server.h"
#include "text/span.h"
#include "warehouse/undo.h"

/* So that many DROPs in one transaction read the catalog once. */
typedef struct PlaceCache
{
	MemoryContext context;
	bool is_valid;
	List *places; /* some may have been dropped since */
} PlaceCache;

/* In TopTransactionContext. */
static PlaceCache *cache;

/* From an array of name=value; data is NULL if it is not there. */
static Span
find_option(ArrayType *options, const char *prefix)
{
	size_t length = strlen(prefix);
	const char *pair = ARR_DATA_PTR(options);

	for (int i = 0; ARR_NDIM(options) == 1 && i < ARR_DIMS(options)[0]; i++)
	{
		if (VARSIZE_ANY_EXHDR(pair) >= length &&
			memcmp(VARDATA_ANY(pair), prefix, length) == 0)
			return (Span){VARDATA_ANY(pair) + length,
						  VARSIZE_ANY_EXHDR(pair) - length};
		pair += INTALIGN(VARSIZE_ANY(pair));
	}
	return (Span){NULL, 0};
}

/* NULL if the table is not wanted. */
static Place *
read_place(HeapTuple tuple, TupleDesc tupdesc, bool managed_too)
{
	Form_pg_foreign_table form = (Form_pg_foreign_table) GETSTRUCT(tuple);
	bool isnull;
	Datum datum =
		heap_getattr(tuple, Anum_pg_foreign_table_ftoptions, tupdesc, &isnull);
	ArrayType *options;
	Span location;
	Span writable;
	bool is_managed;
	Place *place;

	if (isnull)
		return NULL;
	options = DatumGetArrayTypeP(datum);
	location = find_option(options, "location=");
	is_managed = find_option(options, "table_id=").data != NULL;
	if (location.data == NULL || (is_managed && !managed_too))
		return NULL;

	place = palloc0(sizeof(Place));
	place->relid = form->ftrelid;
	place->serverid = form->ftserver;
	place->location = pnstrdup(location.data, location.len);
	place->is_managed = is_managed;
	if (is_managed)
		return place; /* CREATE stored its location in normal form */

	place->location = path_normalize(place->location);
	writable = find_option(options, "writable=");
	/* The one valid value that is no boolean is "overwrite". */
	if (writable.data != NULL &&
		!parse_bool_with_len(writable.data, writable.len, &place->is_writable))
		place->is_writable = true;
	if (find_option(options, PARTITION_LIST_OPTION "=").data != NULL)
		place->listed = partition_list_parse(untransformRelOptions(datum));
	return place;
}

/* Appends a Place for each partition that has a location of its own. */
static List *
add_partition_places(List *places, const Place *table)
{
	ListCell *cell;

	foreach(cell, table->listed)
	{
		const ListedPartition *entry = lfirst(cell);
		Place *place;

		if (entry->dropped || path_is_inside(entry->location, table->location))
			continue;
		place = palloc(sizeof(Place));
		*place = (Place){table->relid, table->serverid, entry->location};
		places = lappend(places, place);
	}
	return places;
}

List *
list_places(bool managed_too)
{
	Relation rel = table_open(ForeignTableRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(rel, InvalidOid, false, NULL, 0, NULL);
	List *servers = all_hivefdw_servers();
	List *places = NIL;
	HeapTuple tuple;

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Place *place = NULL;

		if (list_member_oid(
				servers, ((Form_pg_foreign_table) GETSTRUCT(tuple))->ftserver))
			place = read_place(tuple, RelationGetDescr(rel), managed_too);
		if (place != NULL)
			places = add_partition_places(lappend(places, place), place);
	}
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
	return places;
}

void
forget_places(void)
{
	if (cache != NULL)
		cache->is_valid = false;
}

List *
known_places(void)
{
	MemoryContext caller;

	if (cache == NULL)
	{
		MemoryContext context = AllocSetContextCreate(
			TopTransactionContext, "hivefdw places", ALLOCSET_DEFAULT_SIZES);

		undo_clear_at_end(&cache);
		cache =
			MemoryContextAllocZero(TopTransactionContext, sizeof(PlaceCache));
		cache->context = context;
	}
	if (cache->is_valid)
		return cache->places;

	MemoryContextReset(cache->context);
	caller = MemoryContextSwitchTo(cache->context);
	cache->places = list_places(true);
	MemoryContextSwitchTo(caller);
	undoable_set(cache->is_valid, true);
	return cache->places;
}

static bool
overlaps(const char *location, const char *path)
{
	return path_is_inside(location, path) || glob_reaches(location, path);
}

bool
place_reads(Place *place, const char *path, const char *resolved)
{
	/* Managed directories do not nest, though two tables may claim one. */
	if (place->is_managed)
		return strcmp(place->location, path) == 0;

	if (overlaps(place->location, path))
		return true;
	if (place->resolved == NULL)
		place->resolved = MemoryContextStrdup(
			GetMemoryChunkContext(place), store_resolve_path(place->location));
	return overlaps(place->resolved, resolved);
}

char *
place_name(const Place *place)
{
	return DatumGetCString(
		DirectFunctionCall1(regclassout, ObjectIdGetDatum(place->relid)));
}
