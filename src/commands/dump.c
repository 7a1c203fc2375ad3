/*
 * dump.c
 *		Restores the rows that pg_dump --include-foreign-data has saved.
 *
 * A dump creates a table and then inserts its rows.  The CREATE cannot know
 * whether rows will follow, so it finds the old directory if it can.  The
 * first write of a dump therefore makes the table empty and writable:
 *
 *	a managed table that owns its directory		is truncated
 *	any other managed table						gets a new directory
 *	an external table that has files			keeps them, and drops the rows
 *
 * Rows are given up only if a dump has created the table, and nothing has
 * written to it since.  Otherwise we cannot tell a restore from an append, and
 * refuse a table that has files.  A parallel pg_restore creates a table in one
 * session and fills it in another, so we note the time of the CREATE in an
 * empty temporary file.  It goes when the rows come, or at the next restart.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "catalog/namespace.h"
#include "catalog/pg_tablespace.h"
#include "common/file_utils.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "storage/fd.h"
#include "utils/guc.h"
#include "utils/hsearch.h"
#include "utils/rel.h"

#include "commands/arguments.h"
#include "commands/define.h"
#include "commands/dump.h"
#include "commands/stored_rows.h"
#include "format/describe.h"
#include "storage/path.h"
#include "warehouse/owner.h"
#include "warehouse/pending.h"
#include "warehouse/undo.h"

typedef enum RestoreState
{
	RESTORE_UNKNOWN, /* another session has created the table */
	RESTORE_CREATED,
	RESTORE_LOADING,
	RESTORE_SKIPPING
} RestoreState;

typedef struct RestoredTable
{
	Oid relid; /* the hash key */
	RestoreState state;
	AttrNumber filename; /* the column _filename, or 0 */
} RestoredTable;

/* These last as long as the session. */
static HTAB *restored_tables;
static Oid last_created;

/* These are the callbacks that do the writing. */
static FdwRoutine wrapped;

/* Every dump begins by setting these three. */
bool
dump_is_running(void)
{
	return !check_function_bodies && client_min_messages == WARNING &&
		   (namespace_search_path[0] == '\0' ||
			strcmp(namespace_search_path, "\"\"") == 0);
}

static RestoredTable *
restored_table(Oid relid)
{
	HASHCTL control = {.keysize = sizeof(Oid),
					   .entrysize = sizeof(RestoredTable)};
	RestoredTable *entry;
	bool found;

	if (restored_tables == NULL)
		restored_tables = hash_create("hivefdw restored tables", 64, &control,
									  HASH_ELEM | HASH_BLOBS);
	entry = hash_search(restored_tables, &relid, HASH_ENTER, &found);
	if (!found)
		*entry = (RestoredTable){.relid = relid, .state = RESTORE_UNKNOWN};
	return entry;
}

static char *
creation_note_path(Oid relid)
{
	char directory[MAXPGPATH];

	TempTablespacePath(directory, DEFAULTTABLESPACE_OID);
	return psprintf("%s/%s/%s.hivefdw_created.%u.%u", DataDir, directory,
					PG_TEMP_FILE_PREFIX, MyDatabaseId, relid);
}

/* Without the note the rows are merely refused, so a failure is ignored. */
static void
write_creation_note(Oid relid)
{
	char *path = creation_note_path(relid);
	int file;

	(void) MakePGDirectory(path_parent(path));
	file = OpenTransientFile(path, O_WRONLY | O_CREAT | O_TRUNC);
	if (file >= 0)
		(void) CloseTransientFile(file);
}

/* Has a dump created the table after the last of its files was written? */
static bool
awaits_rows(const StoredRows *stored)
{
	const StoreEntry *note = store_stat(
		store_open_local(), creation_note_path(stored->table->relid));
	ListCell *cell;

	if (note == NULL)
		return false;
	foreach(cell, stored_rows_files(stored))
	{
		if (((TableFile *) lfirst(cell))->entry.modified > note->modified)
			return false;
	}
	return true;
}

void
dump_note_table(Oid relid)
{
	if (!dump_is_running())
		return;
	write_creation_note(relid);
	restored_table(relid)->state = RESTORE_CREATED;
	last_created = relid;
}

bool
dump_is_defining(Oid relid)
{
	return dump_is_running() && relid == last_created &&
		   restored_table(relid)->state == RESTORE_CREATED;
}

static bool
is_external(Oid relid)
{
	return !describe_table_options(relid)->managed;
}

static void
refuse_append(const TableDesc *table)
{
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg(
			"cannot restore rows into table \"%s\", which already has files",
			table->name),
		errdetail("The rows in the dump may be the very same."),
		table->managed ?
			errhint(
				"TRUNCATE the table first, or restore its definition and its rows in one run.") :
			errhint(
				"To add the rows, restore them into another table and insert them from there."));
}

