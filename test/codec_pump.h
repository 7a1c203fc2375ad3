/*
 * codec_pump.h
 *		Drives a codec's stream over memory, for the unit and fuzz tests.
 */
#ifndef HIVEFDW_CODEC_PUMP_H
#define HIVEFDW_CODEC_PUMP_H

#include <stdlib.h>
#include <string.h>

#include "codec/stream.h"

typedef struct TestCodec
{
	const char *name;
	const StreamMethods *decoder;
	const StreamMethods *encoder;
	bool has_checksum;
} TestCodec;

static const TestCodec test_codecs[] = {
	{"gzip", &gzip_decoder, &gzip_encoder, true},
	{"deflate", &deflate_decoder, &deflate_encoder, true},
	{"bzip2", &bzip2_decoder, &bzip2_encoder, true},
	{"zstd", &zstd_decoder, &zstd_encoder, true},
	{"snappy", &snappy_decoder, &snappy_encoder, false},
	{"lz4", &lz4_decoder, &lz4_encoder, false},
	{"xz", &xz_decoder, &xz_encoder, true},
};

#define NTEST_CODECS (sizeof(test_codecs) / sizeof(test_codecs[0]))

/*
 * Run "in" through a stream, with at most "piece" bytes on offer either way at
 * each step.  Returns the size of the output, or -1 if the stream failed, was
 * cut short or did not fit.
 */
static inline long
pump(const StreamMethods *methods, const char *in, size_t in_size, char *out,
	 size_t out_size, size_t piece)
{
	void *state = methods->create();
	StreamBuffers buffers = {.in = in, .out = out};
	StreamStatus status = STREAM_MORE;

	while (status == STREAM_MORE ||
		   (status == STREAM_COMPLETE && buffers.in < in + in_size))
	{
		StreamBuffers before;

		buffers.in_left = in + in_size - buffers.in;
		buffers.in_ends = buffers.in_left == 0;
		if (buffers.in_left > piece)
			buffers.in_left = piece;
		buffers.out_left = out + out_size - buffers.out;
		if (buffers.out_left > piece)
			buffers.out_left = piece;
		if (buffers.out_left == 0)
			break;

		before = buffers;
		status = methods->step(state, &buffers);
		if (status == STREAM_MORE && buffers.in == before.in &&
			buffers.out == before.out)
		{
			/* With input at hand, this would hang a backend. */
			if (!buffers.in_ends)
				abort();
			break;
		}
	}
	methods->destroy(state);
	if (status != STREAM_COMPLETE || buffers.in < in + in_size)
		return -1;
	return buffers.out - out;
}

#endif /* HIVEFDW_CODEC_PUMP_H */
