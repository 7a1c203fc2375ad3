/*
 * modify.c
 *		The callbacks for INSERT, COPY FROM and TRUNCATE.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "compat.h"
#include "exec/modify.h"
#include "format/describe.h"
#include "listing/redact.h"
#include "warehouse/stage.h"
#include "write/writer.h"

typedef struct InsertState
{
	const TableDesc *table;
	Writer *writer;
	WCOKind policy_kind; /* which row security policies apply */
} InsertState;

static int
hiveIsForeignRelUpdatable(Relation rel)
{
	TableDesc *table = describe_table_options(RelationGetRelid(rel));

	return table->managed || table->writable ? 1 << CMD_INSERT : 0;
}

static void
refuse_on_conflict(const ModifyTable *plan, const char *table_name)
{
	if (plan != NULL && plan->onConflictAction != ONCONFLICT_NONE)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("ON CONFLICT is not supported on table \"%s\"", table_name),
			errdetail(
				"A table of files has no unique index to conflict with."),
			errhint("Use INSERT ... SELECT ... WHERE NOT EXISTS."));
}

/*
 * Refuse what we cannot do.  The executor would refuse most of it too, but
 * without saying why.
 */
static List *
hivePlanForeignModify(PlannerInfo *root, ModifyTable *plan,
					  Index result_relation, int subplan_index)
{
	TableDesc *table =
		describe_table_options(planner_rt_fetch(result_relation, root)->relid);

	if (plan->operation != CMD_INSERT)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			plan->operation == CMD_DELETE ?
				errmsg("cannot delete from foreign table \"%s\"",
					   table->name) :
				errmsg("cannot update foreign table \"%s\"", table->name),
			errdetail("As in Hive, rows in text files cannot be changed."),
			errhint(
				"Use TRUNCATE and INSERT in one transaction, or hivefdw.drop_partition()."));
	refuse_on_conflict(plan, table->name);
	if (!table->managed && !table->writable)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("external table \"%s\" is not writable", table->name),
				errhint("Set option \"writable\" to add files to it."));
	return NIL;
}

/*
 * PostgreSQL calls this for COPY FROM and for rows that are routed to a
 * partition.  We call it for INSERT too.
 */
static void
hiveBeginForeignInsert(ModifyTableState *mtstate, ResultRelInfo *rinfo)
{
	InsertState *state = palloc(sizeof(InsertState));

	state->table = describe_table(rinfo->ri_RelationDesc);
	refuse_on_conflict((ModifyTable *) mtstate->ps.plan, state->table->name);
	state->policy_kind = mtstate->operation == CMD_UPDATE ?
							 WCO_RLS_UPDATE_CHECK :
							 WCO_RLS_INSERT_CHECK;
	state->writer = writer_begin(state->table,
								 compat_result_user(rinfo, mtstate->ps.state));
	rinfo->ri_FdwState = state;
}

static void
hiveBeginForeignModify(ModifyTableState *mtstate, ResultRelInfo *rinfo,
					   List *fdw_private, int subplan_index, int eflags)
{
	if (!(eflags & EXEC_FLAG_EXPLAIN_ONLY))
		hiveBeginForeignInsert(mtstate, rinfo);
}

/*
 * Check row security, constraints and partition bounds.  For a foreign table
 * the executor leaves those to the remote server, and here there is none.  The
 * planner trusts constraints and bounds, so a row that broke one would later
 * be missing from some results.
 */
static void
check_row(EState *estate, ResultRelInfo *rinfo, TupleTableSlot *slot)
{
	InsertState *state = rinfo->ri_FdwState;
	Relation rel = rinfo->ri_RelationDesc;

	slot->tts_tableOid = RelationGetRelid(rel);
	if (rinfo->ri_WithCheckOptions != NIL)
		ExecWithCheckOptions(state->policy_kind, rinfo, slot, estate);
	if (rel->rd_att->constr != NULL)
		ExecConstraints(rinfo, slot, estate);

	/* A routed row is within bounds, unless a trigger has changed it. */
	if (rel->rd_rel->relispartition &&
		(rinfo->ri_RootResultRelInfo == NULL ||
		 (rinfo->ri_TrigDesc && rinfo->ri_TrigDesc->trig_insert_before_row)))
		(void) ExecPartitionCheck(rinfo, slot, estate, true);
}

static TupleTableSlot *
hiveExecForeignInsert(EState *estate, ResultRelInfo *rinfo,
					  TupleTableSlot *slot, TupleTableSlot *plan_slot)
{
	InsertState *state = rinfo->ri_FdwState;
	const ColumnDesc *filename = state->table->filename;

	check_row(estate, rinfo, slot);
	slot_getallattrs(slot);
	if (filename != NULL && !slot->tts_isnull[filename->attnum - 1])
		ereport(
			ERROR, errcode(ERRCODE_GENERATED_ALWAYS),
			errmsg("cannot insert a value into column \"%s\"", filename->name),
			errdetail("It shows the file from which a row is read."),
			errhint("Leave it out of the list of columns."));

	writer_add_row(state->writer, slot->tts_values, slot->tts_isnull);
	return slot;
}

static void
hiveEndForeignInsert(EState *estate, ResultRelInfo *rinfo)
{
	InsertState *state = rinfo->ri_FdwState;

	if (state != NULL)
		writer_end(state->writer);
	rinfo->ri_FdwState = NULL;
}

static void
hiveExecForeignTruncate(List *rels, DropBehavior behavior, bool restart_seqs)
{
	ListCell *cell;

	foreach(cell, rels)
	{
		Relation rel = lfirst(cell);
		const TableDesc *table = describe_table_options(RelationGetRelid(rel));
		StageOperation *operation = stage_begin(table, GetUserId(), true);
		Redaction redaction;

		redaction_begin(&redaction, hidden_directory(table));
		(void) stage_remove_partition(operation, "");
		stage_end(operation);
		redaction_end(&redaction);
	}
}

void
set_modify_callbacks(FdwRoutine *routine)
{
	routine->IsForeignRelUpdatable = hiveIsForeignRelUpdatable;
	routine->PlanForeignModify = hivePlanForeignModify;
	routine->BeginForeignModify = hiveBeginForeignModify;
	routine->BeginForeignInsert = hiveBeginForeignInsert;
	routine->ExecForeignInsert = hiveExecForeignInsert;
	routine->EndForeignModify = hiveEndForeignInsert;
	routine->EndForeignInsert = hiveEndForeignInsert;
	routine->ExecForeignTruncate = hiveExecForeignTruncate;
}
