/*
 * print_row.c
 *		Prints a row's data columns as a record, in UTF-8.
 *
 * Most values need no quotes, no escapes and no check, and are printed
 * straight into the buffer.  The others go to print_field().
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "format/delimited/print_field.h"
#include "format/delimited/print_row.h"
#include "value/print_plain.h"

typedef enum PrintPath
{
	PRINT_SLOWLY,
	PRINT_PLAIN,
	PRINT_STRING
} PrintPath;

typedef struct ColumnPrinter
{
	PrintPath path;
	int index;	 /* attnum - 1 */
	Span prefix; /* the delimiter and dropped fields before it */
	const TypeDesc *type;
	bool may_be_marker; /* PRINT_PLAIN */
	uint32 max_bytes;	/* PRINT_STRING */

	/*
	 * These are the fields for NULL and for '', once print_field() has
	 * accepted them.
	 */
	Span null_field;
	Span empty_field;

	FieldPrinter field;
} ColumnPrinter;

struct RowPrinter
{
	const TableDesc *table;
	MemoryContext context;
	ColumnPrinter *columns;
	Span suffix; /* the dropped fields after the last column */
	SpecialBytes special;
	bool starts_marker[256]; /* the first bytes of all null markers */
};

static bool
alphabet_has(const char *alphabet, int byte)
{
	return byte > 0 && strchr(alphabet, byte) != NULL;
}

static PrintPath
choose_path(const ValuePrinter *value, bool ascii_is_safe)
{
	const TableDesc *table = value->table;
	const DelimitedOptions *options = table->format_options;
	const char *alphabet = plain_alphabet(value->type);

	if (!ascii_is_safe ||
		(table->syntax.as_copy && value->type->class == TYPE_BOOL))
		return PRINT_SLOWLY;
	if (type_is_string(value->type))
		return PRINT_STRING;
	if (!value->plain_is_safe || value->own_decimal_point ||
		alphabet_has(alphabet, options->delimiter.data[0]) ||
		alphabet_has(alphabet, options->quote) ||
		alphabet_has(alphabet, options->escape))
		return PRINT_SLOWLY;
	return PRINT_PLAIN;
}

static void
note_marker(RowPrinter *printer, Span marker)
{
	if (marker.len > 0)
		printer->starts_marker[(unsigned char) marker.data[0]] = true;
}

static bool
may_start_marker(const RowPrinter *printer, const char *alphabet)
{
	for (; *alphabet != '\0'; alphabet++)
	{
		if (printer->starts_marker[(unsigned char) *alphabet])
			return true;
	}
	return false;
}

static bool
holds_ascii(EncodingCheck *encoding)
{
	char ascii[127];

	for (size_t i = 0; i < sizeof(ascii); i++)
		ascii[i] = (char) (i + 1);
	return encoding == NULL ||
		   encoding_can_hold(encoding, span_make(ascii, sizeof(ascii)));
}

/*
 * Returns the text between two fields, either of which may lie just outside
 * the row.  Dropped fields are empty, unless that would merge them away.
 */
static Span
text_between(const TableDesc *table, int before, int after)
{
	const DelimitedOptions *options = table->format_options;
	StringInfoData out;

	initStringInfo(&out);
	for (int field = before + 1; field <= Min(after, table->nfields - 1);
		 field++)
	{
		if (field > 0)
			append_span(&out, options->delimiter);
		if (field < after && options->merges_delimiters)
			append_byte(&out, '-');
	}
	return text_since(&out, 0);
}

RowPrinter *
row_printer_create(const TableDesc *table, EncodingCheck *encoding)
{
	const DelimitedOptions *options = table->format_options;
	RowPrinter *printer = palloc0(sizeof(RowPrinter));
	bool ascii_is_safe = holds_ascii(encoding);
	int previous = -1;
	int special[] = {(unsigned char) options->delimiter.data[0],
					 options->kind == FORMAT_COPY ? '\t' : options->quote,
					 options->escape};

	printer->table = table;
	printer->context = CurrentMemoryContext;
	special_bytes_init(&printer->special, special,
					   encoding != NULL || GetDatabaseEncoding() != PG_UTF8);
	note_marker(printer, table->syntax.null_marker);

	printer->columns = palloc0(sizeof(ColumnPrinter) * table->ndata);
	for (int i = 0; i < table->ndata; i++)
	{
		const ColumnDesc *desc = table->data[i];
		ColumnPrinter *column = &printer->columns[i];

		field_printer_init(&column->field, table, desc, encoding,
						   ascii_is_safe ? &printer->special : NULL);
		column->path = choose_path(column->field.value, ascii_is_safe);
		column->index = desc->attnum - 1;
		column->prefix = text_between(table, previous, desc->field);
		previous = desc->field;
		column->type = desc->type;
		column->max_bytes = (uint32) desc->type->max_chars;
		for (int j = 0; j < desc->nnull_values; j++)
			note_marker(printer, desc->null_values[j]);
		column->may_be_marker =
			column->path == PRINT_PLAIN &&
			may_start_marker(printer, plain_alphabet(desc->type));
	}
	printer->suffix = text_between(table, previous, table->nfields);
	return printer;
}

