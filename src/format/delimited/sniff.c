/*
 * sniff.c
 *		Works out from a file's first lines the options that were not given.
 *
 * The lines are split in each way that the given options leave open, by the
 * scan's own tokenizer, and the way that makes the most of them equally wide
 * wins.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "value/guess_type.h"
#include "format/delimited/layout.h"
#include "format/delimited/sniff.h"
#include "table/columns.h"
#include "table/options.h"
#include "text/cursor.h"

#define SNIFF_RECORDS 200

/* The first two are never there by chance, and so win a tie. */
#define SNIFF_DELIMITERS "\001\t,;|"
#define UNMISTAKABLE_DELIMITERS 2

typedef struct Row
{
	int record; /* its number in the window */
	int line;	/* counts records but not comments, as option header does */
	int nfields;
	Span *fields; /* trimmed and unquoted */
} Row;

/* The first lines, split in one way. */
typedef struct Reading
{
	const TableDesc *table;
	const DelimitedOptions *options;
	List *added; /* the options that make it so */
	Row *rows;	 /* without blank lines and comments */
	int nrows;
	int nfields; /* the commonest width */
	int votes;	 /* how many rows have it */
	int score;

	bool is_accidental;	  /* the delimiter stands only within quotes */
	bool has_quoted;	  /* a field starts and ends with a quote */
	bool has_stray_quote; /* one has a quote, but is not quoted */
	bool has_hive_null;
	bool has_spaced;   /* a space follows a delimiter */
	bool has_unspaced; /* anything else does, but a quote */
} Reading;

/* What a field says about whether its row is a header. */
typedef enum Evidence
{
	NO_EVIDENCE,
	TYPED_VALUE, /* a number, a date or the like */
	LIKE_VALUES,
	UNLIKE_VALUES,
	LABEL_OF_TYPED /* text, above values that are not */
} Evidence;

static void
refuse(const TableFile *file, const char *question, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			errmsg("cannot tell %s in file \"%s\"", question, file->path),
			errhint("%s", hint));
}

static void
note_field(Reading *reading, Span raw, int index)
{
	Span text = span_trim(raw);
	char quote =
		(char) (reading->options->quote == NO_BYTE ? '"' :
													 reading->options->quote);

	if (text.len >= 2 && text.data[0] == quote &&
		text.data[text.len - 1] == quote)
		reading->has_quoted = true;
	else if (memchr(text.data, quote, text.len) != NULL)
		reading->has_stray_quote = true;
	if (span_equal(text, span_from_string("\\N")))
		reading->has_hive_null = true;
	if (index > 0 && raw.len > 0 && raw.data[0] != quote)
	{
		reading->has_spaced |= raw.data[0] == ' ';
		reading->has_unspaced |= raw.data[0] != ' ';
	}
}

static void
add_row(Reading *reading, const Window *window, const Dialect *dialect,
		int record, int line)
{
	Row *row = &reading->rows[reading->nrows];
	bool has_value = false;

	row->record = record;
	row->line = line;
	row->nfields = index_field_count(&window->index, window->text, record);
	row->fields = palloc(sizeof(Span) * row->nfields);
	for (int i = 0; i < row->nfields; i++)
	{
		Span field = plain_field(window, dialect, record, i);

		/* The window's buffer does not outlive the sniffing. */
		row->fields[i] = span_make(
			memcpy(palloc(field.len), field.data, field.len), field.len);
		has_value |= field.len > 0;
	}
	reading->nrows += has_value;
}

/* On a tie the wider wins: titles are narrow. */
static void
count_votes(Reading *reading)
{
	bool started = false;

	for (int i = 0; i < reading->nrows; i++)
	{
		int nfields = reading->rows[i].nfields;
		int votes = 0;

		for (int j = 0; j < reading->nrows; j++)
			votes += reading->rows[j].nfields == nfields;
		if (votes > reading->votes ||
			(votes == reading->votes && nfields > reading->nfields))
		{
			reading->votes = votes;
			reading->nfields = nfields;
		}
	}

	/* Rows of another width count against it, except for titles at the top. */
	reading->score = 0;
	for (int i = 0; i < reading->nrows; i++)
	{
		bool fits = reading->rows[i].nfields == reading->nfields;

		started |= fits;
		reading->score += fits ? 1 : started ? -1 : 0;
	}
}

