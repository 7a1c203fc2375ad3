/*
 * buffer.h
 *		Appending to a StringInfo without a call, and without a closing NUL.
 */
#ifndef HIVEFDW_VALUE_BUFFER_H
#define HIVEFDW_VALUE_BUFFER_H

#include "lib/stringinfo.h"

#include "text/span.h"

/* Make room for "size" more bytes and a NUL, and return where they go. */
static inline char *
buffer_room(StringInfo out, int size)
{
	if (unlikely(out->maxlen - out->len <= size))
		enlargeStringInfo(out, size);
	return out->data + out->len;
}

static inline void
append_byte(StringInfo out, char byte)
{
	*buffer_room(out, 1) = byte;
	out->len++;
}

static inline void
append_span(StringInfo out, Span text)
{
	char *at = buffer_room(out, text.len);

	if (text.len == 1)
		*at = text.data[0];
	else if (text.len > 0)
		memcpy(at, text.data, text.len);
	out->len += text.len;
}

/* Returns what has been appended since the length was "start". */
static inline Span
text_since(const StringInfoData *out, int start)
{
	return span_make(out->data + start, out->len - start);
}

#endif /* HIVEFDW_VALUE_BUFFER_H */
