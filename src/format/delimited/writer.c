/*
 * writer.c
 *		Writes delimited files.
 *
 * Records come here in UTF-8, either printed from values or copied from
 * another file.  We add the header and footer lines that the table expects,
 * convert the encoding, and compress.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "format/delimited/print_field.h"
#include "format/delimited/print_row.h"
#include "format/delimited/reader.h"
#include "format/delimited/writer.h"
#include "value/buffer.h"

/*
 * We start another file after this much text.  A compressed file is read by
 * one process, both here and in Hadoop, so a large table needs many of them.
 */
#define PLAIN_FILE_LIMIT ((int64) 1024 * 1024 * 1024)
#define COMPRESSED_FILE_LIMIT ((int64) 128 * 1024 * 1024)

/* Records that come one by one are gathered into writes of this size. */
#define WRITE_SIZE (256 * 1024)

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* This is the FormatWriter of the delimited formats. */
typedef struct DelimitedWriter
{
	const TableDesc *table;
	const DelimitedOptions *options;
	RowPrinter *printer;
	Span header;			 /* the names of the columns, as a record */
	EncodingCheck *encoding; /* NULL for UTF-8 */
} DelimitedWriter;

/* This is their FileWriter. */
typedef struct DelimitedFile
{
	const DelimitedWriter *writer;
	MemoryContext memory;
	Span header; /* the record to use for header and footer lines */
	StringInfoData pending;

	Transcoder *transcoder; /* NULL for UTF-8 */
	StringInfoData transcoded;
	Encoder *encoder;
	int64 text_size; /* written so far */
	int64 text_limit;
} DelimitedFile;

FormatWriter *
delimited_begin_write(const TableDesc *table)
{
	DelimitedWriter *writer = palloc0(sizeof(DelimitedWriter));

	writer->table = table;
	writer->options = delimited_options(table);
	if (table->encoding != NULL)
		writer->encoding = encoding_check_create(table->encoding);
	writer->printer = row_printer_create(table, writer->encoding);
	writer->header = header_record(table);
	return writer;
}

const char *
delimited_file_extension(const TableDesc *table, Codec codec)
{
	bool is_text = delimited_options(table)->kind == FORMAT_TEXT;

	return psprintf("%s%s", is_text ? ".txt" : ".csv", codec_extension(codec));
}

static void
write_to_store(void *out, const char *data, size_t size)
{
	if (size > 0)
		store_write(out, data, size);
}

static void
write_text(DelimitedFile *file, Span text)
{
	file->text_size += text.len;
	if (file->transcoder != NULL)
	{
		resetStringInfo(&file->transcoded);
		if (!transcode(file->transcoder, text, &file->transcoded))
			ereport(
				ERROR, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
				errmsg("cannot write to table \"%s\" in encoding %s",
					   file->writer->table->name,
					   file->writer->table->encoding),
				errdetail(
					"A column name or a delimiter has a character that the encoding lacks."),
				errhint(
					"Set option \"encoding\" to one that has it, such as UTF8."));
		text = span_make(file->transcoded.data, file->transcoded.len);
	}
	encoder_write(file->encoder, text.data, text.len);
}

/*
 * Write lines for readers to drop as a header or a footer.  They must be
 * neither blank nor comments, which a reader might not count.  Only header
 * 'match' finds its header in a comment too.
 */
static void
write_header_lines(DelimitedFile *file, int count, bool to_match)
{
	Span comment = file->writer->options->comment;
	Span line = file->header;

	if (span_trim(line).len == 0 ||
		(!to_match && comment.len > 0 && span_starts_with(line, comment)))
		line = span_from_string(
			comment.len > 0 && comment.data[0] == '_' ? "-" : "_");

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		write_text(file, line);
		write_text(file, span_from_string("\n"));
	}
}

FileWriter *
delimited_begin_file(FormatWriter *writer, StoreWriter *out, Codec codec)
{
	DelimitedFile *file = palloc0(sizeof(DelimitedFile));
	const char *encoding;

	file->writer = writer;
	file->memory = CurrentMemoryContext;
	file->header = file->writer->header;
	initStringInfo(&file->pending);

	encoding = file->writer->table->encoding;
	if (encoding != NULL)
	{
		file->transcoder = transcoder_create(encoding, "UTF-8");
		initStringInfo(&file->transcoded);
	}
	file->encoder = encoder_begin(codec, write_to_store, out);
	file->text_limit =
		codec == CODEC_NONE ? PLAIN_FILE_LIMIT : COMPRESSED_FILE_LIMIT;
	return file;
}

