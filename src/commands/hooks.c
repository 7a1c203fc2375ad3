/*
 * hooks.c
 *		Follows the DDL that concerns hivefdw's tables and servers.
 *
 * object_access_hook sees every object that is dropped, by whichever
 * statement, but only once this library is loaded.  An event trigger at the
 * start of each command sees to that, so no preloading is needed.
 *
 * For CREATE and ALTER the hook comes too early: the new options cannot be
 * seen yet.  It therefore notes an event, with the old options, and a second
 * trigger acts at the end of the command.  If event triggers are off, that
 * happens at commit.  Until then the table cannot be used.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "commands/event_trigger.h"
#include "fmgr.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "commands/define.h"
#include "commands/drop.h"
#include "commands/fields.h"
#include "commands/hooks.h"
#include "commands/places.h"
#include "table/table.h"
#include "warehouse/cleanup.h"
#include "warehouse/commit.h"
#include "warehouse/journal.h"
#include "warehouse/pending.h"
#include "warehouse/undo.h"

typedef enum EventKind
{
	TABLE_CREATED,
	TABLE_ALTERED,
	COLUMN_CHANGED,
	COLUMN_ADDED,
	FIELD_DROPPED,
	TABLE_DROPPED,
	SERVER_CHANGED,
	MAPPING_CHANGED
} EventKind;

typedef struct Event
{
	EventKind kind;
	Oid object;
	Oid userid;
	bool is_due; /* false once handled or rolled back */

	List *old_options;
	AttrNumber column; /* that was added */
	char *name;		   /* of the column or table that was dropped */
	char *location;	   /* of that table */
} Event;

static object_access_hook_type next_object_access_hook;

/* Of this transaction, in its memory. */
static List *events;
static int first_due; /* no earlier one is */

PG_FUNCTION_INFO_V1(hivefdw_command_start);
PG_FUNCTION_INFO_V1(hivefdw_command_end);

static Event *
find_due(EventKind kind, Oid object)
{
	for (int i = first_due; i < list_length(events); i++)
	{
		Event *event = list_nth(events, i);

		if (event->is_due && event->kind == kind && event->object == object)
			return event;
	}
	return NULL;
}

static Event *
add_event(EventKind kind, Oid object, List *old_options)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	Event *event = palloc0(sizeof(Event));

	event->kind = kind;
	event->object = object;
	event->userid = GetUserId();
	event->old_options = copyObject(old_options);
	if (events == NIL)
	{
		undo_clear_at_end(&events);
		first_due = 0;
	}
	events = lappend(events, event);
	MemoryContextSwitchTo(caller);
	undoable_set(event->is_due, true);
	if (kind == TABLE_CREATED || kind == TABLE_ALTERED)
		set_table_unchecked(object, true);
	return event;
}

static bool
is_ours(Oid relid)
{
	return get_rel_relkind(relid) == RELKIND_FOREIGN_TABLE &&
		   is_hivefdw_table(relid);
}

static void
note_column_change(Oid relid)
{
	if (is_ours(relid) && find_due(COLUMN_CHANGED, relid) == NULL)
		(void) add_event(COLUMN_CHANGED, relid, NIL);
}

static void
on_create(Oid catalog, Oid object, int column)
{
	if (catalog == RelationRelationId && column != 0)
	{
		if (!is_ours(object))
			return;
		add_event(COLUMN_ADDED, object, NIL)->column = (AttrNumber) column;
		note_column_change(object);
	}
	else if (catalog == RelationRelationId)
	{
		/* Only the relation cache knows of it so far. */
		Relation rel = RelationIdGetRelation(object);

		if (rel == NULL)
			return;
		if (rel->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
			(void) add_event(TABLE_CREATED, object, NIL);
		RelationClose(rel);
	}
	else if (catalog == ForeignServerRelationId)
		(void) add_event(SERVER_CHANGED, object, NIL);
	else if (catalog == UserMappingRelationId)
		(void) add_event(MAPPING_CHANGED, object, NIL);
}

/* The catalog caches still show the old options. */
static void
on_alter(Oid catalog, Oid object, int column)
{
	Oid serverid;

	if (catalog == RelationRelationId && column != 0)
		note_column_change(object);
	else if (catalog == ForeignTableRelationId && is_ours(object) &&
			 !table_is_unchecked(object))
		(void) add_event(TABLE_ALTERED, object,
						 GetForeignTable(object)->options);
	else if (catalog == ForeignServerRelationId && is_hivefdw_server(object))
		(void) add_event(SERVER_CHANGED, object,
						 GetForeignServer(object)->options);
	else if (catalog == UserMappingRelationId)
		(void) add_event(MAPPING_CHANGED, object,
						 mapping_options(object, &serverid));
}

static Oid
table_of_constraint(Oid constraint)
{
	HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));
	Oid relid = InvalidOid;

	if (HeapTupleIsValid(tuple))
	{
		relid = ((Form_pg_constraint) GETSTRUCT(tuple))->conrelid;
		ReleaseSysCache(tuple);
	}
	return relid;
}

