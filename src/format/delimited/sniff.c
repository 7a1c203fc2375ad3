/*
 * sniff.c
 *		Works out a file's delimiter and quoting from its first lines.
 *
 * We split the lines in each way that the given options leave open, with the
 * scan's own tokenizer.  The way that gives the most lines the same number of
 * fields wins.
 */
#include "postgres.h"

#include "format/delimited/sniff.h"
#include "text/quoting.h"

#define SNIFF_RECORDS 200

/* The first two of these are never in a file by chance, so they win a tie. */
#define SNIFF_DELIMITERS "\001\t,;|"
#define UNMISTAKABLE_DELIMITERS 2

void
refuse_to_guess(const TableFile *file, const char *question, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			errmsg("cannot tell %s in file \"%s\"", question, file->path),
			errhint("%s", hint));
}

static void
note_field(DialectTrial *trial, Span raw, int index)
{
	Span text = span_trim(raw);
	char quote =
		(char) (trial->options->quote == NO_BYTE ? '"' :
												   trial->options->quote);

	if (text.len >= 2 && text.data[0] == quote &&
		text.data[text.len - 1] == quote)
		trial->has_quoted = true;
	else if (memchr(text.data, quote, text.len) != NULL)
		trial->has_stray_quote = true;
	if (span_equal(text, span_from_string("\\N")))
		trial->has_hive_null = true;
	trial->has_bare_empty |= text.len == 0;
	trial->has_quoted_empty |=
		text.len == 2 && text.data[0] == quote && text.data[1] == quote;

	if (index > 0 && raw.len > 0 && raw.data[0] != quote)
	{
		trial->has_spaced |= raw.data[0] == ' ';
		trial->has_unspaced |= raw.data[0] != ' ';
	}
}

static void
add_row(DialectTrial *trial, const Window *window, const Dialect *dialect,
		int record, int line)
{
	SampleRow *row = &trial->rows[trial->nrows];
	bool has_value = false;

	row->record = record;
	row->line = line;
	row->nfields = window_field_count(window, record);
	row->fields = palloc(sizeof(Span) * row->nfields);
	for (int i = 0; i < row->nfields; i++)
	{
		Span field = plain_field(window, dialect, record, i);

		trial->has_quote_fault |=
			dialect->quoting != QUOTING_NONE &&
			find_quote_fault(dialect, index_field(&window->index, dialect,
												  window->text, record, i)) !=
				QUOTES_SOUND;

		/* The window's buffer does not outlive the sniffing. */
		row->fields[i] = span_make(
			memcpy(palloc(field.len), field.data, field.len), field.len);
		has_value |= field.len > 0;
	}
	trial->nrows += has_value;
}

/*
 * Find the commonest number of fields.  On a tie the larger number wins,
 * because titles have few fields.
 */
static void
count_votes(DialectTrial *trial)
{
	bool started = false;

	for (int i = 0; i < trial->nrows; i++)
	{
		int nfields = trial->rows[i].nfields;
		int votes = 0;

		for (int j = 0; j < trial->nrows; j++)
			votes += trial->rows[j].nfields == nfields;
		if (votes > trial->votes ||
			(votes == trial->votes && nfields > trial->nfields))
		{
			trial->votes = votes;
			trial->nfields = nfields;
		}
	}

	/* Rows of another width count against it, except for titles at the top. */
	trial->score = 0;
	for (int i = 0; i < trial->nrows; i++)
	{
		bool fits = trial->rows[i].nfields == trial->nfields;

		started |= fits;
		trial->score += fits ? 1 : started ? -1 : 0;
	}
}

