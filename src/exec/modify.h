/*
 * modify.h
 *		The callbacks for INSERT, COPY FROM and TRUNCATE.
 */
#ifndef HIVEFDW_EXEC_MODIFY_H
#define HIVEFDW_EXEC_MODIFY_H

#include "foreign/fdwapi.h"

extern void set_modify_callbacks(FdwRoutine *routine);

#endif /* HIVEFDW_EXEC_MODIFY_H */
