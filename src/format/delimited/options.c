/*
 * options.c
 *		Parses the options of the formats text, csv, opencsv and copy.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "format/delimited/options.h"
#include "format/format.h"
#include "table/time_format.h"

const char *const delimited_format_names[] = {"text", "csv", "opencsv", "copy",
											  NULL};

/* These are in the order of enum EmptyRows. */
static const char *const empty_rows_names[] = {"auto", "keep", "skip", NULL};

const ValidOption delimited_valid_options[] = {
	{"delimiter", ON_TABLE,
	 "sep separator delim field.delim field_delimiter separatorchar"},
	{"collection_delimiter", ON_TABLE, "collection.delim"},
	{"map_key_delimiter", ON_TABLE, "mapkey.delim"},
	NULL_OPTION,
	{"quote", ON_TABLE, "quotechar"},
	{"escape", ON_TABLE, "escapechar escape.delim"},
	LINE_OPTIONS,
	{"trim", ON_TABLE, "strip skipinitialspace"},
	{"merge_delimiters", ON_TABLE, "delim_whitespace collapse"},
	{"dropped_fields", ON_TABLE, ""},
	{"field", ON_COLUMN, "position"},
	{"empty_rows", ON_TABLE, "skip_blank_lines skip_empty_rows"},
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
	bool is_copy = options->kind == FORMAT_COPY;

	options->delimiter = bytes_option(table, "delimiter");
	options->delimiter_is_set = options->delimiter.data != NULL;
	if (!options->delimiter_is_set)
		options->delimiter = span_from_string(has_quoting(options) ? "," :
											  is_copy			   ? "\t" :
																	 "\001");

	options->quote =
		byte_option(table, "quote", has_quoting(options) ? '"' : NO_BYTE);
	options->escape = byte_option(
		table, "escape",
		options->kind == FORMAT_OPENCSV || is_copy ? '\\' : options->quote);

	options->last_column_takes_rest =
		option_bool(table->options, "last_column_takes_rest");
	options->merges_delimiters =
		option_bool(table->options, "merge_delimiters");
	options->merging_is_set = table_has_option(table, "merge_delimiters");
	options->empty_rows =
		option_choice(table->options, "empty_rows", empty_rows_names);
	options->trim_is_set = table_has_option(table, "trim");
	options->separators_are_set =
		table_has_option(table, "collection_delimiter") ||
		table_has_option(table, "map_key_delimiter");
}

static void
parse_syntax(const TableDesc *table, const DelimitedOptions *options,
			 ValueSyntax *syntax)
{
	List *given = table->options;
	bool is_text = options->kind == FORMAT_TEXT;

	syntax->null_marker = within_line("null", option_text(given, "null"));
	if (syntax->null_marker.data == NULL && options->kind != FORMAT_OPENCSV)
		syntax->null_marker =
			span_from_string(has_quoting(options) ? "" : "\\N");
	syntax->delimiter = options->delimiter;
	syntax->quotes_are_data = !has_quoting(options);
	syntax->as_copy = options->kind == FORMAT_COPY;
	syntax->comment = options->lines.comment;
	syntax->trim = option_bool(given, "trim") || options->merges_delimiters;

	/* In CSV, the escapes are gone by the time that a value is read. */
	syntax->escape = has_quoting(options) ? NO_BYTE : options->escape;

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
	if (options->kind == FORMAT_OPENCSV && null_marker.len > 0 &&
		(unsigned char) null_marker.data[null_marker.len - 1] ==
			options->escape)
		options_conflict("option \"null\" must not end with the escape", NULL);
}

static void
check_copy_options(const TableDesc *table, const DelimitedOptions *options)
{
	static const char *const foreign[] = {"escape", "collection_delimiter",
										  "map_key_delimiter"};
	char first = options->delimiter.data[0];

	for (size_t i = 0; i < lengthof(foreign); i++)
	{
		if (table_has_option(table, foreign[i]))
			options_conflict(
				psprintf("format 'copy' has no option \"%s\"", foreign[i]),
				"Its values are spelled as in COPY.  Format 'text' has this option.");
	}

	/* After a backslash, these would not stand for themselves. */
	if (first != '\0' &&
		strchr(".Nabcdefghijklmnopqrstuvwxyz0123456789", first) != NULL)
		option_invalid(
			table->options, "delimiter",
			"In format 'copy' it cannot be a digit, a lower-case letter, N or a period.");
}

static void
check_combinations(const TableDesc *table, const DelimitedOptions *options,
				   const ValueSyntax *syntax)
{
	if (options->kind == FORMAT_COPY)
		check_copy_options(table, options);
	if (!has_quoting(options) && table_has_option(table, "quote"))
		options_conflict(psprintf("format '%s' has no option \"quote\"",
								  delimited_format_names[options->kind]),
						 "Set format 'csv' to read quoted fields.");
	if (options->merges_delimiters &&
		(options->kind == FORMAT_COPY || options->delimiter.len > 1 ||
		 span_trim(options->delimiter).len > 0))
		options_conflict(
			"option \"merge_delimiters\" needs a space or a tab as the delimiter, and a format other than copy",
			"Set option \"delimiter\" to ' '.");
	if (options->empty_rows != EMPTY_ROWS_AUTO && !options->lines.header_match)
		options_conflict("option \"empty_rows\" needs header 'match'", NULL);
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
	parse_line_options(table, &options->lines);
	options->lines.escaped_line_ends = options->kind == FORMAT_COPY;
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
