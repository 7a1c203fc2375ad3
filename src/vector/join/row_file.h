/*
 * row_file.h
 *		A temporary file of tuples, each with the hash of its join keys.
 */
#ifndef HIVEFDW_VECTOR_JOIN_ROW_FILE_H
#define HIVEFDW_VECTOR_JOIN_ROW_FILE_H

#include "executor/tuptable.h"
#include "storage/buffile.h"

/* To make an empty one, set "memory" and leave the other fields zero. */
typedef struct RowFile
{
	MemoryContext memory;
	BufFile *file; /* is created for the first row */
	int64 nrows;
	int64 bytes;
	uint32 min_hash;
	uint32 max_hash;
	int64 unread; /* counts the rows that are left since the last rewind */
} RowFile;

/* Toasted values are written as they are, so they stay small. */
extern void row_file_write(RowFile *file, uint32 hash, TupleTableSlot *slot);

/* Go to the first row.  No row may be written after this. */
extern void row_file_rewind(RowFile *file);

/* Store the next row in a slot for minimal tuples, and return its hash. */
extern uint32 row_file_read(RowFile *file, TupleTableSlot *slot);

extern void row_file_close(RowFile *file);

/* These work on any temporary file, and raise an error if they fail. */
extern void temp_file_rewind(BufFile *file);
extern void temp_file_read(BufFile *file, void *buffer, Size size);

#endif /* HIVEFDW_VECTOR_JOIN_ROW_FILE_H */
