/*
 * modify_state.h
 *		The state of one result relation, from its first row to its files.
 */
#ifndef HIVEFDW_EXEC_MODIFY_STATE_H
#define HIVEFDW_EXEC_MODIFY_STATE_H

#include "exec/target.h"
#include "write/writer.h"

/*
 * An UPDATE of a parent can both change a table's rows and move rows into it,
 * so one state serves both.
 */
typedef struct ModifyState
{
	EState *estate;
	ModifyTableState *node;
	ResultRelInfo *rinfo;
	const TableDesc *table;
	Oid userid;

	Writer *inserter; /* NULL unless rows are being inserted */

	/* These are for UPDATE and DELETE.  The numbers are the plan's columns. */
	Target *target;
	AttrNumber id_column;
	AttrNumber row_column;			  /* for DELETE ... RETURNING */
	ExecProcNodeMtd next_planned_row; /* see skip_changed_rows() */

	dlist_node link;
	MemoryContextCallback cleanup;
} ModifyState;

/* Returns the relation's state, which is made on first use. */
extern ModifyState *modify_state_get(ModifyTableState *node,
									 ResultRelInfo *rinfo);

/* Returns the ModifyStates of the node that has this plan below it. */
extern List *modify_states_above(const PlanState *subplan);

/* Check a row that is to be written against policies and constraints. */
extern void check_new_row(const ModifyState *state, TupleTableSlot *slot);

/* Write the files.  A second call does nothing. */
extern void modify_state_finish(ModifyState *state);

extern void install_finish_hook(void);

#endif /* HIVEFDW_EXEC_MODIFY_STATE_H */
