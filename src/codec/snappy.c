/*
 * snappy.c
 *		Raw Snappy blocks.
 */
#include "c.h"

#include <snappy-c.h>

#include "codec/block.h"

static BlockStatus
compress_block(const char *in, size_t in_size, char *out, size_t *out_size)
{
	return snappy_compress(in, in_size, out, out_size) == SNAPPY_OK ?
			   BLOCK_OK :
			   BLOCK_INVALID;
}

static BlockStatus
decompress_block(const char *in, size_t in_size, char *out, size_t *out_size)
{
	return snappy_uncompress(in, in_size, out, out_size) == SNAPPY_OK ?
			   BLOCK_OK :
			   BLOCK_INVALID;
}

const BlockCodec snappy_block = {snappy_max_compressed_length, compress_block,
								 decompress_block};
