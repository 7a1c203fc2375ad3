/*
 * plan.h
 *		The planner's ways into this folder: its callbacks and two hooks.
 */
#ifndef HIVEFDW_PLAN_PLAN_H
#define HIVEFDW_PLAN_PLAN_H

#include "foreign/fdwapi.h"

extern void set_planner_callbacks(FdwRoutine *routine);
extern void install_planner_hooks(void);

#endif /* HIVEFDW_PLAN_PLAN_H */
