/*
 * search.h
 *		Finding one text in another, where both are short.
 */
#ifndef HIVEFDW_VECTOR_KERNELS_SEARCH_H
#define HIVEFDW_VECTOR_KERNELS_SEARCH_H

#include "mb/pg_wchar.h"
#include "port/pg_bitutils.h"

#include "column/vector.h"

/* The text must obey the padding rule. */
static inline bool
text_is_ascii(Span text)
{
	uint64 bits = 0;

	for (; text.len >= 8; text.data += 8, text.len -= 8)
		bits |= load_word(text.data);
	return ((bits | load_short_text(text)) & EACH_BYTE(0x80)) == 0;
}

/*
 * Is the encoding one in which a match of bytes is always a match of
 * characters?
 */
static inline bool
can_search_bytes(void)
{
	return GetDatabaseEncoding() == PG_UTF8 ||
		   pg_database_encoding_max_length() == 1;
}

/*
 * Returns where "needle", which must not be empty, first occurs in a padded
 * text, or -1.  We test eight positions at a time for its first and last byte.
 * On fields of the usual length, memmem() takes longer than that to get
 * started.
 */
static inline int
search_text(Span text, Span needle)
{
	uint64 first = EACH_BYTE((uint8) needle.data[0]);
	uint64 last = EACH_BYTE((uint8) needle.data[needle.len - 1]);
	int limit = text.len - needle.len;

	for (int start = 0; start <= limit; start += 8)
	{
		uint64 differences =
			(load_word(text.data + start) ^ first) |
			(load_word(text.data + start + needle.len - 1) ^ last);
		uint64 candidates =
			(differences - EACH_BYTE(1)) & ~differences & EACH_BYTE(0x80);

		while (candidates != 0)
		{
			int place = start + pg_rightmost_one_pos64(candidates) / 8;

			if (place <= limit &&
				memcmp(text.data + place, needle.data, needle.len) == 0)
				return place;
			candidates &= candidates - 1;
		}
	}
	return -1;
}

#endif /* HIVEFDW_VECTOR_KERNELS_SEARCH_H */
