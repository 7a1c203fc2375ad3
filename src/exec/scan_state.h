/*
 * scan_state.h
 *		The state of one of our plan nodes while it runs.
 */
#ifndef HIVEFDW_EXEC_SCAN_STATE_H
#define HIVEFDW_EXEC_SCAN_STATE_H

#include "exec/group_scan.h"
#include "exec/row_scan.h"

typedef struct HiveScanState
{
	const Pipeline *pipeline;
	ScanInput input;

	/* Exactly one of these is set, as pipeline->output says. */
	RowScan *row_scan;
	GroupScan *group_scan;

	struct SharedScan *shared; /* NULL unless the node runs in parallel */
	int64 workers_slow_values; /* see program_slow_values() */
} HiveScanState;

#endif /* HIVEFDW_EXEC_SCAN_STATE_H */