static DialectTrial *
run_trial(Window *window, List *added)
{
	const DelimitedOptions *given = delimited_options(window->table);
	TableDesc *table =
		table_from_options(list_concat_copy(window->table->options, added));
	DialectTrial *trial = palloc0(sizeof(DialectTrial));
	Dialect dialect;
	int nrecords;
	int line = 0;

	trial->added = added;
	table->format = window->table->format;
	table->format_options = delimited_parse_options(table, &table->syntax);
	trial->table = table;
	trial->options = table->format_options;
	dialect = tokenizer_dialect(trial->options);
	nrecords = window_peek(window, &dialect, SNIFF_RECORDS, false);

	trial->rows = palloc(sizeof(SampleRow) * (nrecords + 1));
	for (int i = 0; i < nrecords; i++)
	{
		Span record = window_record(window, i);

		if (is_comment(&given->lines, record))
			continue;
		line++;
		if (!is_separator_hint(record))
			add_row(trial, window, &dialect, i, line);
	}
	count_votes(trial);

	for (int i = 0; i < trial->nrows; i++)
	{
		const SampleRow *row = &trial->rows[i];

		if (row->nfields != trial->nfields)
			continue;
		for (int field = 0; field < row->nfields; field++)
			note_field(trial,
					   index_field(&window->index, &dialect, window->text,
								   row->record, field),
					   field);
	}
	return trial;
}

/*
 * Is the text what COPY, MySQL or ClickHouse would export?  It must have an
 * escape, and no backslash that those programs would have doubled.  A \N alone
 * means the same in format text.
 */
static bool
has_copy_escapes(const Window *window)
{
	Span text = window_unread(window);
	bool seen = false;
	bool doubled = false;
	bool after_drive = false;

	for (int at = 0; at + 1 < text.len; at++)
	{
		char next = text.data[at + 1];

		if (text.data[at] != '\\')
			continue;
		if (next == '\0' || strchr("\\Nbfnrtv0.'\t\r\n", next) == NULL)
			return false;
		seen |= next != 'N';
		doubled |= next == '\\' || next == 'N';
		after_drive |= at > 0 && text.data[at - 1] == ':';
		at++;
	}
	if (seen && after_drive && !doubled)
		refuse_to_guess(
			window->file, "whether backslashes are escapes",
			"Set option \"format\" to 'copy' if they are, and otherwise to 'text'.");
	return seen;
}

/* Try CSV, with Spark's backslash as the escape if the quotes need that. */
static DialectTrial *
try_csv(Window *window, List *added)
{
	const DelimitedOptions *given = delimited_options(window->table);
	DialectTrial *plain = run_trial(window, added);
	DialectTrial *escaped;
	Span text = window_unread(window);
	char escaped_quote[] = {'\\', (char) plain->options->quote};

	if (table_has_option(window->table, "escape") ||
		memchr(given->delimiter.data, '\\', given->delimiter.len) != NULL ||
		memmem(text.data, text.len, escaped_quote, 2) == NULL)
		return plain;

	escaped =
		run_trial(window, option_append(list_copy(added), "escape", "\\"));
	if (!escaped->has_quote_fault &&
		(plain->has_quote_fault || escaped->votes > plain->votes))
		return escaped;
	return plain;
}

/*
 * Take the file for CSV, unless it shows signs of Hive's text: Hive's
 * delimiter, NULL marker or escapes, or quotes that do not enclose a field.
 */
static DialectTrial *
choose_quoting(Window *window, List *added)
{
	const DelimitedOptions *given = delimited_options(window->table);
	DialectTrial *text;
	DialectTrial *csv;

	if (given->format_is_set)
		return given->kind == FORMAT_CSV ? try_csv(window, added) :
										   run_trial(window, added);

	text =
		run_trial(window, option_append(list_copy(added), "format", "text"));
	if (text->options->delimiter.data[0] == '\001' ||
		(given->escape != NO_BYTE && !text->has_quoted) ||
		given->separators_are_set ||
		memchr(text->options->delimiter.data, '"',
			   text->options->delimiter.len))
		return text;

	csv = try_csv(window, option_append(list_copy(added), "format", "csv"));
	if (given->escape == NO_BYTE && text->options->delimiter.data[0] == '\t' &&
		text->nfields > 1 && (!csv->has_quoted || text->has_hive_null) &&
		has_copy_escapes(window))
		return run_trial(window,
						 option_append(list_copy(added), "format", "copy"));
	text->is_accidental =
		text->nfields > 1 && csv->nfields == 1 && csv->votes == text->nrows;

	/* Quoted values that span lines are one record only in CSV. */
	if (csv->nrows < text->nrows && !csv->has_quote_fault && csv->has_quoted)
		return csv;
	if (csv->has_stray_quote || (csv->has_hive_null && !csv->has_quoted))
		return csv->has_quoted && csv->votes >= text->votes ? csv : text;
	return csv;
}

