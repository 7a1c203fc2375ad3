/*
 * locked_rows.h
 *		What a scan must do for a statement that changes or locks its rows.
 */
#ifndef HIVEFDW_PLAN_LOCKED_ROWS_H
#define HIVEFDW_PLAN_LOCKED_ROWS_H

#include "nodes/pathnodes.h"

#include "exec/pipeline.h"

/*
 * Set the rows' ids and lock, and take out of their columns those that an
 * UPDATE only overwrites.  "quals" are the conditions that the executor tests.
 */
extern void plan_locked_rows(PlannerInfo *root, RelOptInfo *baserel,
							 List *quals, PipelineRows *rows);

#endif /* HIVEFDW_PLAN_LOCKED_ROWS_H */
