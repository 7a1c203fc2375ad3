/*
 * spill.c
 *		Keeps the rows of partitions that must wait in one temporary file.
 *
 * Each piece is followed in the file by the place of the partition's previous
 * piece.  So a partition needs the same memory however much it has spilled.
 */
#include "postgres.h"

#include "commands/tablespace.h"
#include "miscadmin.h"
#include "utils/wait_event.h"

#include "write/spill.h"

void
spill_write_at(SpillFile *spill, const void *data, int size, off_t offset)
{
	if (spill->file == 0)
	{
		PrepareTempTablespaces();
		spill->file = OpenTemporaryFile(false);
	}
	if (FileWrite(spill->file, unconstify(void *, data), size, offset,
				  WAIT_EVENT_BUFFILE_WRITE) != size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to file \"%s\": %m",
					   FilePathName(spill->file)));
	spill->size = Max(spill->size, offset + size);
}

void
spill_read_at(const SpillFile *spill, void *data, int size, off_t offset)
{
	errno = EIO;
	if (FileRead(spill->file, data, size, offset, WAIT_EVENT_BUFFILE_READ) !=
		size)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read file \"%s\": %m",
					   FilePathName(spill->file)));
}

void
spill_append(SpillFile *spill, SpillPiece *latest, Span rows)
{
	SpillPiece piece = {spill->size, rows.len};

	spill_write_at(spill, rows.data, rows.len, spill->size);
	spill_write_at(spill, latest, sizeof(SpillPiece), spill->size);
	*latest = piece;
}

void
spill_replay(SpillFile *spill, SpillPiece *latest, Output *output)
{
	StringInfoData pieces;
	StringInfoData rows;

	if (latest->size == 0)
		return;

	initStringInfo(&pieces);
	while (latest->size > 0)
	{
		CHECK_FOR_INTERRUPTS();
		appendBinaryStringInfo(&pieces, (char *) latest, sizeof(SpillPiece));
		spill_read_at(spill, latest, sizeof(SpillPiece),
					  latest->offset + latest->size);
	}

	initStringInfo(&rows);
	while (pieces.len > 0)
	{
		SpillPiece piece;

		CHECK_FOR_INTERRUPTS();
		pieces.len -= sizeof(SpillPiece);
		memcpy(&piece, pieces.data + pieces.len, sizeof(SpillPiece));
		enlargeStringInfo(&rows, (int) piece.size);
		spill_read_at(spill, rows.data + rows.len, (int) piece.size,
					  piece.offset);
		rows.len += (int) piece.size;
		if (rows.len >= OUTPUT_PIECE_SIZE || pieces.len == 0)
		{
			output_write(output, span_make(rows.data, rows.len));
			resetStringInfo(&rows);
		}
	}
	pfree(rows.data);
	pfree(pieces.data);
}

void
spill_close(SpillFile *spill)
{
	if (spill->file != 0)
		FileClose(spill->file);
}
