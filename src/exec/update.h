/*
 * update.h
 *		The callbacks for UPDATE and DELETE.
 */
#ifndef HIVEFDW_EXEC_UPDATE_H
#define HIVEFDW_EXEC_UPDATE_H

#include "foreign/fdwapi.h"

#include "table/table.h"

/* These are the parts of PlanForeignModify and BeginForeignModify. */
extern List *plan_update(PlannerInfo *root, const ModifyTable *plan,
						 Index result_relation, const TableDesc *table);
extern void begin_update(ModifyTableState *node, ResultRelInfo *rinfo);

extern void set_update_callbacks(FdwRoutine *routine);

#endif /* HIVEFDW_EXEC_UPDATE_H */
