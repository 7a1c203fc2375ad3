/*
 * row_file.c
 *		A temporary file of tuples, each with the hash of its join keys.
 *
 * A row is a uint32 hash and then a MinimalTuple, which begins with its own
 * length as a uint32.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "vector/join/row_file.h"

void
temp_file_rewind(BufFile *file)
{
	if (BufFileSeek(file, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not rewind temporary file of a join"));
}

void
temp_file_read(BufFile *file, void *buffer, Size size)
{
	if (BufFileRead(file, buffer, size) != size)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("temporary file of a join ends too early"));
}

void
row_file_write(RowFile *file, uint32 hash, TupleTableSlot *slot)
{
	bool is_copy;
	MinimalTuple tuple = ExecFetchSlotMinimalTuple(slot, &is_copy);

	if (file->file == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(file->memory);

		file->file = BufFileCreateTemp(false);
		file->min_hash = file->max_hash = hash;
		MemoryContextSwitchTo(outer);
	}
	BufFileWrite(file->file, &hash, sizeof(hash));
	BufFileWrite(file->file, tuple, tuple->t_len);

	file->nrows++;
	file->bytes += (int64) sizeof(hash) + tuple->t_len;
	file->min_hash = Min(file->min_hash, hash);
	file->max_hash = Max(file->max_hash, hash);
	if (is_copy)
		pfree(tuple);
}

void
row_file_rewind(RowFile *file)
{
	if (file->file != NULL)
		temp_file_rewind(file->file);
	file->unread = file->nrows;
}

uint32
row_file_read(RowFile *file, TupleTableSlot *slot)
{
	uint32 header[2]; /* the hash and the length */
	MinimalTuple tuple;

	Assert(file->unread > 0);
	CHECK_FOR_INTERRUPTS();
	temp_file_read(file->file, header, sizeof(header));

	tuple = MemoryContextAlloc(slot->tts_mcxt, header[1]);
	tuple->t_len = header[1];
	temp_file_read(file->file, (char *) tuple + sizeof(uint32),
				   header[1] - sizeof(uint32));
	ExecStoreMinimalTuple(tuple, slot, true);
	file->unread--;
	return header[0];
}

void
row_file_close(RowFile *file)
{
	if (file->file != NULL)
		BufFileClose(file->file);
	file->file = NULL;
}
