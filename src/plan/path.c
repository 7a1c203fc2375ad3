/*
 * path.c
 *		What our paths for rows and our paths for groups have in common.
 */
#include "postgres.h"

#include "plan/conditions.h"
#include "plan/estimate.h"
#include "plan/path.h"

/*
 * A scan with no workers of its own can still run inside a worker, which reads
 * the listing that the leader publishes.
 */
void
set_path_workers(Path *path, int workers, bool parallel_safe)
{
	Assert(parallel_safe || workers == 0);
	path->parallel_aware = workers > 0;
	path->parallel_safe = parallel_safe;
	path->parallel_workers = workers;
}

PipelineScan
describe_scan(RelOptInfo *baserel, List *conditions, List *used)
{
	const TableEstimate *estimate = baserel->fdw_private;

	return (PipelineScan){
		.relid = estimate->table->relid,
		.userid = baserel->userid,
		.attnums = columns_of((Node *) list_make2(conditions, used), baserel),
		.conditions = conditions,
		.prune_conditions = estimate->prune_conditions};
}
