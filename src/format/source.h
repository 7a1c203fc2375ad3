/*
 * source.h
 *		The text of one file: read, decompressed, and converted to UTF-8.
 *
 * Offsets in this folder count bytes of that text.
 */
#ifndef HIVEFDW_FORMAT_SOURCE_H
#define HIVEFDW_FORMAT_SOURCE_H

#include "listing/listing.h"

typedef struct Source Source;

/* "offset" and "expected" are as for store_begin_read(). */
extern Source *source_open(const TableDesc *table, Store *store,
						   const TableFile *file, int64 offset,
						   int64 expected);

/* Comes back short only at the end of the text. */
extern size_t source_read(Source *source, char *buffer, size_t size);
extern void source_close(Source *source);

#endif /* HIVEFDW_FORMAT_SOURCE_H */
