/*
 * file_joins.h
 *		Turns joins on _filename into conditions that skip files.
 */
#ifndef HIVEFDW_PLAN_FILE_JOINS_H
#define HIVEFDW_PLAN_FILE_JOINS_H

#include "nodes/pathnodes.h"

/*
 * Returns conditions for pruning only, which every row that can reach the
 * query's result meets.  The table must have been estimated.
 */
extern List *file_join_conditions(PlannerInfo *root, RelOptInfo *rel);

#endif /* HIVEFDW_PLAN_FILE_JOINS_H */
