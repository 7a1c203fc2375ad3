/*
 * arena.c
 *		Memory for the many small values of one batch.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "column/arena.h"

#define FIRST_BLOCK_SIZE 2048

/* A block beyond this was for some long value, and is not worth keeping. */
#define LARGEST_KEPT_BLOCK (4 * 1024 * 1024)

void
arena_grow(Arena *arena, Size size)
{
	MemoryContext outer = MemoryContextSwitchTo(arena->memory);

	if (arena->block != NULL)
		arena->outgrown = lappend(arena->outgrown, arena->block);
	arena->size =
		size + Max(Min(arena->size * 2, LARGEST_KEPT_BLOCK), FIRST_BLOCK_SIZE);
	arena->block = palloc(arena->size + 2 * TEXT_PADDING);
	arena->next = arena->block + TEXT_PADDING;
	arena->end = arena->next + arena->size;
	MemoryContextSwitchTo(outer);
}

void
arena_reset(Arena *arena)
{
	list_free_deep(arena->outgrown);
	arena->outgrown = NIL;

	if (arena->size > 2 * LARGEST_KEPT_BLOCK)
	{
		pfree(arena->block);
		*arena = (Arena){.memory = arena->memory};
	}
	if (arena->block != NULL)
		arena->next = arena->block + TEXT_PADDING;
}