static Reading *
read_lines(Window *window, List *added)
{
	const DelimitedOptions *given = window->options;
	TableDesc *table =
		table_from_options(list_concat_copy(window->table->options, added));
	Reading *reading = palloc0(sizeof(Reading));
	Layout layout;
	int nrecords;
	int line = 0;

	reading->added = added;
	table->format = window->table->format;
	table->format_options = delimited_parse_options(table, &table->syntax);
	reading->table = table;
	reading->options = table->format_options;
	layout_init(&layout, reading->table);
	nrecords = window_peek(window, &layout.dialect, SNIFF_RECORDS, false);

	reading->rows = palloc(sizeof(Row) * (nrecords + 1));
	for (int i = 0; i < nrecords; i++)
	{
		Span record = index_record(&window->index, window->text, i);

		if (given->comment.len > 0 && span_starts_with(record, given->comment))
			continue;
		add_row(reading, window, &layout.dialect, i, ++line);
	}
	count_votes(reading);

	for (int i = 0; i < reading->nrows; i++)
	{
		const Row *row = &reading->rows[i];

		if (row->nfields != reading->nfields)
			continue;
		for (int field = 0; field < row->nfields; field++)
			note_field(reading,
					   index_field(&window->index, &layout.dialect,
								   window->text, row->record, field),
					   field);
	}
	return reading;
}

/*
 * CSV, unless there are signs of Hive's text: its delimiter, its NULL, its
 * escapes, or quotes that do not quote.
 */
static Reading *
read_with_delimiter(Window *window, List *added)
{
	const DelimitedOptions *given = window->options;
	Reading *text;
	Reading *csv;

	if (given->format_is_set)
		return read_lines(window, added);

	text =
		read_lines(window, option_append(list_copy(added), "format", "text"));
	if (text->options->delimiter.data[0] == '\001' ||
		given->escape != NO_BYTE || given->separators_are_set ||
		memchr(text->options->delimiter.data, '"',
			   text->options->delimiter.len))
		return text;

	csv = read_lines(window, option_append(list_copy(added), "format", "csv"));
	text->is_accidental =
		text->nfields > 1 && csv->nfields == 1 && csv->votes == text->nrows;
	if (csv->has_stray_quote || (csv->has_hive_null && !csv->has_quoted))
		return csv->has_quoted && csv->votes >= text->votes ? csv : text;
	return csv;
}

static Reading *
try_delimiter(Window *window, const char *delimiter)
{
	return read_with_delimiter(
		window, option_append(NIL, "delimiter",
							  option_spell_bytes(span_make(delimiter, 1))));
}

/* A delimiter cannot be one that another option has taken. */
static bool
is_taken(const TableDesc *table, char byte)
{
	const DelimitedOptions *options = table->format_options;
	return byte == options->quote || byte == options->escape ||
		   (options->separators_are_set &&
			memchr(table->syntax.separators, byte, 2)) ||
		   (table->syntax.null_marker.len > 0 &&
			memchr(table->syntax.null_marker.data, byte,
				   table->syntax.null_marker.len));
}

/* Their commas and quotes would pass for those of CSV. */
static void
refuse_json_lines(Window *window)
{
	const Reading *lines = try_delimiter(window, SNIFF_DELIMITERS);

	for (int i = 0; i < lines->nrows; i++)
	{
		Span line = lines->rows[i].fields[0];

		if (lines->rows[i].nfields > 1 || line.data[0] != '{' ||
			line.data[line.len - 1] != '}' ||
			memchr(line.data, ':', line.len) == NULL)
			return;
	}
	if (lines->nrows > 0)
		refuse(
			window->file, "what the columns are",
			"For a JSON document on each line, declare one column of type jsonb.");
}

