/*
 * special.h
 *		Copies a string, and notices on the way whether it may need quoting.
 *
 * The strings come from tuples and have no padding, so short ones are loaded
 * as two overlapping words.  The compiler's vector types become SSE2 or NEON,
 * which every processor of those families has.
 */
#ifndef HIVEFDW_SPECIAL_H
#define HIVEFDW_SPECIAL_H

#include <stdint.h>

#include "text/span.h"

typedef unsigned char ByteLanes __attribute__((vector_size(16)));
typedef uint64_t WordLanes __attribute__((vector_size(16)));

/*
 * The special bytes are the line breaks, three chosen bytes, and any byte that
 * has one of "bits" set.  Each is repeated in every lane.  The members are
 * arrays because palloc() does not align its memory for vector types.
 */
typedef struct SpecialBytes
{
	unsigned char chosen[3][sizeof(ByteLanes)];
	unsigned char bits[sizeof(ByteLanes)];
} SpecialBytes;

/* A negative entry in "chosen" is unused. */
static inline void
special_bytes_init(SpecialBytes *special, const int chosen[3], bool non_ascii)
{
	for (int i = 0; i < 3; i++)
		memset(special->chosen[i], chosen[i] < 0 ? '\n' : chosen[i],
			   sizeof(ByteLanes));
	memset(special->bits, non_ascii ? 0x80 : 0, sizeof(ByteLanes));
}

static inline ByteLanes
lanes_load(const void *bytes)
{
	ByteLanes lanes;

	memcpy(&lanes, bytes, sizeof(lanes));
	return lanes;
}

/*
 * Search a text that obeys the padding rule.  Most fields are short, and a
 * call of memchr() would cost more than this.
 */
static ALWAYS_INLINE bool
padded_has_byte(Span text, char byte)
{
	static const unsigned char in_text[2 * sizeof(ByteLanes)] = {
		[0 ... sizeof(ByteLanes) - 1] = 0xFF};
	const int width = sizeof(ByteLanes);
	WordLanes found = {0, 0};
	int at = 0;

	for (; at + width < text.len; at += width)
		found |=
			(WordLanes) (lanes_load(text.data + at) == (unsigned char) byte);
	found |= (WordLanes) (lanes_load(text.data + at) == (unsigned char) byte) &
			 (WordLanes) lanes_load(in_text + width - (text.len - at));
	return (found[0] | found[1]) != 0;
}

static inline WordLanes
special_lanes(const SpecialBytes *special, ByteLanes bytes)
{
	return (WordLanes) ((bytes == '\n') | (bytes == '\r') |
						(bytes == lanes_load(special->chosen[0])) |
						(bytes == lanes_load(special->chosen[1])) |
						(bytes == lanes_load(special->chosen[2]))) |
		   (WordLanes) (bytes & lanes_load(special->bits));
}

/* Copy 1 to 15 bytes, and return lanes that hold all of them and no other. */
static inline ByteLanes
copy_short(char *out, const char *in, int len)
{
	uint64_t head;
	uint64_t tail;

	if (len >= 8)
	{
		memcpy(&head, in, 8);
		memcpy(&tail, in + len - 8, 8);
		memcpy(out, &head, 8);
		memcpy(out + len - 8, &tail, 8);
	}
	else if (len >= 4)
	{
		uint32_t first;
		uint32_t last;

		memcpy(&first, in, 4);
		memcpy(&last, in + len - 4, 4);
		memcpy(out, &first, 4);
		memcpy(out + len - 4, &last, 4);
		head = tail = (uint64_t) first << 32 | last;
	}
	else
	{
		uint8_t first = out[0] = in[0];
		uint8_t middle = out[len / 2] = in[len / 2];
		uint8_t last = out[len - 1] = in[len - 1];

		head = (first << 8 | middle) * UINT64_C(0x0001000100010001);
		tail = last * UINT64_C(0x0101010101010101);
	}
	return (ByteLanes) (WordLanes){head, tail};
}

/* Copy "text", which is not empty, and tell whether it has a special byte. */
static inline bool
copy_finding_special(char *out, Span text, const SpecialBytes *special)
{
	const int width = sizeof(ByteLanes);
	WordLanes found;

	if (text.len < width)
		found = special_lanes(special, copy_short(out, text.data, text.len));
	else
	{
		int last = text.len - width;
		ByteLanes bytes = lanes_load(text.data + last);

		memcpy(out + last, &bytes, width);
		found = special_lanes(special, bytes);
		for (int i = 0; i < last; i += width)
		{
			bytes = lanes_load(text.data + i);
			memcpy(out + i, &bytes, width);
			found |= special_lanes(special, bytes);
		}
	}
	return (found[0] | found[1]) != 0;
}

#endif /* HIVEFDW_SPECIAL_H */
