/*
 * partition_path.c
 *		Compiles option partition_path.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "storage/path.h"
#include "table/options.h"
#include "table/partition_path.h"
#include "table/time_format.h"
#include "text/cursor.h"

#define OPTION "partition_path"
#define ISO_DATE "YYYY-MM-DD"
#define MAX_INTEGER_DIGITS 19

typedef struct DateField
{
	const char *word;
	int digits; /* 0 for a name */
	int lowest;
	int highest;
	bool is_year;
	bool is_time;
} DateField;

/* A word must be listed before any shorter one that is a prefix of it. */
static const DateField date_fields[] = {
	{"YYYY", 4, .is_year = true},
	{"IYYY", 4, .is_year = true},
	{"YY", 2, .is_year = true},
	{"Q", 1, 1, 4},
	{"MONTH"},
	{"MON"},
	{"MM", 2, 1, 12},
	{"IW", 2, 1, 53},
	{"DDD", 3, 1, 366},
	{"DD", 2, 1, 31},
	{"HH24", 2, 0, 23, .is_time = true},
	{"MI", 2, 0, 59, .is_time = true},
	{"SS", 2, 0, 59, .is_time = true},
};

/* The compiler runs twice: without a table to learn the names, then with. */
typedef struct Compiler
{
	List *options;
	const TableDesc *table; /* or NULL */
	PartitionPath *path;
	int capacity;
} Compiler;

static void __attribute__((noreturn))
refuse(const Compiler *compiler, const char *hint)
{
	option_invalid(compiler->options, OPTION, hint);
	pg_unreachable();
}

static PathPart *
add_part(Compiler *compiler, PathPartKind kind, int level)
{
	PartitionPath *path = compiler->path;
	PathPart *part;

	if (path->nparts == compiler->capacity)
	{
		compiler->capacity *= 2;
		path->parts =
			repalloc(path->parts, compiler->capacity * sizeof(PathPart));
	}
	part = &path->parts[path->nparts++];
	*part = (PathPart){kind, level};
	return part;
}

static void
add_byte(Compiler *compiler, const char *byte, int level)
{
	add_part(compiler, PART_BYTE, level)->text = span_make(byte, 1);
	compiler->path->ndirectories += *byte == '/';
}

static const DateField *
find_date_field(const char *text)
{
	for (size_t i = 0; i < lengthof(date_fields); i++)
	{
		const char *word = date_fields[i].word;

		if (pg_strncasecmp(text, word, strlen(word)) == 0)
			return &date_fields[i];
	}
	return NULL;
}

/* Adds the field at the start of "text", and returns what follows it. */
static const char *
add_date_field(Compiler *compiler, const char *text, int level)
{
	PathColumn *column = list_nth(compiler->path->columns, level);
	bool is_padded = pg_strncasecmp(text, "FM", 2) != 0;
	const DateField *field = find_date_field(is_padded ? text : text + 2);
	PathPart *part;

	if (field == NULL)
		refuse(
			compiler,
			"A date template here can have YYYY, YY, IYYY, Q, MM, Mon, FMMonth, IW, DDD, DD, HH24, MI and SS.  Other letters need double quotes.");

	part = add_part(compiler, field->digits > 0 ? PART_NUMBER : PART_LETTERS,
					level);
	part->min_digits = is_padded ? field->digits : 1;
	part->max_digits = field->digits;
	part->lowest = field->lowest;
	part->highest = field->highest;
	column->has_year |= field->is_year;
	column->has_time |= field->is_time;
	return text + (is_padded ? 0 : 2) + strlen(field->word);
}

static void
add_date_template(Compiler *compiler, const char *template, int level)
{
	PathColumn *column = list_nth(compiler->path->columns, level);
	char *format = pg_any_to_server(template, (int) strlen(template), PG_UTF8);
	bool is_quoted = false;

	/* The pieces of "y={day:YYYY}/m={day:MM}" are read as one text. */
	if (column->format != NULL)
	{
		add_part(compiler, PART_IMPLIED, level)->text = span_from_string("-");
		format = psprintf("%s-%s", column->format, format);
	}
	column->format = format;

	for (const char *at = template; *at != '\0';)
	{
		if (*at == '"')
		{
			is_quoted = !is_quoted;
			at++;
		}
		else if (!is_quoted && char_is_letter(*at))
			at = add_date_field(compiler, at, level);
		else
			add_byte(compiler, at++, level);
	}
	if (is_quoted)
		refuse(compiler, "A double quote in it is not closed.");
}