static Reading *
choose_reading(Window *window)
{
	const char *delimiters = SNIFF_DELIMITERS;
	Reading *best = NULL;
	Reading *whole_lines = NULL;
	int best_index = 0;
	bool tied = false;

	if (window->options->delimiter_is_set)
		return read_with_delimiter(window, NIL);
	if (!is_taken(window->table, delimiters[0]))
		refuse_json_lines(window);

	for (int i = 0; delimiters[i] != '\0'; i++)
	{
		Reading *reading;

		if (is_taken(window->table, delimiters[i]))
			continue;
		reading = try_delimiter(window, &delimiters[i]);
		if (reading->is_accidental)
			continue;

		/* For one column, any delimiter will do that splits no line. */
		if (reading->nfields <= 1 && reading->votes == reading->nrows &&
			(whole_lines == NULL ||
			 (delimiters[i] == ',' && reading->options->kind != FORMAT_TEXT)))
			whole_lines = reading;
		if (reading->nfields <= 1)
			continue;

		if (best == NULL || reading->score > best->score)
		{
			best = reading;
			best_index = i;
			tied = false;
		}
		else if (reading->score == best->score &&
				 best_index >= UNMISTAKABLE_DELIMITERS)
			tied = true;
	}

	if (tied || (best == NULL && whole_lines == NULL))
		refuse(window->file, "what separates the fields",
			   "Set option \"delimiter\".");
	return best != NULL ? best : whole_lines;
}

/* Spreadsheets pad a title with delimiters to the width of the table. */
static bool
is_title(const Reading *reading, const Row *row)
{
	if (row->nfields != reading->nfields)
		return abs(row->nfields - reading->nfields) > 1 || row->nfields == 1 ||
			   reading->nfields == 1 ||
			   (row->nfields > reading->nfields &&
				row->fields[reading->nfields].len > 0) ||
			   row->fields[1].len == 0;
	for (int i = 1; i < row->nfields; i++)
		if (row->fields[i].len > 0)
			return false;
	return row->nfields > 1;
}

/* Traits that the values of a column of text tend to share, and names lack. */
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
is_missing(const ColumnDesc *spelling, const TableDesc *table, Span text)
{
	for (int i = 0; i < spelling->nnull_values; i++)
		if (span_equal(text, spelling->null_values[i]))
			return true;
	return text.len == 0 || span_equal(text, span_from_string("\\N")) ||
		   (table->syntax.null_marker.data &&
			span_equal(text, table->syntax.null_marker));
}

