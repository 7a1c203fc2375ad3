/*
 * writer.h
 *		Supplies what is special about writing delimited files.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_WRITER_H
#define HIVEFDW_FORMAT_DELIMITED_WRITER_H

#include "format/text/writer.h"

/* format.h describes these callbacks. */
extern FormatWriter *delimited_begin_write(const TableDesc *table);
extern const char *delimited_file_extension(const TableDesc *table,
											Codec codec);
extern void delimited_append_copy_key(FormatReader *arg, StringInfo key);
extern void delimited_copy_rows(FileWriter *file, FormatReader *from,
								const Selection *rows);
extern bool delimited_can_add_to_copies(FormatWriter *arg, FormatReader *from);

#endif /* HIVEFDW_FORMAT_DELIMITED_WRITER_H */
