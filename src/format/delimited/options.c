/*
 * options.c
 *		Parses the options of the formats text, csv and opencsv.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "format/delimited/options.h"
#include "format/format.h"
#include "table/time_format.h"

const char *const delimited_format_names[] = {"text", "csv", "opencsv", NULL};

const ValidOption delimited_valid_options[] = {
	{"delimiter", ON_TABLE,
	 "sep separator delim field.delim field_delimiter separatorchar"},
	{"collection_delimiter", ON_TABLE, "collection.delim"},
	{"map_key_delimiter", ON_TABLE, "mapkey.delim"},
	{"null", ON_TABLE, "nullstr null_string serialization.null.format"},
	{"quote", ON_TABLE, "quotechar"},
	{"escape", ON_TABLE, "escapechar escape.delim"},
	{"header", ON_TABLE, "skip skiprows skip_header skip.header.line.count"},
	{"footer", ON_TABLE, "skipfooter skip_footer skip.footer.line.count"},
	{"comment", ON_TABLE, ""},
	{"trim", ON_TABLE, "strip skipinitialspace"},
	{"last_column_takes_rest", ON_TABLE,
	 "serialization.last.column.takes.rest"},
	{"hive_escape_crlf", ON_TABLE, "serialization.escape.crlf"},
	{"hive_extended_boolean_literal", ON_TABLE,
	 "hive.lazysimple.extended_boolean_literal"},
	{"hive_timestamp_formats", ON_TABLE, "timestamp.formats"},
	{NULL},
};

static bool
contains_byte(Span text, int byte)
{
	return byte != NO_BYTE && text.data != NULL &&
		   memchr(text.data, byte, text.len) != NULL;
}

/* Check an option whose value is looked for within a line. */
static Span
within_line(const char *name, Span value)
{
	if (contains_byte(value, '\n') || contains_byte(value, '\r'))
		options_conflict(
			psprintf("option \"%s\" cannot contain a line break", name), NULL);
	return value;
}

static Span
bytes_option(const TableDesc *table, const char *name)
{
	Span value = option_bytes(table->options, name, table->encoding);

	if (value.data != NULL && value.len == 0)
		option_invalid(table->options, name, "It must not be empty.");
	return within_line(name, value);
}

static int
byte_option(const TableDesc *table, const char *name, int otherwise)
{
	Span value = bytes_option(table, name);

	if (value.data == NULL)
		return otherwise;
	if (value.len != 1)
		option_invalid(
			table->options, name,
			"It must be one ASCII character, or one byte such as '\\002'.");
	return (unsigned char) value.data[0];
}

static void
parse_fields(const TableDesc *table, DelimitedOptions *options)
{
	bool is_text = options->kind == FORMAT_TEXT;

	options->delimiter = bytes_option(table, "delimiter");
	options->delimiter_is_set = options->delimiter.data != NULL;
	if (!options->delimiter_is_set)
		options->delimiter = span_from_string(is_text ? "\001" : ",");

	options->quote = byte_option(table, "quote", is_text ? NO_BYTE : '"');
	options->escape =
		byte_option(table, "escape",
					options->kind == FORMAT_OPENCSV ? '\\' : options->quote);

	options->last_column_takes_rest =
		option_bool(table->options, "last_column_takes_rest");
	options->trim_is_set = table_has_option(table, "trim");
	options->separators_are_set =
		table_has_option(table, "collection_delimiter") ||
		table_has_option(table, "map_key_delimiter");
}

static void
parse_lines(const TableDesc *table, DelimitedOptions *options)
{
	List *given = table->options;
	const char *header = option_string(given, "header");
	bool flag;

	if (header == NULL)
		options->header_lines = 0;
	else if (pg_strcasecmp(header, "match") == 0)
		options->header_match = true;
	else if (parse_bool(header, &flag))
		options->header_lines = flag ? 1 : 0;
	else if (header[0] >= '0' && header[0] <= '9')
		options->header_lines =
			(int) option_count(given, "header", PG_INT32_MAX, 0);
	else
		option_invalid(
			given, "header",
			"Valid values are true, false, match and a number of lines.");

	options->footer_lines =
		(int) option_count(given, "footer", PG_INT32_MAX, 0);
	options->footer_is_set = table_has_option(table, "footer");
	options->comment = within_line("comment", option_text(given, "comment"));
}

