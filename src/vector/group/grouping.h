/*
 * grouping.h
 *		Any number of groups, from any number of processes, in bounded memory.
 */
#ifndef HIVEFDW_VECTOR_GROUP_GROUPING_H
#define HIVEFDW_VECTOR_GROUP_GROUPING_H

#include "vector/group/spill.h"

/* Adds the states of sources[row] to those of groups[row]. */
typedef void (*MergeFunction)(void *arg, char **groups, char **sources,
							  const Selection *rows);

typedef struct Grouping
{
	GroupLayout layout;
	MergeFunction merge; /* NULL if groups have no states */
	void *merge_arg;

	GroupTable *table;
	MemoryContext memory;
	MemoryContext merge_memory;
	Spill *spill;	  /* that takes what the table cannot; or NULL */
	int depth;		  /* that it has or would have */
	List *unmerged;	  /* a stack of Spills */
	bool is_complete; /* the table holds finished groups, not yet given out */
	int64 disk_bytes;
} Grouping;

/*
 * Start on a Grouping whose layout is set, in the current memory context.
 * "shared" is NULL unless other processes take part.
 */
extern void grouping_begin(Grouping *grouping, Size max_bytes, Spill *shared);

/* Call this before each batch is added to grouping->table. */
extern void grouping_make_room(Grouping *grouping);

extern void grouping_end_input(Grouping *grouping);

/*
 * Once the input has ended in all processes: leave the next lot of finished
 * groups, perhaps none, in the table.  Returns false at the end.
 */
extern bool grouping_next(Grouping *grouping);

/* Closes files.  Freeing the memory is up to the caller. */
extern void grouping_end(Grouping *grouping);

#endif /* HIVEFDW_VECTOR_GROUP_GROUPING_H */
