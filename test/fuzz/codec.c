/*
 * codec.c
 *		libFuzzer target for the codecs and their framing.
 *
 * The first byte picks a codec and the second a step size.  The rest must
 * decode to the same data whatever the step size, if it decodes at all, and
 * must itself survive a round trip.  It is also tried as a raw block.
 */
#include "fuzz.h"

#include "../codec_pump.h"
#include "codec/block.h"

#define ROOM (1024 * 1024)

/* Exact allocations let the sanitizer see a write beyond the room. */
static void
try_block(unsigned choice, const char *in, size_t size)
{
	static const BlockCodec *const codecs[] = {
		&snappy_block, &lz4_block, &zstd_block, &deflate_block, &gzip_block};
	const BlockCodec *codec = codecs[choice % 5];
	size_t packed_size = codec->bound(size);
	size_t plain_size = size;
	char *packed = malloc(packed_size);
	char *plain = malloc(size);

	(void) codec->decompress(in, size, plain, &plain_size);
	plain_size = size;
	if (codec->compress(in, size, packed, &packed_size) != BLOCK_OK ||
		codec->decompress(packed, packed_size, plain, &plain_size) !=
			BLOCK_OK ||
		plain_size != size || memcmp(in, plain, size) != 0)
		abort();
	free(packed);
	free(plain);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char first[ROOM];
	static char second[ROOM];
	const char *in = (const char *) data + 2;
	const TestCodec *codec;
	size_t piece;
	long whole;
	long pieces;

	if (size <= 2 || size > ROOM / 4)
		return 0;
	codec = &test_codecs[data[0] % NTEST_CODECS];
	piece = data[1] + 1;
	size -= 2;
	try_block(data[1], in, size);

	whole = pump(codec->decoder, in, size, first, ROOM, ROOM);
	pieces = pump(codec->decoder, in, size, second, ROOM, piece);
	if (whole >= 0 && pieces >= 0 &&
		(whole != pieces || memcmp(first, second, whole) != 0))
		abort();

	whole = pump(codec->encoder, in, size, first, ROOM, piece + 16);
	if (whole < 0 ||
		pump(codec->decoder, first, whole, second, ROOM, piece) !=
			(long) size ||
		memcmp(in, second, size) != 0)
		abort();
	return 0;
}
