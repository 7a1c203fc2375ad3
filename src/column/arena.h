/*
 * arena.h
 *		An allocator for many small values that are freed together.
 *
 * An arena differs from a memory context in three ways: an allocation has no
 * header and takes a few inline instructions, everything that it hands out
 * obeys the padding rule of span.h, and it can free its newest allocations
 * while keeping the older ones.
 */
#ifndef HIVEFDW_COLUMN_ARENA_H
#define HIVEFDW_COLUMN_ARENA_H

#include "column/datum.h"

typedef struct ArenaBlock ArenaBlock;

/* To make an empty arena, set "memory" and leave the other fields zero. */
typedef struct Arena
{
	MemoryContext memory; /* where the blocks are allocated */
	ArenaBlock *block;	  /* the newest block, which links to the others */
	char *next;			  /* the free space in that block */
	char *end;
	Size size; /* the capacity of all blocks together */
} Arena;

extern void arena_grow(Arena *arena, Size size);

/* Free all allocations and all blocks.  The arena can be used again. */
extern void arena_free(Arena *arena);

/* Free all allocations, but keep a block for the next ones. */
extern void arena_reset(Arena *arena);

/* Free one allocation, and all that were made after it. */
extern void arena_free_from(Arena *arena, char *allocation);

/*
 * The result is aligned for any Datum.  The padding after the newest
 * allocation may be written as well as read.
 */
static inline char *
arena_alloc(Arena *arena, Size size)
{
	char *result;

	size = MAXALIGN(size);
	if (unlikely(size >= (Size) (arena->end - arena->next)))
		arena_grow(arena, size);
	result = arena->next;
	arena->next += size;
	return result;
}

static inline Span
arena_copy_text(Arena *arena, Span text)
{
	return span_make(memcpy(arena_alloc(arena, text.len), text.data, text.len),
					 text.len);
}

/* Copy a flat Datum that is passed by reference. */
static inline Datum
arena_copy_datum(Arena *arena, Datum value, int16 typlen)
{
	Size size = datum_size(value, typlen);

	return PointerGetDatum(
		memcpy(arena_alloc(arena, size), DatumGetPointer(value), size));
}

/* Returns how many bytes are no longer available for allocation. */
static inline Size
arena_used(const Arena *arena)
{
	return arena->size - (arena->end - arena->next);
}

/*
 * Copy a text of up to "width" bytes without a call or a branch.  "width" must
 * be a constant that does not exceed the padding.  The bytes that follow the
 * source may overlap the destination.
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
