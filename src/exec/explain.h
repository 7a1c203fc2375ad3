/*
 * explain.h
 *		What EXPLAIN says of a scan.
 */
#ifndef HIVEFDW_EXEC_EXPLAIN_H
#define HIVEFDW_EXEC_EXPLAIN_H

#include "commands/explain.h"
#include "foreign/fdwapi.h"

#include "compat.h"

extern void hiveExplainForeignScan(ForeignScanState *node, ExplainState *es);

#endif /* HIVEFDW_EXEC_EXPLAIN_H */
