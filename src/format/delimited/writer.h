/*
 * writer.h
 *		Writes delimited files.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_WRITER_H
#define HIVEFDW_FORMAT_DELIMITED_WRITER_H

#include "format/format.h"

/* format.h describes these callbacks. */
extern FormatWriter *delimited_begin_write(const TableDesc *table);
extern const char *delimited_file_extension(const TableDesc *table,
											Codec codec);
extern FileWriter *delimited_begin_file(FormatWriter *writer, StoreWriter *out,
										Codec codec);
extern void delimited_end_file(FileWriter *arg);
extern bool delimited_file_is_full(const FileWriter *arg);
extern void delimited_write_row(FileWriter *arg, const Datum *values,
								const bool *nulls);
extern void delimited_encode_row(FormatWriter *arg, const Datum *values,
								 const bool *nulls, StringInfo out);
extern void delimited_write_encoded(FileWriter *arg, Span records);
extern void delimited_append_copy_key(FormatReader *arg, StringInfo key);
extern int64 delimited_measure_rows(FormatWriter *arg, FormatReader *from,
									const Selection *rows);
extern void delimited_copy_rows(FileWriter *arg, FormatReader *from,
								const Selection *rows);

#endif /* HIVEFDW_FORMAT_DELIMITED_WRITER_H */
