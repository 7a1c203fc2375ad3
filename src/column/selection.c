/*
 * selection.c
 *		The rows of a batch that an operation applies to.
 */
#include "postgres.h"

#include "column/selection.h"

void
select_first(Selection *rows, int count)
{
	uint16 row = 0;

	Assert(count >= 0 && count <= BATCH_ROWS);
	for (int i = 0; i < count; i++)
		rows->rows[i] = row++;
	rows->count = count;
}

bool
selection_is_subset(const Selection *part, const Selection *whole)
{
	bool is_member[BATCH_ROWS];
	bool all = true;

	if (part->count >= whole->count)
		return part->count == whole->count &&
			   memcmp(part->rows, whole->rows, part->count * sizeof(uint16)) ==
				   0;

	/* This is the usual outcome when a batch is processed in slices. */
	if (part->count > 0 && part->rows[0] > whole->rows[whole->count - 1])
		return false;

	/* Merging the two lists would take a branch that cannot be predicted. */
	for (int i = 0; i < part->count; i++)
		is_member[part->rows[i]] = false;
	for (int i = 0; i < whole->count; i++)
		is_member[whole->rows[i]] = true;
	for (int i = 0; i < part->count; i++)
		all &= is_member[part->rows[i]];
	return all;
}
