/*
 * arena.h
 *		Memory for the many small values of one batch.
 *
 * Unlike a memory context it keeps its block from batch to batch, and all that
 * it hands out obeys the padding rule.
 */
#ifndef HIVEFDW_COLUMN_ARENA_H
#define HIVEFDW_COLUMN_ARENA_H

#include "nodes/pg_list.h"

#include "text/span.h"

typedef struct Arena
{
	MemoryContext memory;
	char *block;
	Size size;
	char *next;
	char *end;
	List *outgrown; /* blocks that are still in use */
} Arena;

extern void arena_grow(Arena *arena, Size size);
extern void arena_reset(Arena *arena);

/* Aligned for a varlena.  The padding after it may be written to, too. */
static inline char *
arena_alloc(Arena *arena, Size size)
{
	char *result;

	size = INTALIGN(size);
	if (unlikely(size >= (Size) (arena->end - arena->next)))
		arena_grow(arena, size);
	result = arena->next;
	arena->next += size;
	return result;
}

/*
 * Copy text of up to "width" bytes, a constant within the padding, with no
 * call or branch.  The bytes beyond the text may be the very ones being
 * written.
 */
static pg_attribute_always_inline void
copy_short_text(char *to, const char *from, int width)
{
#pragma GCC unroll 4
	for (int at = 0; at < width; at += 16)
	{
		char bytes[16];

		memcpy(bytes, from + at, sizeof(bytes));
		memcpy(to + at, bytes, sizeof(bytes));
	}
}

#endif /* HIVEFDW_COLUMN_ARENA_H */
