/*
 * selection.h
 *		The rows of a batch that an operation applies to.
 *
 * A filter moves no data.  It only shortens the list of row numbers.
 */
#ifndef HIVEFDW_COLUMN_SELECTION_H
#define HIVEFDW_COLUMN_SELECTION_H

/* A batch has at most this many rows. */
#define BATCH_ROWS 1024

/* Row numbers within a batch, in ascending order. */
typedef struct Selection
{
	int count;
	uint16 rows[BATCH_ROWS];
} Selection;

/*
 * Set the int "row" to each selected row in turn.  The body may overwrite the
 * entries that the loop has passed, so a selection can be filtered in place.
 */
#define foreach_row(row, selection)                                           \
	for (const uint16 *next_ = (selection)->rows,                             \
					  *end_ = next_ + (selection)->count;                     \
		 next_ < end_ && ((row) = *next_, true); next_++)

/* Select the rows from 0 to count - 1. */
extern void select_first(Selection *rows, int count);

extern bool selection_is_subset(const Selection *part, const Selection *whole);

static inline void
select_one(Selection *rows, int row)
{
	rows->count = 1;
	rows->rows[0] = (uint16) row;
}

/* Copy "count" entries of "from", starting with entry number "start". */
static inline void
selection_slice(Selection *to, const Selection *from, int start, int count)
{
	Assert(start >= 0 && count >= 0 && start + count <= from->count);
	to->count = count;
	memcpy(to->rows, from->rows + start, count * sizeof(uint16));
}

static inline void
selection_copy(Selection *to, const Selection *from)
{
	selection_slice(to, from, 0, from->count);
}

#endif /* HIVEFDW_COLUMN_SELECTION_H */
