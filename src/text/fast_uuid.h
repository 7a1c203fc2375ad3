/*
 * fast_uuid.h
 *		A parser for the standard spelling of a UUID.  It needs no padding.
 */
#ifndef HIVEFDW_FAST_UUID_H
#define HIVEFDW_FAST_UUID_H

#include "text/fast_number.h"

#define FAST_UUID_LENGTH 36

/* Decode eight hex digits into four bytes, or make *bad nonzero. */
static ALWAYS_INLINE void
put_hex_word(uint64_t word, unsigned char *bytes, uint64_t *bad)
{
	/* This takes A to F, in either case, to 1 to 6. */
	uint64_t letters = (word | EACH_BYTE(0x20)) ^ EACH_BYTE(0x60);
	uint64_t low = letters & EACH_BYTE(0x7F);
	uint64_t non_letters =
		letters | (low + EACH_BYTE(0x79)) | ~(low + EACH_BYTE(0x7F));
	uint64_t nibbles =
		(word & EACH_BYTE(0x0F)) + 9 * (word >> 6 & EACH_BYTE(1));
	uint64_t pairs = nibbles << 4 | nibbles >> 8;

	*bad |= non_digits(word ^ EACH_BYTE('0')) & non_letters;
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		bytes[i] = (unsigned char) (pairs >> 16 * i);
}

/* Load the two groups of four characters in "1234-5678" as one word. */
static ALWAYS_INLINE uint64_t
load_two_groups(const char *text)
{
	return (load_word(text) & UINT32_MAX) | load_word(text + 5) << 32;
}

static ALWAYS_INLINE bool
fast_uuid(Span text, unsigned char bytes[16])
{
	const char *data = text.data;
	uint64_t bad = 0;

	if (text.len != FAST_UUID_LENGTH || data[8] != '-' || data[13] != '-' ||
		data[18] != '-' || data[23] != '-')
		return false;
	put_hex_word(load_word(data), bytes, &bad);
	put_hex_word(load_two_groups(data + 9), bytes + 4, &bad);
	put_hex_word(load_two_groups(data + 19), bytes + 8, &bad);
	put_hex_word(load_word(data + 28), bytes + 12, &bad);
	return bad == 0;
}

#endif /* HIVEFDW_FAST_UUID_H */
