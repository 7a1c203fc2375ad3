/*
 * reader.c
 *		Reads the splits of delimited files into batches.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "format/delimited/boundary.h"
#include "format/delimited/preamble.h"
#include "format/delimited/reader.h"

/* This is the SplitReader of the delimited formats. */
typedef struct OpenSplit
{
	Split *split;
	const TableFile *file;
	int64 offset; /* at which the stream stands */
	TextStream *stream;
} OpenSplit;

FormatReader *
delimited_begin_read(const ReadRequest *request)
{
	const TableDesc *table = request->table;
	DelimitedReader *reader = palloc(sizeof(DelimitedReader));

	reader->request = request;
	reader->memory = CurrentMemoryContext;
	reader->file = NULL;
	reader->file_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw layout", ALLOCSET_DEFAULT_SIZES);
	layout_init(&reader->layout, table);
	window_init(&reader->window, table, request->reporter);
	row_index_init(&reader->index, &reader->window, &reader->layout);
	reader->columns = palloc0(table->ndata * sizeof(ColumnConverter *));
	return reader;
}

static TextStream *
open_text(DelimitedReader *reader, const TableFile *file, int64 start,
		  int64 stop)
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
delimited_open_split(FormatReader *arg, const TableFile *file, Split *split)
{
	DelimitedReader *reader = arg;
	OpenSplit *open = palloc(sizeof(OpenSplit));

	open->split = split;
	open->file = file;
	open->offset = split_read_offset(reader->request, split);
	open->stream = open_text(reader, file, open->offset, split->stop);
	return open;
}

/* The window must be open at the start of the file. */
static void
learn_layout(DelimitedReader *reader, bool check)
{
	MemoryContext outer = MemoryContextSwitchTo(reader->file_memory);

	read_preamble(&reader->layout, &reader->window, check);
	MemoryContextSwitchTo(outer);
}

void
delimited_enter_split(FormatReader *arg, SplitReader *opened)
{
	DelimitedReader *reader = arg;
	OpenSplit *open = opened;
	Split *split = open->split;
	Window *window = &reader->window;
	int chunk = WINDOW_CHUNK;

	if (open->file != reader->file)
	{
		MemoryContextReset(reader->file_memory);
		reader->file = open->file;

		/* We need the layout even if another process reads the first split. */
		if (split->start > 0)
		{
			window_open(window, open->file,
						open_text(reader, open->file, 0, WINDOW_PEEK), 0,
						WINDOW_PEEK, WINDOW_CHUNK);
			learn_layout(reader, false);
		}
	}

	/* Quotes are counted in the window, so it must hold the whole split. */
	if (must_count_quotes(reader->request) && split->stop != END_OF_FILE)
		chunk =
			Max(chunk, (int) (split->stop - open->offset) + WINDOW_OVERRUN);
	window_open(window, open->file, open->stream, open->offset, split->stop,
				chunk);
	pfree(open);

	if (split->start == 0)
		learn_layout(reader, true);
	seek_first_record(reader->request, window, &reader->layout, split);
}

void
delimited_close_split(FormatReader *arg)
{
	DelimitedReader *reader = arg;

	window_close(&reader->window);
}

bool
delimited_next_batch(FormatReader *arg)
{
	DelimitedReader *reader = arg;

	if (!row_index_fill(&reader->index))
		return false;
	reader->request->batch->nrows = reader->index.nrows;
	return true;
}

const Vector *
delimited_read_column(FormatReader *arg, const ColumnDesc *column,
					  const Selection *rows, bool tentative)
{
	DelimitedReader *reader = arg;
	ColumnConverter **converter = &reader->columns[column->position];

	if (*converter == NULL)
		*converter =
			converter_create(column, &reader->index, reader->request->batch);
	return convert_column(*converter, rows, tentative);
}
