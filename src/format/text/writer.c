/*
 * writer.c
 *		Writes the files of the text formats.
 *
 * Records come here in UTF-8, either printed from values or copied from
 * another file.  We add the header and footer lines that the table expects,
 * convert the encoding, and compress.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "format/settings.h"
#include "format/text/reader.h"
#include "format/text/writer.h"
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

/* This is the FileWriter of the text formats. */
typedef struct TextFile
{
	const TextWriter *writer;
	MemoryContext memory;
	Span header; /* the record to use for header and footer lines */
	StringInfoData pending;

	Transcoder *transcoder; /* NULL for UTF-8 */
	StringInfoData transcoded;
	Encoder *encoder;
	int64 text_size; /* written so far */
	int64 text_limit;
} TextFile;

TextWriter *
text_writer_create(const TableDesc *table)
{
	TextWriter *writer = palloc0(sizeof(TextWriter));

	writer->table = table;
	if (table->encoding != NULL)
		writer->encoding = encoding_check_create(table->encoding);
	return writer;
}

static void
write_to_store(void *out, const char *data, size_t size)
{
	if (size > 0)
		store_write(out, data, size);
}

static void
write_text(TextFile *file, Span text)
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
write_header_lines(TextFile *file, int count, bool to_match)
{
	Span comment = line_options(file->writer->table)->comment;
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
text_begin_file(FormatWriter *writer, StoreWriter *out, Codec codec)
{
	TextFile *file = palloc0(sizeof(TextFile));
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
write_records(TextFile *file, Span records)
{
	const LineOptions *options = line_options(file->writer->table);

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
flush_pending(TextFile *file)
{
	write_records(file, text_since(&file->pending, 0));
	resetStringInfo(&file->pending);
}

void
text_end_file(FileWriter *arg)
{
	TextFile *file = arg;

	flush_pending(file);
	Assert(file->text_size > 0);
	write_header_lines(file, line_options(file->writer->table)->footer_lines,
					   false);
	if (file->transcoder != NULL)
		write_text(file, span_make(NULL, 0));
	encoder_end(file->encoder);
}

bool
text_file_is_full(const FileWriter *arg)
{
	const TextFile *file = arg;

	return file->text_size >= file->text_limit;
}

void
text_write_row(FileWriter *arg, const Datum *values, const bool *nulls)
{
	TextFile *file = arg;

	text_encode_row(unconstify(TextWriter *, file->writer), values, nulls,
					&file->pending);
	if (file->pending.len >= WRITE_SIZE)
		flush_pending(file);
}

void
text_encode_row(FormatWriter *arg, const Datum *values, const bool *nulls,
				StringInfo out)
{
	const TextWriter *writer = arg;
	int start = out->len;

	writer->print_row(writer->printer, values, nulls, out);
	append_byte(out, '\n');

	if (unlikely(out->len - start > scan_max_line_size * (int64) 1024))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("row is too long to be read back from table \"%s\"",
					   writer->table->name),
				errdetail("It takes %d bytes.", out->len - start),
				errhint("Raise hivefdw.max_line_size, also for readers."));
}

void
text_write_encoded(FileWriter *arg, Span records)
{
	TextFile *file = arg;

	flush_pending(file);
	write_records(file, records);
}

int64
text_measure_rows(FormatWriter *arg, FormatReader *from, const Selection *rows)
{
	const TextWriter *writer = arg;
	const FieldSource *source = &((const TextReader *) from)->source;
	int64 size = 0;

	for (int i = 0; i < rows->count; i++)
	{
		Span record = source->row_text(source->arg, rows->rows[i]);

		/* Bytes that were invalid in the encoding cannot be put back. */
		if (writer->encoding != NULL &&
			!encoding_can_hold(writer->encoding, record))
			return -1;
		size += record.len + 1;
	}
	return size;
}

void
text_set_header(FileWriter *arg, Span header)
{
	TextFile *file = arg;
	char *copy;

	if (span_equal(file->header, header))
		return;
	Assert(file->text_size == 0 && file->pending.len == 0);
	copy = MemoryContextAlloc(file->memory, header.len);
	file->header =
		span_make(memcpy(copy, header.data, header.len), header.len);
}

void
text_copy_rows(FileWriter *arg, FormatReader *from, const Selection *rows)
{
	TextFile *file = arg;
	const FieldSource *source = &((const TextReader *) from)->source;

	for (int i = 0; i < rows->count; i++)
	{
		append_span(&file->pending,
					source->row_text(source->arg, rows->rows[i]));
		append_byte(&file->pending, '\n');
	}
	if (file->pending.len >= WRITE_SIZE)
		flush_pending(file);
}
