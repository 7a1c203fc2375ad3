/*
 * writer.c
 *		Supplies what is special about writing delimited files.
 */
#include "postgres.h"

#include "format/delimited/print_field.h"
#include "format/delimited/print_row.h"
#include "format/delimited/reader.h"
#include "format/delimited/writer.h"
#include "value/buffer.h"

FormatWriter *
delimited_begin_write(const TableDesc *table)
{
	TextWriter *writer = text_writer_create(table);

	writer->header = header_record(table);
	writer->printer = row_printer_create(table, writer->encoding);
	writer->print_row = print_row;
	return writer;
}

const char *
delimited_file_extension(const TableDesc *table, Codec codec)
{
	return psprintf("%s%s",
					has_quoting(delimited_options(table)) ? ".csv" : ".txt",
					codec_extension(codec));
}

/*
 * What a record means depends on the file around it: on the number of fields
 * in a good row, and on the header that binds them to columns.
 */
void
delimited_append_copy_key(FormatReader *arg, StringInfo key)
{
	const DelimitedReader *reader = arg;
	const TableDesc *table = reader->text.request->table;
	const FileLayout *layout = &reader->layout;
	int nfields = layout->nfields + layout->trailing_delimiter;

	if (delimited_options(table)->last_column_takes_rest)
		nfields = Min(nfields, table->nfields);
	appendStringInfo(key, "%010d", nfields);
	append_span(key, layout->header);
}

void
delimited_copy_rows(FileWriter *file, FormatReader *from,
					const Selection *rows)
{
	const DelimitedReader *reader = from;

	/* The rows keep the header that says what their fields are. */
	if (reader->text.window.lines->header_match)
		text_set_header(file, reader->layout.header);
	text_copy_rows(file, from, rows);
}

/* The rows must be laid out as we would write them. */
bool
delimited_can_add_to_copies(FormatWriter *arg, FormatReader *from)
{
	const TextWriter *writer = arg;
	const DelimitedReader *reader = from;
	const FileLayout *layout = &reader->layout;

	return layout->nfields == writer->table->nfields &&
		   !layout->trailing_delimiter &&
		   (!reader->text.window.lines->header_match ||
			span_equal(layout->header, writer->header));
}
