/*
 * join.c
 *		A hash join of batches with the rows of a plan, in bounded memory.
 *
 * The planner expects the build side to fit in memory, and hash_join.c then
 * joins each batch as it comes.  But estimates can be wrong by any amount, so
 * we measure the rows as they are loaded, and hand the join over to
 * partition.c as soon as they prove too large.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "vector/group/key.h"
#include "vector/join/join.h"
#include "vector/join/partition.h"

struct BatchJoin
{
	Program *program;
	JoinSpec spec;
	HashedJoin *hashed;
	PartitionedJoin *partitioned; /* is NULL while the build side fits */
	int64 disk_bytes;
};

bool
join_can_hash(const OpExpr *clause)
{
	return key_types_match(exprType(linitial(clause->args)),
						   exprType(lsecond(clause->args)), clause->opno,
						   clause->inputcollid);
}

double
join_row_bytes(int ncolumns, int width)
{
	return JOIN_INDEX_BYTES + (double) ncolumns * sizeof(int64) + width;
}

BatchJoin *
join_create(Program *program, const JoinSpec *spec)
{
	BatchJoin *join = palloc0(sizeof(BatchJoin));

	join->program = program;
	join->spec = *spec;
	join->hashed = hash_join_create(program, &join->spec);
	return join;
}

bool
join_begin(BatchJoin *join)
{
	PlanState *plan = join->spec.build_plan;

	/* A plan expects to be run in its query's memory. */
	MemoryContext outer = MemoryContextSwitchTo(plan->state->es_query_cxt);
	bool has_room = true;

	Assert(join->partitioned == NULL && hash_join_rows(join->hashed) == NULL);
	for (;;)
	{
		TupleTableSlot *slot = ExecProcNode(plan);

		if (TupIsNull(slot))
			break;
		if (has_room)
		{
			has_room = hash_join_add(join->hashed, slot);
			continue;
		}
		if (join->partitioned == NULL)
			join->partitioned = partitioned_join_begin(
				join->program, &join->spec, join->hashed);
		partitioned_join_add_build(join->partitioned, slot);
	}
	MemoryContextSwitchTo(outer);

	return join->partitioned != NULL || hash_join_index(join->hashed) ||
		   join_keeps_unmatched(&join->spec);
}

void
join_batch(BatchJoin *join, Batch *batch, const Selection *rows)
{
	Assert(rows->count > 0);
	if (join->partitioned)
		partitioned_join_add_probe(join->partitioned, batch, rows);
	else
	{
		bool matched[BATCH_ROWS] = {0};

		hash_join_probe(join->hashed, batch, rows, matched, true);
	}
}

void
join_end(BatchJoin *join)
{
	if (join->partitioned)
		join->disk_bytes += partitioned_join_finish(join->partitioned);
	join->partitioned = NULL;
	hash_join_clear(join->hashed);
}

int64
join_disk_bytes(const BatchJoin *join)
{
	return join->disk_bytes;
}
