/*
 * xz.c
 *		xz streams, of which a file may hold several.
 */
#include "c.h"

#include <lzma.h>

#include "codec/stream.h"

/* This is twice what a file from "xz -9" needs. */
#define XZ_MEMORY_LIMIT ((uint64) 128 * 1024 * 1024)

/* Higher presets need 30 MB and more for each file that is being written. */
#define XZ_PRESET 1

static void
xz_destroy(void *state)
{
	lzma_end(state);
	free(state);
}

/* Returns the stream if its coder has been set up, and otherwise frees it. */
static void *
keep_if_started(lzma_stream *xz, bool started)
{
	if (started)
		return xz;
	free(xz);
	return NULL;
}

static void *
decompress_create(void)
{
	lzma_stream *xz = calloc(1, sizeof(lzma_stream));

	return keep_if_started(
		xz, xz != NULL && lzma_stream_decoder(xz, XZ_MEMORY_LIMIT,
											  LZMA_CONCATENATED) == LZMA_OK);
}

static void *
compress_create(void)
{
	lzma_stream *xz = calloc(1, sizeof(lzma_stream));

	return keep_if_started(
		xz, xz != NULL &&
				lzma_easy_encoder(xz, XZ_PRESET, LZMA_CHECK_CRC64) == LZMA_OK);
}

static StreamStatus
xz_step(void *state, StreamBuffers *buffers)
{
	lzma_stream *xz = state;
	lzma_ret result;

	xz->next_in = (const uint8_t *) buffers->in;
	xz->avail_in = buffers->in_left;
	xz->next_out = (uint8_t *) buffers->out;
	xz->avail_out = buffers->out_left;
	result = lzma_code(xz, buffers->in_ends ? LZMA_FINISH : LZMA_RUN);
	stream_advance(buffers, buffers->in_left - xz->avail_in,
				   buffers->out_left - xz->avail_out);

	switch (result)
	{
		case LZMA_OK:
		case LZMA_BUF_ERROR: /* it is waiting for input */
			return STREAM_MORE;
		case LZMA_STREAM_END:
			return STREAM_COMPLETE;
		case LZMA_MEM_ERROR:
			return STREAM_NO_MEMORY;
		case LZMA_MEMLIMIT_ERROR:
			return stream_fail(buffers,
							   "a block needs more than 128 MB of memory");
		case LZMA_FORMAT_ERROR:
			return stream_fail(buffers, "there is no valid xz header");
		default:
			return stream_fail(buffers, "a block or its checksum is invalid");
	}
}

const StreamMethods xz_decoder = {decompress_create, xz_step, xz_destroy};
const StreamMethods xz_encoder = {compress_create, xz_step, xz_destroy};
