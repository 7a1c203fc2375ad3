/*
 * early_lock.h
 *		Takes the rewrite locks of a statement before its snapshot.
 */
#ifndef HIVEFDW_EXEC_EARLY_LOCK_H
#define HIVEFDW_EXEC_EARLY_LOCK_H

#include "nodes/pg_list.h"

/* PlanForeignModify returns this for a table that is to be locked early. */
extern List *early_lock_request(void);

extern void install_early_lock_hook(void);

#endif /* HIVEFDW_EXEC_EARLY_LOCK_H */
