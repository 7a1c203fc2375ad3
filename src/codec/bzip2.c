/*
 * bzip2.c
 *		bzip2 streams, of which a file may hold several.
 */
#include "c.h"

#include <bzlib.h>

#include "codec/stream.h"

/* In units of 100 kB; what both bzip2 and Hadoop use. */
#define BZIP2_BLOCK_SIZE 9

typedef struct Bzip2
{
	bz_stream bz;
	bool in_stream;
} Bzip2;

static void *
bzip2_create(void)
{
	return calloc(1, sizeof(Bzip2));
}

static void
lend_buffers(bz_stream *bz, const StreamBuffers *buffers)
{
	bz->next_in = (char *) buffers->in;
	bz->avail_in = buffers->in_left;
	bz->next_out = buffers->out;
	bz->avail_out = buffers->out_left;
}

static StreamStatus
finish_step(const bz_stream *bz, StreamBuffers *buffers, int result)
{
	stream_advance(buffers, buffers->in_left - bz->avail_in,
				   buffers->out_left - bz->avail_out);
	if (result == BZ_MEM_ERROR)
		return STREAM_NO_MEMORY;
	if (result == BZ_DATA_ERROR_MAGIC)
		return stream_fail(buffers, "there is no valid bzip2 header");
	if (result < 0)
		return stream_fail(buffers, "a block or its checksum is invalid");
	return result == BZ_STREAM_END ? STREAM_COMPLETE : STREAM_MORE;
}

static StreamStatus
decompress_step(void *state, StreamBuffers *buffers)
{
	Bzip2 *bzip2 = state;
	StreamStatus status;

	if (!bzip2->in_stream && BZ2_bzDecompressInit(&bzip2->bz, 0, 0) != BZ_OK)
		return STREAM_NO_MEMORY;
	bzip2->in_stream = true;

	lend_buffers(&bzip2->bz, buffers);
	status = finish_step(&bzip2->bz, buffers, BZ2_bzDecompress(&bzip2->bz));
	if (status == STREAM_COMPLETE)
	{
		BZ2_bzDecompressEnd(&bzip2->bz);
		bzip2->in_stream = false;
	}
	return status;
}

static void
decompress_destroy(void *state)
{
	Bzip2 *bzip2 = state;

	if (bzip2->in_stream)
		BZ2_bzDecompressEnd(&bzip2->bz);
	free(bzip2);
}

static StreamStatus
compress_step(void *state, StreamBuffers *buffers)
{
	Bzip2 *bzip2 = state;
	int action = buffers->in_ends ? BZ_FINISH : BZ_RUN;

	if (!bzip2->in_stream &&
		BZ2_bzCompressInit(&bzip2->bz, BZIP2_BLOCK_SIZE, 0, 0) != BZ_OK)
		return STREAM_NO_MEMORY;
	bzip2->in_stream = true;

	lend_buffers(&bzip2->bz, buffers);
	return finish_step(&bzip2->bz, buffers,
					   BZ2_bzCompress(&bzip2->bz, action));
}

static void
compress_destroy(void *state)
{
	Bzip2 *bzip2 = state;

	if (bzip2->in_stream)
		BZ2_bzCompressEnd(&bzip2->bz);
	free(bzip2);
}

const StreamMethods bzip2_decoder = {bzip2_create, decompress_step,
									 decompress_destroy};
const StreamMethods bzip2_encoder = {bzip2_create, compress_step,
									 compress_destroy};
