/*
 * grouping.c
 *		A table of groups that spills, and merges with those of other
 *processes.
 *
 * When the table is full, the newest eighth of its groups is spilled.  The
 * older groups stay and absorb all their rows, which suits keys that come in
 * any order.  The room that is freed each time absorbs runs of rows with one
 * key, which suits sorted files.
 *
 * At the end of the input, if anything was spilled or other processes have
 * groups too, the remaining groups are spilled as well, and the partitions are
 * merged one by one.  A partition that is too large for the table is split
 * further in the same way.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "vector/group/grouping.h"

void
grouping_begin(Grouping *grouping, Size max_bytes, Spill *shared)
{
	grouping->table = group_table_create(&grouping->layout, max_bytes);
	grouping->memory = CurrentMemoryContext;
	grouping->merge_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw merge", ALLOCSET_DEFAULT_SIZES);
	grouping->spill = shared;
	grouping->depth = 0;
	grouping->unmerged = NIL;
	grouping->is_complete = false;
}

/* Move all but the first "keep" groups out of the table. */
static void
spill_groups(Grouping *grouping, int keep)
{
	int count = group_table_count(grouping->table);

	if (grouping->spill == NULL)
	{
		MemoryContext previous = MemoryContextSwitchTo(grouping->memory);

		grouping->spill = spill_create(&grouping->layout, grouping->depth);
		MemoryContextSwitchTo(previous);
	}
	for (int i = keep; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		spill_write(grouping->spill, group_table_get(grouping->table, i));
	}
	group_table_truncate(grouping->table, keep);
}

void
grouping_make_room(Grouping *grouping)
{
	while (grouping->depth < MAX_SPILL_DEPTH &&
		   group_table_is_full(grouping->table))
	{
		int count = group_table_count(grouping->table);

		spill_groups(grouping, count - (count + 7) / 8);
	}
}

void
grouping_end_input(Grouping *grouping)
{
	MemoryContext previous;

	grouping->is_complete = grouping->spill == NULL;
	if (grouping->is_complete)
		return;

	spill_groups(grouping, 0);
	grouping->disk_bytes += spill_end_writing(grouping->spill);
	previous = MemoryContextSwitchTo(grouping->memory);
	grouping->unmerged = lappend(grouping->unmerged, grouping->spill);
	MemoryContextSwitchTo(previous);
	grouping->spill = NULL;
}

static void
merge_groups(void *arg, char **partials, const Selection *rows)
{
	Grouping *grouping = arg;
	MemoryContext previous = MemoryContextSwitchTo(grouping->merge_memory);
	char *groups[BATCH_ROWS];

	grouping_make_room(grouping);
	group_table_add_groups(grouping->table, &grouping->layout, partials, rows,
						   groups);
	if (grouping->merge)
		grouping->merge(grouping->merge_arg, groups, partials, rows);
	MemoryContextSwitchTo(previous);
	MemoryContextReset(grouping->merge_memory);
}

bool
grouping_next(Grouping *grouping)
{
	while (!grouping->is_complete)
	{
		Spill *spill;

		group_table_truncate(grouping->table, 0);
		if (grouping->unmerged == NIL)
			return false;
		spill = llast(grouping->unmerged);
		grouping->depth = spill_depth(spill) + 1;
		if (spill_read_partition(spill, merge_groups, grouping))
			grouping_end_input(grouping);
		else
		{
			grouping->unmerged = list_delete_last(grouping->unmerged);
			spill_free(spill);
		}
	}
	grouping->is_complete = false;
	return true;
}

void
grouping_end(Grouping *grouping)
{
	ListCell *cell;

	if (grouping->spill)
		spill_free(grouping->spill);
	foreach(cell, grouping->unmerged)
		spill_free(lfirst(cell));
	grouping->spill = NULL;
	grouping->unmerged = NIL;
}
