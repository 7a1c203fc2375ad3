/*
 * writer.c
 *		Prints rows as JSON objects.
 */
#include "postgres.h"

#include "format/json/reader.h"
#include "format/json/writer.h"
#include "value/buffer.h"
#include "value/names.h"
#include "value/print_json.h"
#include "value/readback.h"

typedef struct KeyPrinter
{
	Span prefix; /* the key and its colon, after a comma if one is needed */
	ValuePrinter *value;
	ValueReader *reader;
} KeyPrinter;

typedef struct ObjectPrinter
{
	const TextWriter *writer;
	KeyPrinter *keys; /* by position */
} ObjectPrinter;

static void
print_row(void *arg, const Datum *values, const bool *nulls, StringInfo out)
{
	const ObjectPrinter *printer = arg;
	const TableDesc *table = printer->writer->table;
	EncodingCheck *encoding = printer->writer->encoding;

	append_byte(out, '{');
	for (int i = 0; i < table->ndata; i++)
	{
		const KeyPrinter *key = &printer->keys[i];
		int index = table->data[i]->attnum - 1;
		int start;

		append_span(out, key->prefix);
		start = out->len;
		if (!print_json_value(key->value, values[index], nulls[index], out))
			check_read_back(key->value, key->reader, text_since(out, start),
							true, values[index], false);
		if (encoding != NULL &&
			!encoding_can_hold(encoding, text_since(out, start)))
			refuse_value(
				key->value, values[index], nulls[index],
				psprintf("has a character that encoding %s lacks",
						 table->encoding),
				"Set option \"encoding\" to one that has it, such as UTF8.");
	}
	append_byte(out, '}');
}

FormatWriter *
json_begin_write(const TableDesc *table)
{
	TextWriter *writer = text_writer_create(table);
	ObjectPrinter *printer = palloc(sizeof(ObjectPrinter));

	printer->writer = writer;
	printer->keys = palloc(table->ndata * sizeof(KeyPrinter));
	for (int i = 0; i < table->ndata; i++)
	{
		const ColumnDesc *column = table->data[i];
		StringInfoData prefix;

		if (column->header_name != NULL)
			refuse_shared_keys(table, column);
		initStringInfo(&prefix);
		if (i > 0)
			append_byte(&prefix, ',');
		print_json_key(header_spelling(column), &prefix);
		printer->keys[i] = (KeyPrinter){text_since(&prefix, 0),
										value_printer_create(table, column),
										value_reader_create(table, column)};
	}

	writer->header = span_make("", 0);
	writer->printer = printer;
	writer->print_row = print_row;
	return writer;
}
