/*
 * infer.c
 *		Works out the header and the columns of a delimited file.
 *
 * The first row is a header if its fields are unlike the values below them.
 * Where the evidence points both ways, or neither, we ask the user.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "format/delimited/infer.h"
#include "format/delimited/sniff.h"
#include "table/columns.h"
#include "text/cursor.h"
#include "value/guess_type.h"

/* We look this many lines into a log for the names of its fields. */
#define MAX_DIRECTIVES 32

/* This is what a field says about whether its row is a header. */
typedef enum Evidence
{
	NO_EVIDENCE,
	TYPED_VALUE, /* a number, a date or the like */
	LIKE_VALUES,
	UNLIKE_VALUES,
	MISSING_WORD,  /* such as NULL or NaN, above values that are not text */
	LABEL_OF_TYPED /* text, above values that are not */
} Evidence;

/* Spreadsheets pad a title with delimiters to the width of the table. */
static bool
is_title(const DialectTrial *trial, const SampleRow *row)
{
	if (row->nfields != trial->nfields)
		return abs(row->nfields - trial->nfields) > 1 || row->nfields == 1 ||
			   trial->nfields == 1 ||
			   (row->nfields > trial->nfields &&
				row->fields[trial->nfields].len > 0) ||
			   row->fields[1].len == 0;
	for (int i = 1; i < row->nfields; i++)
		if (row->fields[i].len > 0)
			return false;
	return row->nfields > 1;
}

/*
 * Returns, as bits, some traits that the values of a text column tend to share
 * and that column names tend to lack.
 */
static unsigned
traits_of(Span text)
{
	unsigned traits = text.data[0] >= 'A' && text.data[0] <= 'Z';

	for (int i = 0; i < text.len; i++)
		traits |= (char_is_digit(text.data[i]) << 1) |
				  ((text.data[i] == '@') << 2) | ((text.data[i] == '/') << 3);
	return traits;
}

static bool
is_missing(const ColumnDesc *defaults, const TableDesc *table, Span text)
{
	for (int i = 0; i < defaults->nnull_values; i++)
		if (span_equal(text, defaults->null_values[i]))
			return true;
	return text.len == 0 || span_equal(text, span_from_string("\\N")) ||
		   (table->syntax.null_marker.data &&
			span_equal(text, table->syntax.null_marker));
}

static bool
is_infinity(Span text)
{
	(void) cursor_take_any(&text, "+-");
	return span_is_word(text, "inf") || span_is_word(text, "infinity");
}

/* Compare one field of a row with those below it. */
static Evidence
weigh_field(const DialectTrial *trial, int first, int field)
{
	const TableDesc *table = trial->table;
	Span name = trial->rows[first].fields[field];
	ColumnDesc defaults = column_defaults(table);
	TypeGuess *alone = type_guess_create(table, &defaults);
	TypeGuess *below = type_guess_create(table, &defaults);
	unsigned shared = ~0U;
	bool recurs = false;

	if (is_missing(&defaults, table, name))
		return name.len > 0 ? LIKE_VALUES : NO_EVIDENCE;

	for (int i = first + 1; i < trial->nrows; i++)
	{
		const SampleRow *row = &trial->rows[i];

		if (row->nfields != trial->nfields || field >= row->nfields ||
			is_missing(&defaults, table, row->fields[field]))
			continue;
		if (span_equal(row->fields[field], name))
			recurs = true;
		type_guess_add(below, row->fields[field]);
		shared &= traits_of(row->fields[field]);
	}

	type_guess_add(alone, name);
	if (type_guess_result(alone) != TEXTOID)
		return TYPED_VALUE;
	if (recurs)
		return LIKE_VALUES;
	if (type_guess_result(below) != TEXTOID)
		return is_missing_value_word(name) || is_infinity(name) ?
				   MISSING_WORD :
				   LABEL_OF_TYPED;
	if (shared != ~0U && (shared & ~traits_of(name)) != 0)
		return UNLIKE_VALUES;
	return char_is_digit(name.data[0]) ? LIKE_VALUES : NO_EVIDENCE;
}

