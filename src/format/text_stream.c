/*
 * text_stream.c
 *		The text of one file: read, decompressed, and converted to UTF-8.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "codec/transcode.h"
#include "format/signature.h"
#include "format/text_stream.h"

/*
 * A scan reads past the end of its split to finish the last record.  Fetching
 * those bytes with the split costs far less than a request of their own.
 */
#define OVERSHOOT ((int64) 256 * 1024)

struct TextStream
{
	MemoryContext memory;
	const TableDesc *table;
	TableFile file; /* its strings stay the caller's */
	StoreReader *reader;
	Decoder *decoder;
	Utf8Reader *utf8; /* NULL unless the table has an encoding */
	bool at_file_start;
};

TextStream *
text_stream_open(const TableDesc *table, Store *store, const TableFile *file,
				 int64 offset, int64 expected)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw file", ALLOCSET_SMALL_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	TextStream *stream = palloc0(sizeof(TextStream));

	stream->memory = memory;
	stream->table = table;
	stream->file = *file;
	stream->at_file_start = offset == 0;
	stream->reader =
		store_begin_read(store, &stream->file.entry, offset,
						 Min(expected, file->entry.size) + OVERSHOOT);
	MemoryContextSwitchTo(outer);
	return stream;
}

static size_t
read_stored(void *reader, char *buffer, size_t size)
{
	return store_read(reader, buffer, size);
}

static size_t
read_decompressed(void *arg, char *buffer, size_t size)
{
	TextStream *stream = arg;
	const TableFile *file = &stream->file;
	size_t len;

	/* The decoder starts late, because many files may be open at once. */
	if (file->codec != CODEC_NONE && stream->decoder == NULL)
		stream->decoder = decoder_begin(file->codec, read_stored,
										stream->reader, file->path);

	if (stream->decoder != NULL)
		len = decoder_read(stream->decoder, buffer, size);
	else
		len = store_read(stream->reader, buffer, size);

	if (stream->at_file_start)
		check_signature(stream->table, file, span_make(buffer, (int) len));
	stream->at_file_start = false;
	return len;
}

size_t
text_stream_read(TextStream *stream, char *buffer, size_t size)
{
	MemoryContext outer = MemoryContextSwitchTo(stream->memory);
	const char *encoding = stream->table->encoding;
	size_t len;

	if (encoding != NULL && stream->utf8 == NULL)
		stream->utf8 = utf8_reader_create(encoding, read_decompressed, stream);
	if (stream->utf8 != NULL)
		len = utf8_reader_read(stream->utf8, buffer, size);
	else
		len = read_decompressed(stream, buffer, size);

	MemoryContextSwitchTo(outer);
	return len;
}

void
text_stream_close(TextStream *stream)
{
	if (stream->decoder != NULL)
		decoder_end(stream->decoder);
	store_end_read(stream->reader);
	MemoryContextDelete(stream->memory);
}
