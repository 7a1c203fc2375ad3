/*
 * analyze.h
 *		ANALYZE, from a sample of the table's bytes.
 */
#ifndef HIVEFDW_EXEC_ANALYZE_H
#define HIVEFDW_EXEC_ANALYZE_H

#include "foreign/fdwapi.h"

extern bool hiveAnalyzeForeignTable(Relation relation,
									AcquireSampleRowsFunc *func,
									BlockNumber *totalpages);

#endif /* HIVEFDW_EXEC_ANALYZE_H */