/* Compare one field of a row with those below it. */
static Evidence
judge_field(const Reading *reading, int first, int field)
{
	const TableDesc *table = reading->table;
	Span name = reading->rows[first].fields[field];
	ColumnDesc spelling = column_defaults(table);
	TypeGuess *alone = type_guess_create(table, &spelling);
	TypeGuess *below = type_guess_create(table, &spelling);
	unsigned shared = ~0U;
	bool recurs = false;

	if (is_missing(&spelling, table, name))
		return name.len > 0 ? LIKE_VALUES : NO_EVIDENCE;

	for (int i = first + 1; i < reading->nrows; i++)
	{
		const Row *row = &reading->rows[i];

		if (row->nfields != reading->nfields || field >= row->nfields ||
			is_missing(&spelling, table, row->fields[field]))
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
		return LABEL_OF_TYPED;
	if (shared != ~0U && (shared & ~traits_of(name)) != 0)
		return UNLIKE_VALUES;
	return char_is_digit(name.data[0]) ? LIKE_VALUES : NO_EVIDENCE;
}

static bool
is_header(const Reading *reading, const TableFile *file, int first)
{
	bool names = false;
	bool values = false;

	/* Hive writes none. */
	if (reading->options->delimiter.data[0] == '\001' && reading->nfields > 1)
		return false;

	for (int i = 0; i < reading->rows[first].nfields; i++)
	{
		Evidence evidence = judge_field(reading, first, i);

		names |= evidence == LABEL_OF_TYPED || evidence == UNLIKE_VALUES;
		values |= evidence == TYPED_VALUE || evidence == LIKE_VALUES;
	}
	if (names == values)
		refuse(file, "whether there is a header",
			   "Set option \"header\" to 'true' or 'false'.");
	return names;
}

/*
 * Taken for data, a row of units would quietly turn the columns into text.  It
 * has no number or date in any column of those, and something else in two.
 */
static void
refuse_units(const Reading *reading, const TableFile *file, int index)
{
	int labels = 0;

	if (index + 1 >= reading->nrows)
		return;
	for (int i = 0; i < reading->rows[index].nfields; i++)
	{
		Evidence evidence = judge_field(reading, index, i);

		if (evidence == TYPED_VALUE)
			return;
		labels += evidence == LABEL_OF_TYPED;
	}
	if (labels >= 2)
		refuse(
			file, "whether the second line is a row",
			"If it has units or more names, set option \"header\" to the number of lines above the data. If it stands for missing values, set option \"null_values\".");
}

/* The header among the rows, or -1. */
static int
find_header(const Reading *reading, const TableFile *file)
{
	const TableDesc *table = reading->table;
	const DelimitedOptions *options = reading->options;
	bool given = table_has_option(table, "header");
	int first = 0;

	if (given && !options->header_match && options->header_lines == 0)
		return -1;
	while (first < reading->nrows && is_title(reading, &reading->rows[first]))
		first++;
	if (first == reading->nrows)
		first = 0;

	if (options->header_lines <= 1)
		refuse_units(reading, file, first + 1);
	if (given && !options->header_match)
	{
		if (options->header_lines == 1 && first > 0 &&
			reading->rows[0].nfields != reading->nfields)
			refuse(
				file, "whether the first line is the header or a title",
				"Set option \"header\" to 'match', or to the number of lines above the data.");

		/* Blank lines above a header of one line do not count. */
		if (options->header_lines == 1)
			return 0;
		return reading->rows[first].line <= options->header_lines ? first : -1;
	}
	if (given || is_header(reading, file, first))
		return first;

	if (reading->rows[0].nfields != reading->nfields)
		refuse(
			file, "where the rows start",
			"Set option \"header\" to the number of lines above them, or set option \"delimiter\".");
	return -1;
}

/* A delimiter at the end of every line makes no column. */
static bool
last_field_is_unused(const Reading *reading, int header, int nfields)
{
	for (int i = Max(header, 0); i < reading->nrows; i++)
		if (reading->rows[i].nfields >= nfields &&
			reading->rows[i].fields[nfields - 1].len > 0)
			return false;
	return nfields > 1;
}

Sniffed *
sniff_file(const TableDesc *table, Store *store, const TableFile *file)
{
	const DelimitedOptions *options = table->format_options;
	Sniffed *result = palloc0(sizeof(Sniffed));
	Window window;
	Reading *reading;
	int header;

	window_init(&window, table, reporter_create(table, store));
	window_open(&window, file,
				text_stream_open(table, store, file, 0,
								 Min(file->entry.size, WINDOW_CHUNK)),
				0, PG_INT64_MAX, WINDOW_CHUNK);
	reading = choose_reading(&window);
	window_close(&window);
	if (reading->nrows == 0)
		return NULL;

	result->options = reading->added;
	if (reading->has_spaced && !reading->has_unspaced && !options->trim_is_set)
		result->options = option_append(result->options, "trim", "true");
	if (reading->has_hive_null && reading->options->kind == FORMAT_CSV &&
		!table_has_option(table, "null"))
		result->options = option_append(result->options, "null", "\\N");

	header = find_header(reading, file);
	result->nfields = reading->nfields;
	if (header >= 0 && reading->rows[header].nfields + 1 >= reading->nfields)
	{
		const Row *row = &reading->rows[header];

		result->nfields = Max(row->nfields, reading->nfields);
		result->names = palloc0(sizeof(Span) * result->nfields);
		memcpy(result->names, row->fields, sizeof(Span) * row->nfields);
		result->header_lines = row->line;
		while (last_field_is_unused(reading, header, result->nfields))
			result->nfields--;

		/* R leaves out the first column's name, and others the last's. */
		if (result->nfields > row->nfields)
			refuse(file, "which column the header leaves out",
				   "List the columns.");
	}
	return result;
}