/* What goes before the first record depends on that record. */
static void
write_records(DelimitedFile *file, Span records)
{
	const DelimitedOptions *options = file->writer->options;

	if (records.len == 0)
		return;
	if (file->text_size == 0)
	{
		int header_lines = options->header_match ? 1 : options->header_lines;
		Span mark = span_from_string(BYTE_ORDER_MARK);

		/* Readers drop one mark, so one that is data needs another first. */
		if (header_lines == 0 && span_starts_with(records, mark))
			write_text(file, mark);
		write_header_lines(file, header_lines, options->header_match);
	}
	write_text(file, records);
}

static void
flush_pending(DelimitedFile *file)
{
	write_records(file, text_since(&file->pending, 0));
	resetStringInfo(&file->pending);
}

void
delimited_end_file(FileWriter *arg)
{
	DelimitedFile *file = arg;

	flush_pending(file);
	Assert(file->text_size > 0);
	write_header_lines(file, file->writer->options->footer_lines, false);
	if (file->transcoder != NULL)
		write_text(file, span_make(NULL, 0));
	encoder_end(file->encoder);
}

bool
delimited_file_is_full(const FileWriter *arg)
{
	const DelimitedFile *file = arg;

	return file->text_size >= file->text_limit;
}

void
delimited_write_row(FileWriter *arg, const Datum *values, const bool *nulls)
{
	DelimitedFile *file = arg;

	print_row(file->writer->printer, values, nulls, &file->pending);
	if (file->pending.len >= WRITE_SIZE)
		flush_pending(file);
}

void
delimited_encode_row(FormatWriter *arg, const Datum *values, const bool *nulls,
					 StringInfo out)
{
	const DelimitedWriter *writer = arg;

	print_row(writer->printer, values, nulls, out);
}

void
delimited_write_encoded(FileWriter *arg, Span records)
{
	DelimitedFile *file = arg;

	Assert(file->pending.len == 0);
	write_records(file, records);
}

/*
 * What a record means depends on the file around it: on the number of fields
 * in a good row, and on the header that binds them to columns.
 */
void
delimited_append_copy_key(FormatReader *arg, StringInfo key)
{
	const DelimitedReader *reader = arg;
	const FileLayout *layout = &reader->layout;
	int nfields = layout->nfields + layout->trailing_delimiter;

	if (reader->window.options->last_column_takes_rest)
		nfields = Min(nfields, reader->window.table->ndata);
	appendStringInfo(key, "%010d", nfields);
	append_span(key, layout->header);
}

int64
delimited_measure_rows(FormatWriter *arg, FormatReader *from,
					   const Selection *rows)
{
	const DelimitedWriter *writer = arg;
	const DelimitedReader *reader = from;
	int64 size = 0;

	for (int i = 0; i < rows->count; i++)
	{
		Span record = row_text(&reader->index, rows->rows[i]);

		/* Bytes that were invalid in the encoding cannot be put back. */
		if (writer->encoding != NULL &&
			!encoding_can_hold(writer->encoding, record))
			return -1;
		size += record.len + 1;
	}
	return size;
}

void
delimited_copy_rows(FileWriter *arg, FormatReader *from, const Selection *rows)
{
	DelimitedFile *file = arg;
	const DelimitedReader *reader = from;
	Span header = reader->layout.header;

	/* The rows keep the header that says what their fields are. */
	if (file->writer->options->header_match &&
		!span_equal(file->header, header))
	{
		char *copy = MemoryContextAlloc(file->memory, header.len);

		Assert(file->text_size == 0 && file->pending.len == 0);
		file->header =
			span_make(memcpy(copy, header.data, header.len), header.len);
	}

	for (int i = 0; i < rows->count; i++)
	{
		append_span(&file->pending, row_text(&reader->index, rows->rows[i]));
		append_byte(&file->pending, '\n');
	}
	if (file->pending.len >= WRITE_SIZE)
		flush_pending(file);
}