static DialectTrial *
try_delimiter(Window *window, const char *delimiter)
{
	return choose_quoting(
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

/* The commas and quotes of JSON lines would pass for those of CSV. */
static void
refuse_json_lines(Window *window)
{
	const DialectTrial *lines = try_delimiter(window, SNIFF_DELIMITERS);

	for (int i = 0; i < lines->nrows; i++)
	{
		Span line = lines->rows[i].fields[0];

		if (lines->rows[i].nfields > 1 || line.data[0] != '{' ||
			line.data[line.len - 1] != '}' ||
			memchr(line.data, ':', line.len) == NULL)
			return;
	}
	if (lines->nrows > 0)
		refuse_to_guess(
			window->file, "what the columns are",
			"For a JSON object on each line, set option \"format\" to 'json', without options for fields.");
}

/*
 * Has the trial cut up values that span lines?  If another finds flawless CSV
 * with fewer records, the lines within its quotes may agree with each other,
 * but they are not rows.
 */
static bool
splits_quoted_lines(const DialectTrial *trial, DialectTrial *const *trials)
{
	for (size_t i = 0; i < strlen(SNIFF_DELIMITERS); i++)
	{
		const DialectTrial *other = trials[i];

		if (other != NULL && other->options->kind == FORMAT_CSV &&
			other->has_quoted && !other->has_quote_fault &&
			other->nfields > 1 && other->votes == other->nrows &&
			other->nrows < trial->nrows)
			return true;
	}
	return false;
}

DialectTrial *
sniff_dialect(Window *window)
{
	const char *delimiters = SNIFF_DELIMITERS;
	DialectTrial *trials[sizeof(SNIFF_DELIMITERS)] = {NULL};
	DialectTrial *best = NULL;
	DialectTrial *whole_lines = NULL;
	int best_index = 0;
	bool tied = false;

	if (delimited_options(window->table)->kind == FORMAT_COPY)
		return run_trial(window, NIL);
	if (delimited_options(window->table)->delimiter_is_set)
		return choose_quoting(window, NIL);
	if (!is_taken(window->table, delimiters[0]))
		refuse_json_lines(window);

	for (int i = 0; delimiters[i] != '\0'; i++)
	{
		if (!is_taken(window->table, delimiters[i]))
			trials[i] = try_delimiter(window, &delimiters[i]);
	}

	for (int i = 0; delimiters[i] != '\0'; i++)
	{
		DialectTrial *trial = trials[i];

		if (trial == NULL || trial->is_accidental ||
			splits_quoted_lines(trial, trials))
			continue;

		/* For one column, any delimiter will do that splits no line. */
		if (trial->nfields <= 1 && trial->votes == trial->nrows &&
			(whole_lines == NULL ||
			 (delimiters[i] == ',' && trial->options->kind != FORMAT_TEXT)))
			whole_lines = trial;
		if (trial->nfields <= 1)
			continue;

		if (best == NULL || trial->score > best->score)
		{
			best = trial;
			best_index = i;
			tied = false;
		}
		else if (trial->score == best->score &&
				 best_index >= UNMISTAKABLE_DELIMITERS)
			tied = true;
	}

	if (tied || (best == NULL && whole_lines == NULL))
		refuse_to_guess(window->file, "what separates the fields",
						"Set option \"delimiter\".");
	return best != NULL ? best : whole_lines;
}
