/*
 * spill.h
 *		Keeps the rows of partitions that must wait in one temporary file.
 */
#ifndef HIVEFDW_SPILL_H
#define HIVEFDW_SPILL_H

#include "storage/fd.h"

#include "write/output.h"

/* To make an empty one, set it to zeros. */
typedef struct SpillFile
{
	File file;
	off_t size;
} SpillFile;

/*
 * This says where a partition's latest piece is.  It is zeros if there is
 * none.
 */
typedef struct SpillPiece
{
	off_t offset;
	int64 size;
} SpillPiece;

extern void spill_append(SpillFile *spill, SpillPiece *latest, Span rows);

/*
 * Write a partition's pieces in the order in which they came, and forget them.
 */
extern void spill_replay(SpillFile *spill, SpillPiece *latest, Output *output);

/* These serve callers that keep something else than rows in the file. */
extern void spill_write_at(SpillFile *spill, const void *data, int size,
						   off_t offset);
extern void spill_read_at(const SpillFile *spill, void *data, int size,
						  off_t offset);

extern void spill_close(SpillFile *spill);

#endif /* HIVEFDW_SPILL_H */