/*
 * Returns the level of a column.  An exact match wins, as in partitioned_by.
 */
static int
find_column(Compiler *compiler, const char *name)
{
	List **columns = &compiler->path->columns;
	int found = NO_COLUMN;
	PathColumn *column;
	ListCell *cell;

	foreach(cell, *columns)
	{
		column = lfirst(cell);
		if (strcmp(column->name, name) == 0)
			return foreach_current_index(cell);
		if (pg_strcasecmp(column->name, name) == 0)
			found = foreach_current_index(cell);
	}
	if (found != NO_COLUMN)
		return found;
	if (compiler->table != NULL)
		refuse(
			compiler,
			psprintf("Option \"partitioned_by\" does not list column \"%s\".",
					 name));
	column = palloc0(sizeof(PathColumn));
	column->name = pstrdup(name);
	*columns = lappend(*columns, column);
	return list_length(*columns) - 1;
}

static bool
has_parts(const PartitionPath *path, int level)
{
	for (int i = 0; i < path->nparts; i++)
	{
		if (path->parts[i].level == level)
			return true;
	}
	return false;
}

int
partition_path_width(const char *template)
{
	const DateField *field = find_date_field(template);
	size_t length = strlen(template);

	if (field != NULL && strlen(field->word) == length)
		return field->digits;
	return strspn(template, "0") == length ? (int) length : 0;
}

/*
 * "shares_name" says that the directory's name holds another column too.  Then
 * only the form of a value can tell where it ends.
 */
static void
add_column(Compiler *compiler, int level, const char *template,
		   bool shares_name)
{
	PathColumn *column = list_nth(compiler->path->columns, level);
	TypeClass class = compiler->table != NULL ?
						  compiler->table->partitions[level]->type->class :
						  TYPE_TEXT;
	bool is_padded =
		template != NULL && (class == TYPE_INT || template[0] == '0');

	if (has_parts(compiler->path, level) &&
		(template == NULL || column->format == NULL))
		refuse(compiler,
			   "Only a column with date templates can be named twice.");
	if (is_padded)
	{
		column->width = partition_path_width(template);
		if (column->width == 0 || column->width > MAX_INTEGER_DIGITS ||
			(compiler->table != NULL && class != TYPE_INT))
			refuse(
				compiler,
				"Zeros give the width of an integer column, as in {month:00}, and such a column takes no other template.");
	}
	if (template == NULL && class == TYPE_DATE && shares_name &&
		compiler->table->partitions[level]->time_format == NULL)
		template = ISO_DATE;

	if (template != NULL && !is_padded)
		add_date_template(compiler, template, level);
	else if (class == TYPE_INT && shares_name)
	{
		PathPart *part = add_part(compiler, PART_NUMBER, level);

		part->min_digits = Max(column->width, 1);
		part->max_digits = is_padded ? column->width : MAX_INTEGER_DIGITS;
	}
	else
		(void) add_part(compiler, PART_VALUE, level);
}

/* Does the name that is being compiled have a column so far? */
static bool
name_has_column(const PartitionPath *path)
{
	for (int i = path->nparts - 1; i >= 0; i--)
	{
		const PathPart *part = &path->parts[i];

		if (part->kind == PART_BYTE && part->text.data[0] == '/')
			break;
		if (part->level != NO_COLUMN)
			return true;
	}
	return false;
}

/* Compiles the braces at the start of "text", and returns what follows. */
static const char *
add_braces(Compiler *compiler, const char *text)
{
	const char *end = text + 1 + strcspn(text + 1, "{}");
	char *name = pnstrdup(text + 1, end - text - 1);
	char *template = strchr(name, ':');

	if (template != NULL)
		*template ++ = '\0';
	if (*end != '}' || name[0] == '\0' ||
		(template != NULL && template[0] == '\0'))
		refuse(
			compiler,
			"Each pair of braces names a partition column, as in '{region}/{day:YYYY/MM/DD}'.");
	add_column(
		compiler,
		find_column(compiler,
					pg_any_to_server(name, (int) strlen(name), PG_UTF8)),
		template,
		name_has_column(compiler->path) || end[strcspn(end, "{/")] == '{');
	return end + 1;
}

