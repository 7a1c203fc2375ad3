/*
 * hooks.c
 *		Follows the DDL that concerns hivefdw's tables and servers.
 *
 * object_access_hook sees every object that is dropped, by whichever
 * statement, but only once this library is loaded.  An event trigger loads it
 * at the start of each command, so no preloading is needed.
 *
 * For CREATE and ALTER the hook is called too early, before the new options
 * can be seen.  It therefore queues an event, with the old options, and we
 * handle the events when a second trigger fires at the end of the command.  If
 * event triggers are off, we handle them at commit.  Until then the table
 * cannot be used.
 *
 * The triggers are written in PL/pgSQL, so that other DDL works without this
 * library (see sql/install/90-triggers.sql).  The second one is an empty
 * function whose call we observe through fmgr_hook.  If it called us instead,
 * it would have to run as its owner and on a fixed search path, and every
 * error of ours would name it as its context.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "commands/extension.h"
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
#include "table/run_as.h"
#include "table/table.h"
#include "warehouse/cleanup.h"
#include "warehouse/commit.h"
#include "warehouse/journal.h"
#include "warehouse/pending.h"
#include "warehouse/undo.h"

typedef enum DdlEventKind
{
	TABLE_CREATED,
	TABLE_ALTERED,
	COLUMN_CHANGED,
	COLUMN_ADDED,
	FIELD_DROPPED,
	TABLE_DROPPED,
	SERVER_CHANGED,
	MAPPING_CHANGED
} DdlEventKind;

typedef struct DdlEvent
{
	DdlEventKind kind;
	Oid object;
	Oid userid;
	bool is_unhandled; /* false once handled or rolled back */

	List *old_options;
	AttrNumber column; /* the column that was added */
	char *name;		   /* the column or table that was dropped */
	char *location;	   /* the dropped table's location */
} DdlEvent;

static object_access_hook_type next_object_access_hook;
static needs_fmgr_hook_type next_needs_fmgr_hook;
static fmgr_hook_type next_fmgr_hook;

/* The events of this transaction, in TopTransactionContext. */
static List *events;
static int first_unhandled; /* all earlier events are done with */

PG_FUNCTION_INFO_V1(hivefdw_load_library);
PG_FUNCTION_INFO_V1(hivefdw_command_start);
PG_FUNCTION_INFO_V1(hivefdw_command_end);

static DdlEvent *
find_unhandled(DdlEventKind kind, Oid object)
{
	for (int i = first_unhandled; i < list_length(events); i++)
	{
		DdlEvent *event = list_nth(events, i);

		if (event->is_unhandled && event->kind == kind &&
			event->object == object)
			return event;
	}
	return NULL;
}

static DdlEvent *
add_event(DdlEventKind kind, Oid object, List *old_options)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	DdlEvent *event = palloc0(sizeof(DdlEvent));

	event->kind = kind;
	event->object = object;
	event->userid = GetUserId();
	event->old_options = copyObject(old_options);
	if (events == NIL)
	{
		undo_clear_at_end(&events);
		first_unhandled = 0;
	}
	events = lappend(events, event);
	MemoryContextSwitchTo(caller);
	undoable_set(event->is_unhandled, true);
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
	if (is_ours(relid) && find_unhandled(COLUMN_CHANGED, relid) == NULL)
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
		/* The new relation is visible only in the relation cache so far. */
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

/* When this is called, the catalog caches still show the old options. */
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
	DdlEvent *event;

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

	/*
	 * Once the journal is gone, committed work that is still unfinished would
	 * be taken for abandoned.  An update script keeps the rows.
	 */
	if (catalog == RelationRelationId && column == 0 &&
		journal_is_commit_table(relid) && !creating_extension)
		cleanup_commits(false);
	if (!is_ours(relid))
		return;

	/*
	 * We cannot tell yet whether the whole table is being dropped.  If it is,
	 * its defaults and constraints go first, so save its definition now.
	 */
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
handle_event(const DdlEvent *event)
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

/* By the time of the commit, the session may have changed to another role. */
static void
handle_event_as_its_role(const DdlEvent *event)
{
	SavedRole saved;

	if (event->userid == GetUserId())
	{
		handle_event(event);
		return;
	}
	saved = run_as_role(event->userid);
	handle_event(event);
	restore_role(saved);
}

/*
 * A CREATE can call a function that runs other DDL.  That inner command ends
 * first, when the new table is not complete yet.
 */
static bool
is_half_created(const DdlEvent *event)
{
	return event->kind == TABLE_CREATED &&
		   SearchSysCacheExists1(RELOID, ObjectIdGetDatum(event->object)) &&
		   !SearchSysCacheExists1(FOREIGNTABLEREL,
								  ObjectIdGetDatum(event->object));
}

/* Handling an event may run DDL, which calls this function again. */
static void
handle_events(void)
{
	CommandCounterIncrement();
	for (int i = first_unhandled; i < list_length(events); i++)
	{
		DdlEvent *event = list_nth(events, i);
		bool was_unhandled = event->is_unhandled;

		if (was_unhandled && is_half_created(event))
			continue;
		if (i == first_unhandled)
			undoable_set(first_unhandled, i + 1);
		if (!was_unhandled)
			continue;
		undoable_set(event->is_unhandled, false);
		handle_event_as_its_role(event);
	}
}

static bool
has_unhandled_events(void)
{
	return first_unhandled < list_length(events);
}

/* Is this the trigger at the end of a command, with events to handle? */
static bool
ends_command(Oid function)
{
	const char *name = has_unhandled_events() ? get_func_name(function) : NULL;

	return name != NULL && strcmp(name, "command_end") == 0 &&
		   get_func_namespace(function) == get_namespace_oid("hivefdw", true);
}

static bool
needs_function_hook(Oid function)
{
	return ends_command(function) ||
		   (next_needs_fmgr_hook != NULL && next_needs_fmgr_hook(function));
}

static void
on_function_call(FmgrHookEventType event, FmgrInfo *flinfo, Datum *private)
{
	if (event == FHET_START && ends_command(flinfo->fn_oid))
		handle_events();
	if (next_fmgr_hook != NULL)
		next_fmgr_hook(event, flinfo, private);
}

/*
 * The event triggers call this before and after a command, to load the
 * library. Definitions that an earlier command saved may be out of date by
 * now.
 */
Datum
hivefdw_load_library(PG_FUNCTION_ARGS)
{
	forget_definitions();
	PG_RETURN_BOOL(true);
}

/* These two are the event triggers until ALTER EXTENSION UPDATE has run. */
Datum
hivefdw_command_start(PG_FUNCTION_ARGS)
{
	forget_definitions();
	PG_RETURN_VOID();
}

Datum
hivefdw_command_end(PG_FUNCTION_ARGS)
{
	if (has_unhandled_events())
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
	if (has_unhandled_events())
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
	next_needs_fmgr_hook = needs_fmgr_hook;
	needs_fmgr_hook = needs_function_hook;
	next_fmgr_hook = fmgr_hook;
	fmgr_hook = on_function_call;
	RegisterXactCallback(transaction_callback, NULL);
}
