/*
 * lz4.c
 *		Raw LZ4 blocks.
 */
#include "c.h"

#include <lz4.h>

#include "codec/block.h"

static size_t
block_bound(size_t size)
{
	return LZ4_compressBound((int) size);
}

static BlockStatus
compress_block(const char *in, size_t in_size, char *out, size_t *out_size)
{
	*out_size = LZ4_compress_default(in, out, (int) in_size, (int) *out_size);
	return *out_size > 0 ? BLOCK_OK : BLOCK_INVALID;
}

static BlockStatus
decompress_block(const char *in, size_t in_size, char *out, size_t *out_size)
{
	int size = LZ4_decompress_safe(in, out, (int) in_size, (int) *out_size);

	if (size < 0)
		return BLOCK_INVALID;
	*out_size = size;
	return BLOCK_OK;
}

const BlockCodec lz4_block = {block_bound, compress_block, decompress_block};
