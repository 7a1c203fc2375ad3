/*
 * block.c
 *		Raw blocks: known answers, round trips, tight buffers and damage.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/block.h"

#define DATA_SIZE 300000
#define ROOM (2 * DATA_SIZE)
#define SAMPLE "abcabcabcabcabcabcabcabcabcabc-hive"

/* Bytes after the room that was offered must keep this value. */
#define UNTOUCHED 0x5A
#define GUARD_SIZE 64

#define KNOWN(codec, bytes)                                                   \
	{                                                                         \
#codec, &(codec), bytes, sizeof(bytes) - 1                            \
	}

/*
 * SAMPLE, as zlib, gzip and zstd write it, and as the specifications spell it.
 */
static const struct
{
	const char *name;
	const BlockCodec *codec;
	const char *bytes;
	size_t size;
} known[] = {
	KNOWN(snappy_block, "\x23\x08"
						"abc\x6A\x03\x00\x10-hive"),
	KNOWN(lz4_block, "\x3F"
					 "abc\x03\x00\x08\x50-hive"),
	KNOWN(zstd_block,
		  "\x28\xB5\x2F\xFD\x04\x58\x75\x00\x00\x40\x61\x62\x63\x2D"
		  "\x68\x69\x76\x65\x01\x00\x86\x6E\x08\x41\xC1\x7C\x7A"),
	KNOWN(deflate_block, "\x4B\x4C\x4A\x4E\xC4\x8D\x74\x33\x32\xCB\x52\x01"),
	KNOWN(gzip_block,
		  "\x1F\x8B\x08\x00\x00\x00\x00\x00\x02\x03\x4B\x4C\x4A\x4E"
		  "\xC4\x8D\x74\x33\x32\xCB\x52\x01\x5B\x19\x50\xBE\x23\x00"
		  "\x00\x00"),
};

static char noise[DATA_SIZE];
static char digits[DATA_SIZE];
static char packed[ROOM];
static char unpacked[ROOM];
static int ntests;
static int nfailed;

static void
report(bool ok, const char *name, const char *what)
{
	printf("%s %d - %s: %s\n", ok ? "ok" : "not ok", ++ntests, name, what);
	nfailed += !ok;
}

/* Returns the size of the output, or -1 if the function refused. */
static long
call(BlockFunction function, const char *in, size_t size, char *out,
	 size_t room)
{
	size_t out_size = room;
	BlockStatus status;

	memset(out + room, UNTOUCHED, GUARD_SIZE);
	status = function(in, size, out, &out_size);
	for (int i = 0; i < GUARD_SIZE; i++)
		if (out[room + i] != UNTOUCHED)
			abort();
	return status == BLOCK_OK ? (long) out_size : -1;
}

static long
pack(const BlockCodec *codec, const char *data, size_t size, char *out)
{
	return call(codec->compress, data, size, out, codec->bound(size));
}

static long
unpack(const BlockCodec *codec, long packed_size, size_t room)
{
	return call(codec->decompress, packed, packed_size, unpacked, room);
}

/*
 * The data must come back in exactly their room or in more, but not in less.
 */
static bool
unpacks_to(const BlockCodec *codec, long packed_size, const char *data,
		   size_t size)
{
	return packed_size > 0 &&
		   (size == 0 || unpack(codec, packed_size, size - 1) < 0) &&
		   unpack(codec, packed_size, size + 1000) == (long) size &&
		   unpack(codec, packed_size, size) == (long) size &&
		   memcmp(data, unpacked, size) == 0;
}

static bool
round_trips(const BlockCodec *codec, const char *data)
{
	static const size_t sizes[] = {0,	  1,	 7,		 100,	   65535,
								   65536, 65537, 131071, DATA_SIZE};
	bool ok = true;

	for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++)
		ok &= unpacks_to(codec, pack(codec, data, sizes[i], packed), data,
						 sizes[i]);
	return ok;
}

/* LZ4 has no end mark, so a block that is cut may only come out short. */
static bool
notices_cuts_and_extras(const BlockCodec *codec)
{
	long size = pack(codec, digits, 500, packed);
	bool ok = size > 0;

	for (long cut = 1; cut < size; cut++)
		ok &= unpack(codec, cut, 500) < (codec == &lz4_block ? 500 : 0);
	for (long extra = 1; extra < 20; extra++)
	{
		packed[size + extra - 1] = 'j';
		ok &= unpack(codec, size + extra, 500) < 0;
	}
	return ok;
}

/* The members have 0 to 39 bytes, and the last is empty. */
static bool
reads_joined_members(const BlockCodec *codec)
{
	size_t size = 0;
	long packed_size = 0;

	for (size_t member = 0; member < 40; size += member++)
		packed_size +=
			pack(codec, digits + size, member, packed + packed_size);
	packed_size += pack(codec, digits, 0, packed + packed_size);
	return unpacks_to(codec, packed_size, digits, size);
}

int
main(void)
{
	unsigned seed = 1;

	for (size_t i = 0; i < DATA_SIZE; i++)
	{
		seed = seed * 1103515245 + 12345;
		noise[i] = (char) (seed >> 16);
		digits[i] = (char) ('0' + (seed >> 16) % 4);
	}

	for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
	{
		const BlockCodec *codec = known[i].codec;
		const char *name = known[i].name;

		memcpy(packed, known[i].bytes, known[i].size);
		report(unpacks_to(codec, (long) known[i].size, SAMPLE, strlen(SAMPLE)),
			   name, "reads a block from another writer");
		report(round_trips(codec, digits), name, "round trips");
		report(round_trips(codec, noise), name, "noise fits in the bound");
		report(pack(codec, digits, DATA_SIZE, packed) < DATA_SIZE * 3 / 4,
			   name, "digits become smaller");
		report(notices_cuts_and_extras(codec), name,
			   "missing and extra bytes are noticed");
		if (codec == &zstd_block || codec == &gzip_block)
			report(reads_joined_members(codec), name, "joined members");
	}
	printf("1..%d\n", ntests);
	return nfailed > 0;
}
