/*
 * writer.h
 *		Writes the files of the text formats.
 */
#ifndef HIVEFDW_FORMAT_TEXT_WRITER_H
#define HIVEFDW_FORMAT_TEXT_WRITER_H

#include "codec/transcode.h"
#include "format/format.h"

/* This is the FormatWriter of the text formats. */
typedef struct TextWriter
{
	const TableDesc *table;
	EncodingCheck *encoding; /* NULL for UTF-8 */

	/* The format sets the rest. */
	Span header; /* the line to write as a header or a footer */
	void *printer;

	/* Append a record in UTF-8, without a line end. */
	void (*print_row)(void *printer, const Datum *values, const bool *nulls,
					  StringInfo out);
} TextWriter;

extern TextWriter *text_writer_create(const TableDesc *table);

/* Give a file that has no rows yet another header than its writer's. */
extern void text_set_header(FileWriter *arg, Span header);

/* format.h describes these callbacks.  A reader must be a TextReader. */
extern FileWriter *text_begin_file(FormatWriter *writer, StoreWriter *out,
								   Codec codec);
extern void text_end_file(FileWriter *arg);
extern bool text_file_is_full(const FileWriter *arg);
extern void text_write_row(FileWriter *arg, const Datum *values,
						   const bool *nulls);
extern void text_encode_row(FormatWriter *arg, const Datum *values,
							const bool *nulls, StringInfo out);
extern void text_write_encoded(FileWriter *arg, Span records);
extern int64 text_measure_rows(FormatWriter *arg, FormatReader *from,
							   const Selection *rows);
extern void text_copy_rows(FileWriter *arg, FormatReader *from,
						   const Selection *rows);

#endif /* HIVEFDW_FORMAT_TEXT_WRITER_H */
