/*
 * statistics_hook.h
 *		Hands the planner what a sample has told of a table's keys.
 */
#ifndef HIVEFDW_PLAN_STATISTICS_HOOK_H
#define HIVEFDW_PLAN_STATISTICS_HOOK_H

extern void install_statistics_hook(void);

#endif /* HIVEFDW_PLAN_STATISTICS_HOOK_H */