/* Every directory must have a name, and one that a scan does not skip. */
static void
check_names(const Compiler *compiler)
{
	const PartitionPath *path = compiler->path;
	StringInfoData name;

	initStringInfo(&name);
	for (int i = 0; i <= path->nparts; i++)
	{
		const PathPart *part = i < path->nparts ? &path->parts[i] : NULL;

		if (part != NULL && part->kind != PART_BYTE)
			appendStringInfoString(&name,
								   part->kind == PART_IMPLIED ? "" : "x");
		else if (part != NULL && part->text.data[0] != '/')
			appendStringInfoChar(&name, part->text.data[0]);
		else if (name.len == 0)
			refuse(
				compiler,
				"It is relative to the table's location, and each directory in it needs a name.");
		else if (compiler->table != NULL &&
				 directory_is_hidden(name.data, compiler->table->unhidden))
			refuse(compiler,
				   "Names that start with \"_\" or \".\" are hidden.");
		else
			resetStringInfo(&name);
	}
}

static PartitionPath *
compile(List *options, const TableDesc *table)
{
	Span given = option_text(options, OPTION);
	Compiler compiler = {options, table, NULL, 16};
	PartitionPath *path;
	const char *at;

	if (given.data == NULL)
		return NULL;
	if (given.len >= MAXPGPATH)
		refuse(&compiler, "It is too long.");
	at = pnstrdup(given.data, given.len - (given.len > 0 &&
										   given.data[given.len - 1] == '/'));
	compiler.path = path = palloc0(sizeof(PartitionPath));
	path->parts = palloc(compiler.capacity * sizeof(PathPart));
	path->ndirectories = 1;
	for (int level = 0; table != NULL && level < table->npartitions; level++)
	{
		PathColumn *column = palloc0(sizeof(PathColumn));

		column->name = table->partitions[level]->name;
		path->columns = lappend(path->columns, column);
	}

	while (*at != '\0')
	{
		if (*at == '}' || *at == '*' || (*at == '$' && at[1] == '{'))
			refuse(
				&compiler,
				"It has no wildcards, and names a column in plain braces, as in '{region}/{day:YYYY/MM/DD}'.");
		if (*at == '{')
			at = add_braces(&compiler, at);
		else
			add_byte(&compiler, at++, NO_COLUMN);
	}
	if (path->columns == NIL)
		refuse(&compiler, "It must name a partition column, as in '{day}'.");
	check_names(&compiler);
	return path;
}

PartitionPath *
partition_path_parse(List *options)
{
	return compile(options, NULL);
}

/*
 * A string column keeps the text, and a template only says what form it has.
 */
static void
set_time_format(Compiler *compiler, ColumnDesc *column, const char *format)
{
	TypeClass class = column->type->class;
	char *text = pstrdup(format);

	if (type_is_string(column->type))
		return;
	if (class != TYPE_DATE && class != TYPE_TIMESTAMP &&
		class != TYPE_TIMESTAMPTZ)
		refuse(compiler,
			   psprintf("Column \"%s\" has a type that takes no template.",
						column->name));

	/* A directory must mean the same to every session, so it is in UTC. */
	if (class == TYPE_TIMESTAMPTZ)
	{
		PartitionPath *path = compiler->path;
		int at = path->nparts;
		PathPart zone = *add_part(compiler, PART_IMPLIED, column->position);

		zone.text = span_from_string(IMPLIED_ZONE);
		for (; path->parts[at - 1].level != column->position; at--)
			path->parts[at] = path->parts[at - 1];
		path->parts[at] = zone;
		text = psprintf("%s TZH", format);
	}
	(void) time_format_compile(OPTION, text);
	column->time_format = column->date_format = column->timestamp_format =
		text;
}

PartitionPath *
partition_path_bind(TableDesc *table)
{
	Compiler compiler = {table->options, table,
						 compile(table->options, table)};

	if (compiler.path == NULL)
		return NULL;
	compiler.capacity = compiler.path->nparts;
	for (int level = 0; level < table->npartitions; level++)
	{
		const PathColumn *column = list_nth(compiler.path->columns, level);

		if (!has_parts(compiler.path, level))
			refuse(&compiler,
				   psprintf("It leaves out partition column \"%s\".",
							column->name));
		if (column->format != NULL)
			set_time_format(&compiler, table->partitions[level],
							column->format);
	}
	return compiler.path;
}
