/*
 * find.c
 *		Finds the existing partitions that have given values.
 */
#include "postgres.h"

#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/typcache.h"

#include "listing/find.h"
#include "listing/walk.h"
#include "storage/path.h"
#include "warehouse/view.h"

typedef struct PartitionSearch
{
	const TableDesc *table;
	const PartitionChoice *spec;
	PathScheme *scheme;
	DirectoryView *view;
	Redaction redaction;
	const Partition *parent; /* the one whose directory is being searched */
} PartitionSearch;

/*
 * Returns the partition in a subdirectory of search->parent, or NULL.  The
 * default partition counts as NULL here, whatever a scan shows for it.
 */
static Partition *
parse_name(PartitionSearch *search, const char *name)
{
	Partition *partition =
		scheme_parse_name(search->scheme, search->parent, name);
	const PartitionValue *value;
	ValueProblem problem;

	if (partition == NULL)
		return NULL;
	value = &partition->values[partition->nvalues - 1];
	if (value->text.data != NULL)
	{
		search->redaction.column = value->column;
		(void) scheme_read_value(search->scheme, partition,
								 partition->nvalues - 1, &problem);
		search->redaction.column = NULL;
	}
	return partition;
}

static bool
value_equals(const PartitionValue *value, Datum datum, bool isnull)
{
	const TypeDesc *type = value->column->type;
	TypeCacheEntry *entry;

	if (value->is_bad)
		return false;
	if (value->isnull || value->text.data == NULL)
		return isnull;
	if (isnull)
		return false;

	/* Strings must match byte for byte, whatever their collation. */
	entry = lookup_type_cache(type->base_typid, TYPECACHE_EQ_OPR_FINFO);
	if (OidIsValid(entry->typcollation) || !OidIsValid(entry->eq_opr))
		return datum_image_eq(value->datum, datum, type->typbyval,
							  type->typlen);
	return DatumGetBool(
		FunctionCall2(&entry->eq_opr_finfo, value->datum, datum));
}

static bool
level_is_chosen(const Partition *partition, const PartitionChoice *spec,
				int level)
{
	return !spec->given[level] ||
		   value_equals(&partition->values[level], spec->values[level],
						spec->nulls[level]);
}

bool
partition_is_chosen(const Partition *partition, const PartitionChoice *spec)
{
	for (int level = 0; level < partition->nvalues; level++)
	{
		if (!level_is_chosen(partition, spec, level))
			return false;
	}
	return true;
}

bool
location_is_chosen(const TableDesc *table, const PartitionChoice *spec,
				   const char *location)
{
	const char *below = path_below(location, table->location);
	const Partition *partition =
		below != NULL ? scheme_read_location(scheme_create(table), below) :
						NULL;

	return partition != NULL && partition_is_chosen(partition, spec);
}

/* Do we write equal values under one name?  We do not for 1.0 and 1.00. */
static bool
has_usual_names(const TypeDesc *type)
{
	return type->class == TYPE_INT || type->class == TYPE_TEXT ||
		   type->class == TYPE_VARCHAR || type->class == TYPE_DATE ||
		   type->class == TYPE_TIMESTAMP ||
		   (type->class == TYPE_NUMERIC && type->precision > 0);
}

/* Returns the name that we would give to a directory with the same value. */
static char *
usual_name(void *arg, const char *name)
{
	PartitionSearch *search = arg;
	const Partition *partition = parse_name(search, name);
	int level = search->parent->nvalues;

	if (partition == NULL || partition->values[level].is_bad)
		return NULL;
	return scheme_usual_name(search->scheme, level,
							 partition->values[level].datum,
							 partition->values[level].isnull);
}

/* Describes all that reading and printing the column's values depend on. */
static char *
spelling_rules(const TableDesc *table, const ColumnDesc *column)
{
	return psprintf(
		"%s %u %d %s %s", column->name, column->type->typid,
		column->type->base_typmod, nodeToString(table->options),
		nodeToString(GetForeignColumnOptions(table->relid, column->attnum)));
}

/* Returns the matching Partitions of one level, within those of the last. */
static List *
search_level(PartitionSearch *search, int level, const List *parents)
{
	const TableDesc *table = search->table;
	const PartitionChoice *spec = search->spec;
	const ColumnDesc *column = table->partitions[level];
	Respelling respelling = {usual_name, search,
							 spelling_rules(table, column)};
	char *usual = NULL;
	List *matches = NIL;
	const ListCell *parent;
	ListCell *name;

	if (spec->given[level] && has_usual_names(column->type))
		usual = scheme_usual_name(search->scheme, level, spec->values[level],
								  spec->nulls[level]);
	if (usual != NULL && strlen(usual) > MAX_NAME_LENGTH)
		usual = NULL;

	foreach(parent, parents)
	{
		search->parent = lfirst(parent);
		foreach(name,
				view_find(search->view,
						  path_join(table->location, search->parent->location),
						  usual != NULL ? &respelling : NULL, usual))
		{
			Partition *partition = parse_name(search, lfirst(name));

			CHECK_FOR_INTERRUPTS();
			if (partition != NULL && level_is_chosen(partition, spec, level))
				matches = lappend(matches, partition);
		}
	}
	return matches;
}

typedef struct ChoiceFilter
{
	ListingFilter filter; /* must be first */
	const PartitionChoice *spec;
} ChoiceFilter;

static bool
accepts_choice(ListingFilter *filter, const Partition *partition, int level)
{
	return level_is_chosen(partition, ((ChoiceFilter *) filter)->spec, level);
}

/* This serves the tables in which a level is not simply one directory. */
static List *
find_by_walking(const TableDesc *table, Store *store,
				const PartitionChoice *spec)
{
	ChoiceFilter choice = {{accepts_choice}, spec};
	DirectoryView *view;
	Walk walk;

	walk_begin(&walk, table, &choice.filter);
	walk.listed = NULL;
	view = view_open(table, store);
	view_unlock(view);
	walk_to_partitions(&walk, view, view_roots(view, true));
	view_close(view);
	walk_end(&walk);
	return walk.partitions;
}

static bool
is_directory(Store *store, const char *path)
{
	const StoreEntry *entry = store_stat(store, path);

	return entry != NULL && entry->is_directory;
}

List *
find_partitions(const TableDesc *table, Store *store,
				const PartitionChoice *spec)
{
	PartitionSearch search = {table, spec, scheme_create(table)};
	List *matches = list_make1(partition_create(0));

	Assert(spec->depth <= table->npartitions);
	if (table->partition_path != NULL ||
		(!table->managed && !is_directory(store, table->location)))
		return find_by_walking(table, store, spec);

	redaction_begin(&search.redaction, hidden_directory(table));
	search.view = view_open(table, store);

	/* Reading a value may run a domain's constraints. */
	view_unlock(search.view);
	for (int level = 0; level < spec->depth; level++)
		matches = search_level(&search, level, matches);
	view_close(search.view);
	redaction_end(&search.redaction);
	return matches;
}
