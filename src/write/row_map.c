/*
 * row_map.c
 *		Gives the rows of a table's files ids, and marks some of them.
 *
 * A block is a run of ROWS_PER_BLOCK rows of one file.  Blocks are numbered as
 * they are first needed, and an id is a block's number and a place in it.  A
 * block that has a marked row has a bitmap.  When the bitmaps exceed work_mem,
 * they all go to a temporary file, from which each is read back on demand.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "write/row_map.h"
#include "write/spill.h"

#define BITMAP_SIZE 4096
#define ROWS_PER_BLOCK (BITMAP_SIZE * BITS_PER_BYTE)

typedef struct RowBlock
{
	BlockNumber number;
	MappedFile *file;
	uint8 *bitmap;	  /* NULL unless it is in memory */
	off_t spilled_at; /* -1 if it has never been spilled */
} RowBlock;

typedef struct FileEntry
{
	const char *path;
	MappedFile *file;
	char status;
} FileEntry;

#define SH_PREFIX paths
#define SH_ELEMENT_TYPE FileEntry
#define SH_KEY_TYPE const char *
#define SH_KEY path
#define SH_HASH_KEY(table, key)                                               \
	hash_bytes((const unsigned char *) (key), (int) strlen(key))
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct RowMap
{
	MemoryContext memory;
	paths_hash *by_path;
	List *files;
	List *blocks;	/* RowBlocks, by their numbers */
	List *resident; /* those whose bitmaps are in memory */
	SpillFile spill;
};

RowMap *
row_map_create(void)
{
	RowMap *map = palloc0(sizeof(RowMap));

	map->memory = CurrentMemoryContext;
	map->by_path = paths_create(map->memory, 16, NULL);
	return map;
}

MappedFile *
row_map_enter(RowMap *map, const TableFile *file)
{
	FileEntry *entry = paths_lookup(map->by_path, file->path);
	MemoryContext outer;
	MappedFile *mapped;
	bool found;

	if (entry != NULL)
		return entry->file;

	outer = MemoryContextSwitchTo(map->memory);
	mapped = palloc0(sizeof(MappedFile));
	mapped->file = table_file_copy(file);
	paths_insert(map->by_path, mapped->file->path, &found)->file = mapped;
	map->files = lappend(map->files, mapped);
	MemoryContextSwitchTo(outer);
	return mapped;
}

List *
row_map_files(const RowMap *map)
{
	return map->files;
}

static pg_noinline void
add_block(RowMap *map, MappedFile *file)
{
	MemoryContext outer = MemoryContextSwitchTo(map->memory);
	RowBlock *block = palloc(sizeof(RowBlock));

	*block = (RowBlock){list_length(map->blocks), file, NULL, -1};
	map->blocks = lappend(map->blocks, block);
	file->blocks = lappend(file->blocks, block);
	MemoryContextSwitchTo(outer);
}

void
row_map_make_id(RowMap *map, MappedFile *file, int64 number, ItemPointer id)
{
	int index = (int) (number / ROWS_PER_BLOCK);

	while (list_length(file->blocks) <= index)
		add_block(map, file);
	ItemPointerSet(id, ((RowBlock *) list_nth(file->blocks, index))->number,
				   number % ROWS_PER_BLOCK + FirstOffsetNumber);
}

static RowBlock *
block_of(const RowMap *map, ItemPointer id)
{
	BlockNumber number = ItemPointerGetBlockNumberNoCheck(id);

	if (number >= (BlockNumber) list_length(map->blocks))
		elog(ERROR, "row has no valid id");
	return list_nth(map->blocks, (int) number);
}

MappedFile *
row_map_file_of(const RowMap *map, ItemPointer id)
{
	return block_of(map, id)->file;
}

static void
spill_bitmaps(RowMap *map)
{
	ListCell *cell;

	foreach(cell, map->resident)
	{
		RowBlock *block = lfirst(cell);

		if (block->spilled_at < 0)
			block->spilled_at = map->spill.size;
		spill_write_at(&map->spill, block->bitmap, BITMAP_SIZE,
					   block->spilled_at);
		pfree(block->bitmap);
		block->bitmap = NULL;
	}
	list_free(map->resident);
	map->resident = NIL;
}

static pg_noinline void
load_bitmap(RowMap *map, RowBlock *block)
{
	MemoryContext outer = MemoryContextSwitchTo(map->memory);

	if (list_length(map->resident) >= work_mem / (BITMAP_SIZE / 1024))
		spill_bitmaps(map);
	block->bitmap = palloc0(BITMAP_SIZE);
	if (block->spilled_at >= 0)
		spill_read_at(&map->spill, block->bitmap, BITMAP_SIZE,
					  block->spilled_at);
	map->resident = lappend(map->resident, block);
	MemoryContextSwitchTo(outer);
}

/* Returns the byte that has the mark of a row, and sets *bit to that mark. */
static uint8 *
find_mark(RowMap *map, RowBlock *block, ItemPointer id, uint8 *bit)
{
	unsigned place = ItemPointerGetOffsetNumber(id) - FirstOffsetNumber;

	Assert(place < ROWS_PER_BLOCK);
	if (block->bitmap == NULL)
		load_bitmap(map, block);
	*bit = (uint8) (1 << place % BITS_PER_BYTE);
	return &block->bitmap[place / BITS_PER_BYTE];
}

bool
row_map_mark(RowMap *map, ItemPointer id)
{
	RowBlock *block = block_of(map, id);
	uint8 bit;
	uint8 *byte = find_mark(map, block, id, &bit);

	if (*byte & bit)
		return false;
	*byte |= bit;
	block->file->nmarked++;
	return true;
}

bool
row_map_is_marked(RowMap *map, ItemPointer id)
{
	RowBlock *block = block_of(map, id);
	uint8 bit;
	const uint8 *byte;

	if (block->bitmap == NULL && block->spilled_at < 0)
		return false;
	byte = find_mark(map, block, id, &bit);
	return (*byte & bit) != 0;
}

void
row_map_close(RowMap *map)
{
	spill_close(&map->spill);
	map->spill = (SpillFile){0};
}
