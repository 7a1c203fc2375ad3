/*
 * scan.h
 *		The executor's callbacks for a scan.
 */
#ifndef HIVEFDW_EXEC_SCAN_H
#define HIVEFDW_EXEC_SCAN_H

#include "foreign/fdwapi.h"

extern void hiveBeginForeignScan(ForeignScanState *node, int eflags);
extern TupleTableSlot *hiveIterateForeignScan(ForeignScanState *node);
extern bool hiveRecheckForeignScan(ForeignScanState *node,
								   TupleTableSlot *slot);
extern void hiveReScanForeignScan(ForeignScanState *node);
extern void hiveEndForeignScan(ForeignScanState *node);

extern Size hiveEstimateDSMForeignScan(ForeignScanState *node,
									   ParallelContext *pcxt);
extern void hiveInitializeDSMForeignScan(ForeignScanState *node,
										 ParallelContext *pcxt,
										 void *coordinate);
extern void hiveReInitializeDSMForeignScan(ForeignScanState *node,
										   ParallelContext *pcxt,
										   void *coordinate);
extern void hiveInitializeWorkerForeignScan(ForeignScanState *node,
											shm_toc *toc, void *coordinate);
extern void hiveShutdownForeignScan(ForeignScanState *node);

#endif /* HIVEFDW_EXEC_SCAN_H */
