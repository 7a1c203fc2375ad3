/*
 * statistics_hook.c
 *		Hands the planner what a sample has told of a table's keys.
 *
 * The statistics have no histogram, so they would spoil the estimate of a
 * range.  But the planner has estimated the table's own conditions, and keeps
 * those results, before this hook can find the table's sample.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_statistic.h"
#include "optimizer/optimizer.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"

#include "plan/estimate.h"
#include "plan/rows.h"
#include "plan/statistics.h"
#include "plan/statistics_hook.h"

static get_relation_stats_hook_type next_stats_hook;

static const ColumnSample *
find_sample(PlannerInfo *root, const RangeTblEntry *rte, AttrNumber attnum)
{
	if (rte->relkind != RELKIND_FOREIGN_TABLE || attnum <= 0)
		return NULL;
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *rel = root->simple_rel_array[i];

		if (root->simple_rte_array[i] == rte && rel != NULL &&
			is_hivefdw_scan(rel))
			return &((TableEstimate *) rel->fdw_private)->samples[attnum - 1];
	}
	return NULL;
}

/* Returns a row of pg_statistic that has no values of the column in it. */
static HeapTuple
make_statistics(const ColumnSample *sample)
{
	Relation catalog = table_open(StatisticRelationId, AccessShareLock);
	Datum values[Natts_pg_statistic] = {0};
	bool nulls[Natts_pg_statistic];
	HeapTuple tuple;

	for (int i = 0; i < Natts_pg_statistic; i++)
		nulls[i] = i + 1 >= Anum_pg_statistic_stanumbers1;
	values[Anum_pg_statistic_stanullfrac - 1] =
		Float4GetDatum((float4) sample->null_fraction);
	values[Anum_pg_statistic_stadistinct - 1] =
		Float4GetDatum((float4) clamp_row_est(sample->distinct));
	tuple = heap_form_tuple(RelationGetDescr(catalog), values, nulls);
	table_close(catalog, AccessShareLock);
	return tuple;
}

static bool
supply_statistics(PlannerInfo *root, RangeTblEntry *rte, AttrNumber attnum,
				  VariableStatData *data)
{
	const ColumnSample *sample;

	if (next_stats_hook && next_stats_hook(root, rte, attnum, data))
		return true;
	sample = find_sample(root, rte, attnum);
	if (sample == NULL || sample->distinct == 0)
		return false;
	data->statsTuple = make_statistics(sample);
	data->freefunc = heap_freetuple;
	return true;
}

void
install_statistics_hook(void)
{
	next_stats_hook = get_relation_stats_hook;
	get_relation_stats_hook = supply_statistics;
}