/* Unlike table_is_owned(), this fails if the store cannot be reached. */
static bool
owns_directory(const TableDesc *table)
{
	Store *store =
		pending_store(table->location, table->serverid, GetUserId());
	Marker *marker;

	if (table_is_owned(table))
		return true;
	if (pending_read_marker(store, table->location, &marker) != STORE_OK)
		store_report(store, ERROR);
	return table_owns(table, marker);
}

/* Returns what is to become of the dump's rows. */
static RestoreState
prepare_table(Relation rel)
{
	const TableDesc *table = describe_table(rel);
	StoredRows stored;

	if (table->managed && !owns_directory(table))
	{
		replace_directory(
			table_argument(table->relid, AS_OWNER, AccessExclusiveLock));
		return RESTORE_LOADING;
	}

	stored_rows_find(&stored, table);
	if (!stored.has_files)
		return RESTORE_LOADING;
	if ((table->managed || table->writable) && !awaits_rows(&stored))
		refuse_append(table);
	if (!table->managed)
	{
		ereport(
			WARNING,
			errmsg("skipping the dump's rows for external table \"%s\"",
				   table->name),
			errdetail("The table reads the files that are at its location."));
		return RESTORE_SKIPPING;
	}

	(void) table_argument(table->relid, ACL_TRUNCATE, AccessExclusiveLock);
	wrapped.ExecForeignTruncate(list_make1(rel), DROP_RESTRICT, false);
	return RESTORE_LOADING;
}

static TupleTableSlot *
skip_row(EState *estate, ResultRelInfo *rinfo, TupleTableSlot *slot,
		 TupleTableSlot *plan_slot)
{
	return NULL;
}

/* A dump has the name of the file that each row was in. */
static TupleTableSlot *
insert_without_filename(EState *estate, ResultRelInfo *rinfo,
						TupleTableSlot *slot, TupleTableSlot *plan_slot)
{
	Oid relid = RelationGetRelid(rinfo->ri_RelationDesc);

	slot_getallattrs(slot);
	slot->tts_isnull[restored_table(relid)->filename - 1] = true;
	return wrapped.ExecForeignInsert(estate, rinfo, slot, plan_slot);
}

/*
 * Returns false if the rows are not to be written.  Each ResultRelInfo has its
 * own copy of the callbacks, so changing them affects this statement alone.
 */
static bool
begin_restoring(ResultRelInfo *rinfo)
{
	Relation rel = rinfo->ri_RelationDesc;
	RestoredTable *entry = restored_table(RelationGetRelid(rel));
	FdwRoutine *routine = rinfo->ri_FdwRoutine;
	const ColumnDesc *filename;

	if (entry->state == RESTORE_UNKNOWN || entry->state == RESTORE_CREATED)
	{
		undoable_set(entry->state, prepare_table(rel));
		(void) unlink(creation_note_path(entry->relid));
	}
	if (entry->state == RESTORE_SKIPPING)
	{
		routine->ExecForeignInsert = skip_row;
		routine->EndForeignInsert = NULL;
		routine->EndForeignModify = NULL;
		return false;
	}

	filename = describe_table(rel)->filename;
	if (filename != NULL)
	{
		entry->filename = filename->attnum;
		routine->ExecForeignInsert = insert_without_filename;
	}
	return true;
}

static int
is_updatable(Relation rel)
{
	int commands = wrapped.IsForeignRelUpdatable(rel);

	if (commands == 0 && dump_is_running())
	{
		StoredRows stored;

		stored_rows_find(&stored,
						 describe_table_options(RelationGetRelid(rel)));
		if (stored.has_files)
			commands = 1 << CMD_INSERT;
	}
	return commands;
}

static List *
plan_modify(PlannerInfo *root, ModifyTable *plan, Index result_relation,
			int subplan_index)
{
	if (plan->operation == CMD_INSERT && dump_is_running() &&
		is_external(planner_rt_fetch(result_relation, root)->relid))
		return NIL;
	return wrapped.PlanForeignModify(root, plan, result_relation,
									 subplan_index);
}

static void
begin_modify(ModifyTableState *mtstate, ResultRelInfo *rinfo,
			 List *fdw_private, int subplan_index, int eflags)
{
	if (mtstate->operation != CMD_INSERT || !dump_is_running() ||
		(eflags & EXEC_FLAG_EXPLAIN_ONLY) || begin_restoring(rinfo))
		wrapped.BeginForeignModify(mtstate, rinfo, fdw_private, subplan_index,
								   eflags);
}

static void
begin_insert(ModifyTableState *mtstate, ResultRelInfo *rinfo)
{
	if (mtstate->operation != CMD_INSERT || !dump_is_running() ||
		begin_restoring(rinfo))
		wrapped.BeginForeignInsert(mtstate, rinfo);
}

void
wrap_modify_callbacks(FdwRoutine *routine)
{
	wrapped = *routine;
	routine->IsForeignRelUpdatable = is_updatable;
	routine->PlanForeignModify = plan_modify;
	routine->BeginForeignModify = begin_modify;
	routine->BeginForeignInsert = begin_insert;
}
