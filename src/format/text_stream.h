/*
 * text_stream.h
 *		Reads the text of a file, decompressed and converted to UTF-8.
 *
 * The offsets that text formats use count the bytes of this text.
 */
#ifndef HIVEFDW_FORMAT_TEXT_STREAM_H
#define HIVEFDW_FORMAT_TEXT_STREAM_H

#include "listing/listing.h"

typedef struct TextStream TextStream;

/* "offset" and "expected" are as for store_begin_read(). */
extern TextStream *text_stream_open(const TableDesc *table, Store *store,
									const TableFile *file, int64 offset,
									int64 expected);

/* This returns less than "size" only at the end of the text. */
extern size_t text_stream_read(TextStream *stream, char *buffer, size_t size);

/*
 * Is a program known to be appending to the file?  Then a last line that has
 * no line end is not finished.
 */
extern bool text_stream_is_growing(const TextStream *stream);

/* Open another stream at the start of the same file. */
extern TextStream *text_stream_reopen(const TextStream *stream);

extern void text_stream_close(TextStream *stream);

#endif /* HIVEFDW_FORMAT_TEXT_STREAM_H */