static bool
is_header(const DialectTrial *trial, const TableFile *file, int first)
{
	bool names = false;
	bool values = false;

	/* Hive writes no header. */
	if (trial->options->delimiter.data[0] == '\001' && trial->nfields > 1)
		return false;

	for (int i = 0; i < trial->rows[first].nfields; i++)
	{
		Evidence evidence = weigh_field(trial, first, i);

		names |= evidence == LABEL_OF_TYPED || evidence == UNLIKE_VALUES;
		values |= evidence == TYPED_VALUE || evidence == LIKE_VALUES;
	}
	if (names == values)
		refuse_to_guess(file, "whether there is a header",
						"Set option \"header\" to 'true' or 'false'.");
	return names;
}

/*
 * If a row of units were taken for data, it would silently turn the columns
 * into text.  We suspect one if the row has no number or date at all, and has
 * text in columns that otherwise hold numbers or dates: in two of them, or in
 * one if the rest of the row is empty.
 */
static void
refuse_units(const DialectTrial *trial, const TableFile *file, int index)
{
	int labels = 0;
	int values = 0;

	if (index + 1 >= trial->nrows)
		return;
	for (int i = 0; i < trial->rows[index].nfields; i++)
	{
		Evidence evidence = weigh_field(trial, index, i);

		if (evidence == TYPED_VALUE)
			return;
		labels += evidence == LABEL_OF_TYPED || evidence == MISSING_WORD;
		values +=
			evidence != LABEL_OF_TYPED && trial->rows[index].fields[i].len > 0;
	}
	if (labels >= 2 || (labels == 1 && values == 0 && trial->nfields > 1))
		refuse_to_guess(
			file, "whether the second line is a row",
			"If it has units or more names, set option \"header\" to the number of lines above the data. If it stands for missing values, set option \"null_values\".");
}

/* Returns the index of the header among the rows, or -1 if there is none. */
static int
find_header(const DialectTrial *trial, const TableFile *file)
{
	const TableDesc *table = trial->table;
	const DelimitedOptions *options = trial->options;
	bool given = table_has_option(table, "header");
	int first = 0;

	if (given && !options->lines.header_match &&
		options->lines.header_lines == 0)
		return -1;
	while (first < trial->nrows && is_title(trial, &trial->rows[first]))
		first++;
	if (first == trial->nrows)
		first = 0;

	if (!options->lines.header_is_unchecked)
		refuse_units(trial, file, first + 1);
	if (options->lines.header_is_unchecked)
		return trial->rows[first].line <= options->lines.header_lines ? first :
																		-1;
	if (given && !options->lines.header_match)
	{
		if (first > 0 && trial->rows[0].nfields != trial->nfields)
			refuse_to_guess(
				file, "whether the first line is the header or a title",
				"Set option \"header\" to 'match', or to the number of lines above the data.");
		return 0;
	}
	if (given || is_header(trial, file, first))
		return first;

	if (trial->rows[0].nfields != trial->nfields)
		refuse_to_guess(
			file, "where the rows start",
			"Set option \"header\" to the number of lines above them, or set option \"delimiter\".");
	return -1;
}

/* A delimiter at the end of every line makes no column. */
static bool
last_field_is_unused(const DialectTrial *trial, int header, int nfields)
{
	for (int i = Max(header, 0); i < trial->nrows; i++)
		if (trial->rows[i].nfields >= nfields &&
			trial->rows[i].fields[nfields - 1].len > 0)
			return false;
	return nfields > 1;
}

/*
 * Columns are bound by name if every field has a name of its own, so that
 * later files may have them in another order.
 */
static bool
can_bind_by_name(const DialectTrial *trial, const InferredSchema *schema)
{
	if (trial->options->last_column_takes_rest)
		return false;
	for (int i = 0; i < schema->ncolumns; i++)
	{
		Span heading = schema->columns[i].heading;

		if (heading.len == 0)
			return false;
		for (int j = 0; j < i; j++)
			if (span_equal(heading, schema->columns[j].heading))
				return false;
	}
	return true;
}

