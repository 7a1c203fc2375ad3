/*
 * output.c
 *		Records in, staged files of one partition out.
 *
 * This adds what a file has around its records, then converts the encoding and
 * compresses.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "format/delimited/options.h"
#include "write/output.h"
#include "codec/transcode.h"

/*
 * The text after which we start another file.  A compressed file is read by
 * one worker, here and in Hadoop, so a big table needs many.
 */
#define PLAIN_FILE_LIMIT ((int64) 1024 * 1024 * 1024)
#define COMPRESSED_FILE_LIMIT ((int64) 128 * 1024 * 1024)

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct Output
{
	const TableDesc *table;
	StageOperation *operation;
	const char *partition;
	Span header;
	MemoryContext context;
	MemoryContextCallback uncounter;

	Transcoder *transcoder; /* NULL for UTF-8 */
	StringInfoData transcoded;

	/* The current file, if "encoder" is set. */
	StoreWriter *file;
	Encoder *encoder;
	int64 text_size;
};

static int live_outputs;

static void
uncount(void *arg)
{
	live_outputs--;
}

int
output_count(void)
{
	return live_outputs;
}

Output *
output_begin(const TableDesc *table, StageOperation *operation,
			 const char *partition, Span header)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw output", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	Output *output = palloc0(sizeof(Output));

	output->table = table;
	output->operation = operation;
	output->partition = partition;
	output->header = header;
	output->context = context;
	output->uncounter.func = uncount;
	MemoryContextRegisterResetCallback(context, &output->uncounter);
	live_outputs++;

	if (table->encoding != NULL)
	{
		output->transcoder = transcoder_create(table->encoding, "UTF-8");
		initStringInfo(&output->transcoded);
	}
	MemoryContextSwitchTo(outer);
	return output;
}

static void
write_to_store(void *file, const char *data, size_t size)
{
	if (size > 0)
		store_write(file, data, size);
}

static void
write_text(Output *output, Span text)
{
	output->text_size += text.len;
	if (output->transcoder != NULL)
	{
		resetStringInfo(&output->transcoded);
		if (!transcode(output->transcoder, text, &output->transcoded))
			ereport(
				ERROR, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
				errmsg("cannot write to table \"%s\" in encoding %s",
					   output->table->name, output->table->encoding),
				errdetail(
					"A column name or a delimiter has a character that the encoding lacks."),
				errhint(
					"Set option \"encoding\" to one that has it, such as UTF8."));
		text = span_make(output->transcoded.data, output->transcoded.len);
	}
	encoder_write(output->encoder, text.data, text.len);
}

/*
 * Lines that readers drop.  Blank lines and comments might go uncounted,
 * though "match" finds its header in a comment too.
 */
static void
write_header_lines(Output *output, int count, bool to_match)
{
	Span comment = delimited_options(output->table)->comment;
	Span line = output->header;

	if (span_trim(line).len == 0 ||
		(!to_match && comment.len > 0 && span_starts_with(line, comment)))
		line = span_from_string(
			comment.len > 0 && comment.data[0] == '_' ? "-" : "_");

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		write_text(output, line);
		write_text(output, span_from_string("\n"));
	}
}

static void
open_file(Output *output, Span first_records)
{
	const TableDesc *table = output->table;
	const DelimitedOptions *options = delimited_options(table);
	MemoryContext outer = MemoryContextSwitchTo(output->context);
	int header_lines = options->header_match ? 1 : options->header_lines;
	Span mark = span_from_string(BYTE_ORDER_MARK);
	char *extension =
		psprintf("%s%s", options->kind == FORMAT_TEXT ? ".txt" : ".csv",
				 codec_extension(table->compression));

	output->file =
		stage_add_file(output->operation, output->partition, extension);
	output->encoder =
		encoder_begin(table->compression, write_to_store, output->file);
	output->text_size = 0;
	MemoryContextSwitchTo(outer);

	/* Readers drop one mark, so one that is data needs another before it. */
	if (header_lines == 0 && span_starts_with(first_records, mark))
		write_text(output, mark);
	write_header_lines(output, header_lines, options->header_match);
}

static void
close_file(Output *output)
{
	write_header_lines(output, delimited_options(output->table)->footer_lines,
					   false);
	if (output->transcoder != NULL)
		write_text(output, span_make(NULL, 0));
	encoder_end(output->encoder);
	output->encoder = NULL;
	store_end_write(output->file);
}

void
output_write(Output *output, Span records)
{
	int64 limit = output->table->compression == CODEC_NONE ?
					  PLAIN_FILE_LIMIT :
					  COMPRESSED_FILE_LIMIT;

	if (records.len == 0)
		return;
	if (output->encoder == NULL)
		open_file(output, records);
	write_text(output, records);
	if (output->text_size >= limit)
		close_file(output);
}

void
output_end(Output *output)
{
	if (output->encoder != NULL)
		close_file(output);
	MemoryContextDelete(output->context);
}