static void
on_drop_table(Oid relid)
{
	TableDesc *table = describe_table_options(relid);
	Event *event;

	if (table_is_unchecked(relid) || !drop_table(table))
		return;
	event = add_event(TABLE_DROPPED, relid, NIL);
	event->name = MemoryContextStrdup(TopTransactionContext, table->name);
	event->location =
		MemoryContextStrdup(TopTransactionContext, table->location);
}

static void
on_drop(Oid catalog, Oid object, int column)
{
	Oid relid = InvalidOid;

	if (catalog == RelationRelationId)
		relid = object;
	else if (catalog == ConstraintRelationId)
		relid = table_of_constraint(object);
	else if (catalog == AttrDefaultRelationId)
		relid = GetAttrDefaultColumnAddress(object).objectId;
	else if (catalog == UserMappingRelationId)
		remember_credentials(object);
	if (!OidIsValid(relid))
		return;

	/* Without its row, committed work would later be discarded. */
	if (catalog == RelationRelationId && column == 0 &&
		journal_is_commit_table(relid))
		cleanup_commits(false);
	if (!is_ours(relid))
		return;

	/* A table's parts are dropped before it, should it be about to go. */
	remember_definition(relid);
	if (catalog != RelationRelationId)
		return;

	if (column == 0)
		on_drop_table(relid);
	else if (binds_by_position(relid, (AttrNumber) column))
		add_event(FIELD_DROPPED, relid, NIL)->name = MemoryContextStrdup(
			TopTransactionContext,
			get_attname(relid, (AttrNumber) column, false));
	else
		note_column_change(relid);
}

static void
on_object_access(ObjectAccessType access, Oid catalog, Oid object, int column,
				 void *arg)
{
	if (next_object_access_hook != NULL)
		next_object_access_hook(access, catalog, object, column, arg);

	/* pg_upgrade carries the catalogs over, and must touch no file. */
	if (IsBinaryUpgrade)
		return;
	if (access == OAT_POST_CREATE)
		on_create(catalog, object, column);
	else if (access == OAT_POST_ALTER)
		on_alter(catalog, object, column);
	else if (access == OAT_DROP)
		on_drop(catalog, object, column);
}

static void
handle_event(const Event *event)
{
	if (event->kind == SERVER_CHANGED || event->kind == MAPPING_CHANGED)
		pending_forget_stores();
	if (event->kind == TABLE_CREATED || event->kind == TABLE_ALTERED)
	{
		set_table_unchecked(event->object, false);
		forget_places();
	}

	if (event->kind == SERVER_CHANGED)
		check_server(event->object, event->old_options, event->userid);
	else if (event->kind == MAPPING_CHANGED)
		check_mapping(event->object, event->old_options, event->userid);
	else if (event->kind == TABLE_DROPPED)
		warn_of_readers(event->name, event->location);
	else if (!is_ours(event->object))
		return;
	else if (event->kind == TABLE_CREATED)
		define_table(event->object, event->userid);
	else if (event->kind == TABLE_ALTERED)
		alter_table(event->object, event->old_options, event->userid);
	else if (event->kind == COLUMN_ADDED)
		check_added_field(event->object, event->column);
	else if (event->kind == FIELD_DROPPED)
		check_dropped_field(event->object, event->name);
	else
		check_columns(event->object);
}

/* A function in the midst of a CREATE can run other DDL, which ends first. */
static bool
is_half_created(const Event *event)
{
	return event->kind == TABLE_CREATED &&
		   SearchSysCacheExists1(RELOID, ObjectIdGetDatum(event->object)) &&
		   !SearchSysCacheExists1(FOREIGNTABLEREL,
								  ObjectIdGetDatum(event->object));
}

/* Handling an event may run DDL, and so come back here. */
static void
handle_events(void)
{
	CommandCounterIncrement();
	for (int i = first_due; i < list_length(events); i++)
	{
		Event *event = list_nth(events, i);
		bool was_due = event->is_due;

		if (was_due && is_half_created(event))
			continue;
		if (i == first_due)
			undoable_set(first_due, i + 1);
		if (!was_due)
			continue;
		undoable_set(event->is_due, false);
		handle_event(event);
	}
}

static void
require_event_trigger(FunctionCallInfo fcinfo)
{
	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		elog(ERROR, "not called by the event trigger manager");
}

Datum
hivefdw_command_start(PG_FUNCTION_ARGS)
{
	require_event_trigger(fcinfo);
	forget_definitions();
	PG_RETURN_VOID();
}

Datum
hivefdw_command_end(PG_FUNCTION_ARGS)
{
	require_event_trigger(fcinfo);
	if (first_due < list_length(events))
		handle_events();
	PG_RETURN_VOID();
}

/*
 * An event can change directories, so the events come first.  One callback
 * does both, since the order of two would depend on that of registration.
 */
static void
transaction_callback(XactEvent event, void *arg)
{
	if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE)
		return;
	if (first_due < list_length(events))
	{
		PushActiveSnapshot(GetTransactionSnapshot());
		handle_events();
		PopActiveSnapshot();
	}
	if (event == XACT_EVENT_PRE_COMMIT)
		commit_record_changes();
	else
		commit_refuse_prepare();
}

void
hooks_init(void)
{
	next_object_access_hook = object_access_hook;
	object_access_hook = on_object_access;
	RegisterXactCallback(transaction_callback, NULL);
}
