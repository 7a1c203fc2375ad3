/*
 * source.c
 *		The text of one file: read, decompressed, and converted to UTF-8.
 */
#include "postgres.h"

#include <iconv.h>

#include "utils/memutils.h"

#include "format/signature.h"
#include "format/source.h"

#define TRANSCODE_CHUNK 16384

/* Stands in for a byte that the encoding lacks; it is never valid UTF-8. */
#define INVALID_BYTE '\xFF'

typedef struct Transcoder
{
	iconv_t converter;
	MemoryContextCallback cleanup;
	size_t unit; /* bytes to skip at a bad character, so as to stay in step */
	bool input_ended;
	char *input; /* what is left of input_buffer */
	size_t input_len;
	char *output; /* what is left of output_buffer */
	size_t output_len;
	char input_buffer[TRANSCODE_CHUNK];
	char output_buffer[TRANSCODE_CHUNK];
} Transcoder;

struct Source
{
	MemoryContext memory;
	const TableDesc *table;
	TableFile file; /* its strings stay the caller's */
	StoreReader *reader;
	Decoder *decoder;
	Transcoder *transcoder;
	bool at_file_start;
};

Source *
source_open(const TableDesc *table, Store *store, const TableFile *file,
			int64 offset, int64 expected)
{
	MemoryContext memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw file", ALLOCSET_SMALL_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	Source *source = palloc0(sizeof(Source));

	source->memory = memory;
	source->table = table;
	source->file = *file;
	source->at_file_start = offset == 0;
	source->reader =
		store_begin_read(store, &source->file.entry, offset, expected);
	MemoryContextSwitchTo(outer);
	return source;
}

static size_t
read_decompressed(Source *source, char *buffer, size_t size)
{
	const TableFile *file = &source->file;
	size_t len;

	/* Not at open, as many files may be open before their turn. */
	if (file->codec != CODEC_NONE && source->decoder == NULL)
		source->decoder =
			decoder_begin(file->codec, source->reader, file->path);

	if (source->decoder != NULL)
		len = decoder_read(source->decoder, buffer, size);
	else
		len = store_read(source->reader, buffer, size);

	if (source->at_file_start)
		check_signature(source->table, file, span_make(buffer, (int) len));
	source->at_file_start = false;
	return len;
}

static void
transcoder_release(void *arg)
{
	iconv_close(((Transcoder *) arg)->converter);
}

static size_t
encoding_unit(const char *encoding)
{
	if (pg_strncasecmp(encoding, "UTF", 3) != 0)
		return 1;
	return strstr(encoding, "32") ? 4 : strstr(encoding, "16") ? 2 : 1;
}

static Transcoder *
transcoder_create(const char *encoding)
{
	Transcoder *transcoder = palloc0(sizeof(Transcoder));

	transcoder->input = transcoder->input_buffer;
	transcoder->unit = encoding_unit(encoding);
	transcoder->converter = iconv_open("UTF-8", encoding);
	if (transcoder->converter == (iconv_t) -1)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("could not convert from encoding \"%s\": %m",
							   encoding)));

	transcoder->cleanup.func = transcoder_release;
	transcoder->cleanup.arg = transcoder;
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &transcoder->cleanup);
	return transcoder;
}

/* Refill the output buffer.  It stays empty only at the end of the file. */
static void
transcode_more(Source *source)
{
	Transcoder *state = source->transcoder;
	char *out = state->output_buffer;
	size_t room = TRANSCODE_CHUNK - 1; /* keep one for INVALID_BYTE */

	while (room > TRANSCODE_CHUNK / 2)
	{
		if (state->input_len < TRANSCODE_CHUNK / 2 && !state->input_ended)
		{
			memmove(state->input_buffer, state->input, state->input_len);
			state->input = state->input_buffer;
			state->input_len +=
				read_decompressed(source, state->input + state->input_len,
								  TRANSCODE_CHUNK - state->input_len);
			state->input_ended = state->input_len < TRANSCODE_CHUNK;
		}
		if (state->input_len == 0)
		{
			/* A converter may hold a letter back, in case of an accent. */
			iconv(state->converter, NULL, NULL, &out, &room);
			break;
		}

		if (iconv(state->converter, &state->input, &state->input_len, &out,
				  &room) == (size_t) -1 &&
			(errno == EILSEQ || (errno == EINVAL && state->input_ended)))
		{
			size_t skip = Min(state->input_len, state->unit);

			*out++ = INVALID_BYTE;
			room -= room > 0;
			state->input += skip;
			state->input_len -= skip;
		}
	}
	state->output = state->output_buffer;
	state->output_len = out - state->output_buffer;
}

static size_t
read_transcoded(Source *source, char *buffer, size_t size)
{
	Transcoder *state = source->transcoder;
	size_t done = 0;

	if (state == NULL)
		state = source->transcoder =
			transcoder_create(source->table->encoding);

	while (done < size)
	{
		size_t len;

		if (state->output_len == 0)
			transcode_more(source);
		if (state->output_len == 0)
			break;
		len = Min(size - done, state->output_len);
		memcpy(buffer + done, state->output, len);
		state->output += len;
		state->output_len -= len;
		done += len;
	}
	return done;
}

size_t
source_read(Source *source, char *buffer, size_t size)
{
	MemoryContext outer = MemoryContextSwitchTo(source->memory);
	size_t len = source->table->encoding != NULL ?
					 read_transcoded(source, buffer, size) :
					 read_decompressed(source, buffer, size);

	MemoryContextSwitchTo(outer);
	return len;
}

void
source_close(Source *source)
{
	if (source->decoder != NULL)
		decoder_end(source->decoder);
	store_end_read(source->reader);
	MemoryContextDelete(source->memory);
}
