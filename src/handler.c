/*
 * handler.c
 *		The table of callbacks that PostgreSQL knows us by.
 */
#include "postgres.h"

#include "exec/analyze.h"
#include "exec/explain.h"
#include "commands/import.h"
#include "exec/modify.h"
#include "plan/plan.h"
#include "plan/groups.h"
#include "exec/scan.h"

PG_FUNCTION_INFO_V1(hivefdw_handler);

Datum
hivefdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	routine->GetForeignRelSize = hiveGetForeignRelSize;
	routine->GetForeignPaths = hiveGetForeignPaths;
	routine->GetForeignUpperPaths = hiveGetForeignUpperPaths;
	routine->GetForeignPlan = hiveGetForeignPlan;
	routine->IsForeignScanParallelSafe = hiveIsForeignScanParallelSafe;

	routine->BeginForeignScan = hiveBeginForeignScan;
	routine->IterateForeignScan = hiveIterateForeignScan;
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

	PG_RETURN_POINTER(routine);
}