static void
parse_syntax(const TableDesc *table, const DelimitedOptions *options,
			 ValueSyntax *syntax)
{
	List *given = table->options;
	bool is_text = options->kind == FORMAT_TEXT;

	syntax->null_marker = within_line("null", option_text(given, "null"));
	if (syntax->null_marker.data == NULL && options->kind != FORMAT_OPENCSV)
		syntax->null_marker = span_from_string(is_text ? "\\N" : "");
	syntax->delimiter = options->delimiter;
	syntax->quotes_are_data = is_text;
	syntax->trim = option_bool(given, "trim");

	/* In CSV, the escapes are gone by the time that a value is read. */
	syntax->escape = is_text ? options->escape : NO_BYTE;

	/* CSV spells arrays and rows as COPY does, unless separators are given. */
	syntax->hive_nesting = is_text || options->separators_are_set;
	for (int level = 0; level < MAX_NESTING; level++)
		syntax->separators[level] = (char) (level + 2);
	syntax->separators[0] =
		(char) byte_option(table, "collection_delimiter", 2);
	syntax->separators[1] = (char) byte_option(table, "map_key_delimiter", 3);
	syntax->last_member_takes_rest = options->last_column_takes_rest;

	syntax->hive_extended_boolean =
		option_bool(given, "hive_extended_boolean_literal");
	syntax->hive_timestamp_formats =
		option_string(given, "hive_timestamp_formats");
	if (syntax->hive_timestamp_formats != NULL)
		(void) time_format_compile_hive(syntax->hive_timestamp_formats);

	/* We escape line breaks in any case.  This option is kept for Hive. */
	(void) option_bool(given, "hive_escape_crlf");
}

/* Refuse markers that could not be told apart in a file. */
static void
check_markers_differ(const TableDesc *table, const DelimitedOptions *options,
					 const ValueSyntax *syntax)
{
	int collection = (unsigned char) syntax->separators[0];
	int map_key = (unsigned char) syntax->separators[1];
	Span delimiter = options->delimiter;
	Span null_marker = syntax->null_marker;

	if (options->separators_are_set && collection == map_key)
		options_conflict(
			"options \"collection_delimiter\" and \"map_key_delimiter\" must differ",
			NULL);
	if (options->kind == FORMAT_TEXT && delimiter.len == 1)
	{
		if (table_has_option(table, "collection_delimiter") &&
			contains_byte(delimiter, collection))
			options_conflict(
				"options \"collection_delimiter\" and \"delimiter\" must differ",
				NULL);
		if (table_has_option(table, "map_key_delimiter") &&
			contains_byte(delimiter, map_key))
			options_conflict(
				"options \"map_key_delimiter\" and \"delimiter\" must differ",
				NULL);
	}

	if (table_has_option(table, "null") &&
		memmem(null_marker.data, null_marker.len, delimiter.data,
			   delimiter.len) != NULL)
		options_conflict("option \"null\" must not contain the delimiter",
						 NULL);
	if (contains_byte(null_marker, options->quote))
		options_conflict("option \"null\" must not contain the quote", NULL);
}

static void
check_combinations(const TableDesc *table, const DelimitedOptions *options,
				   const ValueSyntax *syntax)
{
	if (options->kind == FORMAT_TEXT && table_has_option(table, "quote"))
		options_conflict("format 'text' has no option \"quote\"",
						 "Set format 'csv' to read quoted fields.");
	if (contains_byte(options->delimiter, options->quote))
		options_conflict("the delimiter must not contain the quote", NULL);
	if (contains_byte(options->delimiter, options->escape))
		options_conflict("the delimiter must not contain the escape", NULL);

	/* Hive accepts any markers, and reads something from every file. */
	if (table->on_error == ON_ERROR_HIVE)
		return;

	if (syntax->hive_timestamp_formats != NULL)
		options_conflict(
			"option \"hive_timestamp_formats\" needs on_error 'hive'",
			"Otherwise use option \"timestamp_format\".");
	check_markers_differ(table, options, syntax);
}

const void *
delimited_parse_options(const TableDesc *table, ValueSyntax *syntax)
{
	DelimitedOptions *options = palloc0(sizeof(DelimitedOptions));

	options->kind =
		option_choice(table->options, "format", delimited_format_names);
	options->format_is_set = table_has_option(table, "format");
	parse_fields(table, options);
	parse_lines(table, options);
	parse_syntax(table, options, syntax);
	check_combinations(table, options, syntax);
	return options;
}

const DelimitedOptions *
delimited_options(const TableDesc *table)
{
	if (table->format->names != delimited_format_names)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("table \"%s\" is not delimited text", table->name));
	return table->format_options;
}
