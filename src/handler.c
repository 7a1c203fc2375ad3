/*
 * handler.c
 *		The wrapper's handler function, which gives PostgreSQL our callbacks.
 */
#include "postgres.h"

#include "commands/dump.h"
#include "commands/import.h"
#include "exec/analyze.h"
#include "exec/explain.h"
#include "exec/modify.h"
#include "exec/scan.h"
#include "plan/plan.h"

PG_FUNCTION_INFO_V1(hivefdw_handler);

Datum
hivefdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	set_planner_callbacks(routine);

	routine->BeginForeignScan = hiveBeginForeignScan;
	routine->IterateForeignScan = hiveIterateForeignScan;
	routine->RecheckForeignScan = hiveRecheckForeignScan;
	routine->ReScanForeignScan = hiveReScanForeignScan;
	routine->EndForeignScan = hiveEndForeignScan;
	routine->ExplainForeignScan = hiveExplainForeignScan;

	routine->EstimateDSMForeignScan = hiveEstimateDSMForeignScan;
	routine->InitializeDSMForeignScan = hiveInitializeDSMForeignScan;
	routine->ReInitializeDSMForeignScan = hiveReInitializeDSMForeignScan;
	routine->InitializeWorkerForeignScan = hiveInitializeWorkerForeignScan;
	routine->ShutdownForeignScan = hiveShutdownForeignScan;

	routine->AnalyzeForeignTable = hiveAnalyzeForeignTable;
	routine->ImportForeignSchema = hiveImportForeignSchema;
	set_modify_callbacks(routine);
	wrap_modify_callbacks(routine);

	PG_RETURN_POINTER(routine);
}