static void
take_headings(InferredSchema *schema, const DialectTrial *trial,
			  const TableFile *file, int header)
{
	const SampleRow *row = &trial->rows[header];

	schema->ncolumns = Max(row->nfields, trial->nfields);
	while (last_field_is_unused(trial, header, schema->ncolumns))
		schema->ncolumns--;

	/* R leaves out the first column's name, and other programs the last's. */
	if (schema->ncolumns > row->nfields)
		refuse_to_guess(
			file, "which column the header leaves out",
			"List a column for each field, and set option \"header\" to 1.");

	schema->columns = palloc0(sizeof(InferredColumn) * schema->ncolumns);
	for (int i = 0; i < schema->ncolumns; i++)
		schema->columns[i].heading = row->fields[i];

	if (!table_has_option(trial->table, "header"))
	{
		schema->by_name = can_bind_by_name(trial, schema);
		schema->options =
			option_append(schema->options, "header",
						  schema->by_name ? "match" :
						  row->line == 1  ? "true" :
											psprintf("%d", row->line));
	}
}

static void
add_default(InferredSchema *schema, const TableDesc *table, const char *name,
			const char *value)
{
	if (!table_has_option(table, name))
		schema->options = option_append(schema->options, name, value);
}

/*
 * A W3C or Zeek log starts with lines of directives, one of which names the
 * fields.  Returns NULL for any other file.
 */
static InferredSchema *
infer_from_directives(Window *window)
{
	const TableDesc *table = window->table;
	Dialect by_line = {.delimiter = span_from_string("\n")};
	int nlines = window_peek(window, &by_line, MAX_DIRECTIVES, false);
	InferredSchema *schema = palloc0(sizeof(InferredSchema));
	Span names = {0};
	Span line = {0};

	for (int i = 0; i < nlines; i++)
	{
		line = window_record(window, i);
		if (cursor_peek(line) != '#')
			break;
		if (names.len == 0 && fields_directive_length(line) > 0)
		{
			names = line;
			(void) cursor_take(&names, fields_directive_length(line));
		}
	}
	if (names.len == 0 ||
		(table_has_option(table, "header") && !window->lines->header_match))
		return NULL;

	add_default(schema, table, "delimiter",
				memchr(line.data, '\t', line.len) ? "\\t" : " ");
	add_default(schema, table, "format", "text");
	add_default(schema, table, "null", "-");
	add_default(schema, table, "header", "match");
	schema->by_name = true;
	schema->columns = palloc0(sizeof(InferredColumn) * names.len);
	for (char *rest = pnstrdup(names.data, names.len); *rest != '\0';
		 rest += strspn(rest, " \t"))
	{
		int len = (int) strcspn(rest, " \t");

		schema->columns[schema->ncolumns++].heading = span_make(rest, len);
		rest += len;
	}
	return schema;
}

InferredSchema *
delimited_infer(const TableDesc *table, Store *store, const TableFile *file)
{
	InferredSchema *schema;
	Window window;
	DialectTrial *trial;
	int header;

	delimited_window_init(&window, table, reporter_create(table, store));
	window_open(&window, file,
				text_stream_open(table, store, file, 0,
								 Min(file->entry.size, WINDOW_CHUNK)),
				0, END_OF_FILE, WINDOW_CHUNK);
	schema = infer_from_directives(&window);
	trial = schema == NULL ? sniff_dialect(&window) : NULL;
	window_close(&window);
	if (trial == NULL || trial->nrows == 0)
		return schema;

	schema = palloc0(sizeof(InferredSchema));

	schema->options = trial->added;
	if (trial->has_spaced && !trial->has_unspaced &&
		!trial->options->trim_is_set && trial->options->kind != FORMAT_COPY)
		schema->options = option_append(schema->options, "trim", "true");

	/* A program that writes empty fields both ways means one to be NULL. */
	if (trial->has_hive_null && trial->options->kind == FORMAT_CSV &&
		!(trial->has_bare_empty && trial->has_quoted_empty) &&
		!table_has_option(table, "null"))
		schema->options = option_append(schema->options, "null", "\\N");
	schema->by_name = trial->options->lines.header_match;

	header = find_header(trial, file);
	if (header >= 0 && trial->rows[header].nfields + 1 >= trial->nfields)
		take_headings(schema, trial, file, header);
	else
	{
		schema->ncolumns = trial->nfields;
		schema->columns = palloc0(sizeof(InferredColumn) * schema->ncolumns);
	}
	return schema;
}
