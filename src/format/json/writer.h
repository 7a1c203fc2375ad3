/*
 * writer.h
 *		Prints rows as JSON objects.
 */
#ifndef HIVEFDW_FORMAT_JSON_WRITER_H
#define HIVEFDW_FORMAT_JSON_WRITER_H

#include "format/text/writer.h"

/* format.h describes this callback. */
extern FormatWriter *json_begin_write(const TableDesc *table);

#endif /* HIVEFDW_FORMAT_JSON_WRITER_H */