/* Append a field that is the same each time, working it out only once. */
static void
print_constant(RowPrinter *printer, ColumnPrinter *column, Span *known,
			   Datum value, bool isnull, StringInfo out)
{
	int start = out->len;
	char *copy;

	if (likely(known->data != NULL))
	{
		append_span(out, *known);
		return;
	}
	print_field(&column->field, value, isnull, false, out);
	copy = MemoryContextAlloc(printer->context, out->len - start);
	memcpy(copy, out->data + start, out->len - start);
	*known = span_make(copy, out->len - start);
}

/* This does for a string what print_plain() does for other types. */
static inline char *
print_plain_string(const RowPrinter *printer, const ColumnPrinter *column,
				   Span text, StringInfo out)
{
	char *at = buffer_room(out, text.len);

	if (copy_finding_special(at, text, &printer->special) ||
		(uint32) text.len > column->max_bytes ||
		(printer->table->syntax.trim && span_trim(text).len < text.len) ||
		(printer->starts_marker[(unsigned char) text.data[0]] &&
		 is_null_marker(column->field.value, text)))
		return NULL;
	return at + text.len;
}

static inline void
append_value(RowPrinter *printer, ColumnPrinter *column, Datum value,
			 StringInfo out)
{
	const char *end = NULL;

	if (column->path == PRINT_PLAIN)
	{
		end = print_plain(out, column->type, value);
		if (unlikely(column->may_be_marker) && end != NULL &&
			is_null_marker(column->field.value,
						   span_make(out->data + out->len,
									 (int) (end - out->data) - out->len)))
			end = NULL;
	}
	else if (column->path == PRINT_STRING)
	{
		Span text = varlena_span(value);

		if (text.len == 0)
		{
			print_constant(printer, column, &column->empty_field, value, false,
						   out);
			return;
		}
		end = print_plain_string(printer, column, text, out);
	}

	if (likely(end != NULL))
		out->len = (int) (end - out->data);
	else
		print_field(&column->field, value, false, false, out);
}

/* Append the fields from "first" on, with their delimiters. */
static void
print_fields(RowPrinter *printer, int first, const Datum *values,
			 const bool *nulls, StringInfo out)
{
	ColumnPrinter *columns = printer->columns;
	int count = printer->table->ndata;

	for (int i = first; i < count; i++)
	{
		ColumnPrinter *column = &columns[i];

		if (column->prefix.len > 0)
			append_span(out, column->prefix);
		if (nulls[column->index])
			print_constant(printer, column, &column->null_field, (Datum) 0,
						   true, out);
		else
			append_value(printer, column, values[column->index], out);
	}
	if (unlikely(printer->suffix.len > 0))
		append_span(out, printer->suffix);
}

static bool
starts_comment(const TableDesc *table, const StringInfoData *out, int start)
{
	return is_comment(line_options(table), text_since(out, start));
}

/* Print again a record that would be skipped as a comment. */
static void
avoid_comment(RowPrinter *printer, const Datum *values, const bool *nulls,
			  StringInfo out, int start)
{
	ColumnPrinter *first = &printer->columns[0];
	Datum value = values[first->index];
	bool isnull = nulls[first->index];

	out->len = start;
	append_span(out, first->prefix);
	print_field(&first->field, value, isnull, true, out);
	print_fields(printer, 1, values, nulls, out);
	if (starts_comment(printer->table, out, start))
		refuse_value(
			first->field.value, value, isnull, "would make its row a comment",
			"Set option \"escape\", use format 'csv', or change option \"comment\".");
}

void
print_row(void *arg, const Datum *values, const bool *nulls, StringInfo out)
{
	RowPrinter *printer = arg;
	const TableDesc *table = printer->table;
	int start = out->len;

	print_fields(printer, 0, values, nulls, out);
	if (unlikely(starts_comment(table, out, start)) && table->ndata > 0)
		avoid_comment(printer, values, nulls, out, start);
}
