/*
 * estimate.c
 *		Estimates the length of a table's lines, for the planner.
 */
#include "postgres.h"

#include "format/text/estimate.h"
#include "text/tokenizer.h"

/* A file smaller than this is not worth opening to measure its lines. */
#define LINE_SAMPLE_MIN_FILE (64 * 1024)
#define LINE_SAMPLE_SIZE (16 * 1024)

/* We expect a number or a date, and a string, to take this many bytes. */
#define TYPICAL_VALUE_LENGTH 6
#define TYPICAL_STRING_LENGTH 16

static double
guess_line_length(const TableDesc *table)
{
	double length = 1;

	for (int i = 0; i < table->ndata; i++)
		length +=
			table->syntax.delimiter.len +
			(type_is_string(table->data[i]->type) ? TYPICAL_STRING_LENGTH :
													TYPICAL_VALUE_LENGTH);
	return length;
}

double
estimate_line_length(const TableDesc *table, Store *store,
					 const TableFile *file)
{
	char sample[LINE_SAMPLE_SIZE];
	StoreReader *reader;
	Span text;
	size_t lines;

	if (file == NULL || file->codec != CODEC_NONE || !store_is_local(store) ||
		file->entry.size < LINE_SAMPLE_MIN_FILE)
		return guess_line_length(table);

	/* We look at the middle of the file, where there is no header. */
	reader = store_begin_read(store, &file->entry, file->entry.size / 2,
							  sizeof(sample));
	text = span_make(sample, (int) store_read(reader, sample, sizeof(sample)));
	store_end_read(reader);

	lines = count_byte(best_simd_level(), text, '\n');
	if (lines == 0)
		lines = count_byte(best_simd_level(), text, '\r');
	return (double) text.len / (double) Max(lines, 1);
}
