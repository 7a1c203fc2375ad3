/*
 * reader.h
 *		Reads the splits of delimited files into batches.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_READER_H
#define HIVEFDW_FORMAT_DELIMITED_READER_H

#include "format/delimited/converter.h"

/* This is the FormatReader of the delimited formats. */
typedef struct DelimitedReader
{
	const ReadRequest *request;
	MemoryContext memory;

	const TableFile *file;	   /* NULL before the first */
	MemoryContext file_memory; /* is reset for each file */
	FileLayout layout;
	Window window;
	RowIndex index;

	/* These are by position, and each is made on first use. */
	ColumnConverter **columns;
} DelimitedReader;

/* format.h describes these callbacks. */
extern FormatReader *delimited_begin_read(const ReadRequest *request);
extern SplitReader *delimited_open_split(FormatReader *arg,
										 const TableFile *file, Split *split);
extern void delimited_enter_split(FormatReader *arg, SplitReader *opened);
extern void delimited_close_split(FormatReader *arg);
extern bool delimited_next_batch(FormatReader *arg);
extern const Vector *delimited_read_column(FormatReader *arg,
										   const ColumnDesc *column,
										   const Selection *rows,
										   bool tentative);

#endif /* HIVEFDW_FORMAT_DELIMITED_READER_H */
