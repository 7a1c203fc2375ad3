/*
 * reader.c
 *		The part of a reader that all text formats have in common.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "format/text/cut.h"
#include "format/text/reader.h"

void
text_reader_init(TextReader *reader, const ReadRequest *request)
{
	*reader = (TextReader){
		.request = request,
		.memory = CurrentMemoryContext,
		.source.window = &reader->window,
		.columns = palloc0(request->table->ndata * sizeof(ColumnConverter *)),
	};
	reader->file_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw header", ALLOCSET_DEFAULT_SIZES);
	window_init(&reader->window, request->table, request->reporter);
}

static TextStream *
open_text(TextReader *reader, const TableFile *file, int64 start, int64 stop)
{
	const ReadRequest *request = reader->request;
	MemoryContext outer = MemoryContextSwitchTo(reader->memory);
	int64 end = Min(stop, file->entry.size - WINDOW_OVERRUN) + WINDOW_OVERRUN;
	TextStream *stream = text_stream_open(request->table, request->store, file,
										  start, end - start);

	MemoryContextSwitchTo(outer);
	return stream;
}

SplitReader *
text_open_split(FormatReader *arg, const TableFile *file, Split *split)
{
	TextReader *reader = arg;
	OpenSplit *open = palloc(sizeof(OpenSplit));

	open->split = split;
	open->file = file;
	open->offset = split_read_offset(reader->request, split);
	open->stream = open_text(reader, file, open->offset, split->stop);
	return open;
}

/* The window must be open at the start of the file. */
static void
read_header(TextReader *reader, bool first)
{
	MemoryContext outer = MemoryContextSwitchTo(reader->file_memory);

	reader->read_header(reader, first);
	MemoryContextSwitchTo(outer);
}

void
text_enter_split(TextReader *reader, OpenSplit *open, int chunk)
{
	Split *split = open->split;
	Window *window = &reader->window;

	if (open->file != reader->file)
	{
		MemoryContextReset(reader->file_memory);
		reader->file = open->file;

		/* We need the header even if another process reads the first split. */
		if (split->start > 0)
		{
			window_open(window, open->file,
						open_text(reader, open->file, 0, WINDOW_PEEK), 0,
						WINDOW_PEEK, WINDOW_CHUNK);
			read_header(reader, false);
		}
	}

	window_open(window, open->file, open->stream, open->offset, split->stop,
				chunk);
	pfree(open);

	if (split->start == 0)
		read_header(reader, true);
}

void
text_close_split(FormatReader *arg)
{
	TextReader *reader = arg;

	window_close(&reader->window);
}

const Vector *
text_read_column(FormatReader *arg, const ColumnDesc *column,
				 const Selection *rows, bool tentative)
{
	TextReader *reader = arg;
	ColumnConverter **converter = &reader->columns[column->position];

	if (*converter == NULL)
		*converter =
			converter_create(column, &reader->source, reader->request->batch);
	return convert_column(*converter, rows, tentative);
}
