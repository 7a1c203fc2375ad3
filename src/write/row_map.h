/*
 * row_map.h
 *		Gives the rows of a table's files ids, and marks some of them.
 *
 * A row is known by its file and its number there, counted from 0.  Its id is
 * an ItemPointer, so that it can travel through a plan as the column ctid.  An
 * id means something only to the map that made it.
 */
#ifndef HIVEFDW_WRITE_ROW_MAP_H
#define HIVEFDW_WRITE_ROW_MAP_H

#include "storage/itemptr.h"

#include "listing/table_file.h"

typedef struct RowMap RowMap;

typedef struct MappedFile
{
	const TableFile *file;
	int64 nmarked;
	List *blocks; /* private to row_map.c */
} MappedFile;

/* The map lives in the current memory context. */
extern RowMap *row_map_create(void);

/* Returns the entry of the file with this path, which is made on first use. */
extern MappedFile *row_map_enter(RowMap *map, const TableFile *file);

/* Returns all the MappedFiles, in the order in which they were entered. */
extern List *row_map_files(const RowMap *map);

extern void row_map_make_id(RowMap *map, MappedFile *file, int64 number,
							ItemPointer id);
extern MappedFile *row_map_file_of(const RowMap *map, ItemPointer id);

/* Returns false if the row was marked already. */
extern bool row_map_mark(RowMap *map, ItemPointer id);
extern bool row_map_is_marked(RowMap *map, ItemPointer id);

/* Release the temporary file.  The marks cannot be used after this. */
extern void row_map_close(RowMap *map);

#endif /* HIVEFDW_WRITE_ROW_MAP_H */
