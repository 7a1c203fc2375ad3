/*
 * scheme.c
 *		Partitions, and how a table maps their values to directories.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/numeric.h"

#include "column/datum.h"
#include "listing/scheme.h"
#include "storage/path.h"
#include "table/partition.h"
#include "table/partition_path.h"
#include "value/readback.h"

/* This covers the days of a year, and the hours of a month. */
#define MAX_COMPLETIONS 800

typedef struct SchemeLevel
{
	ValueReader *reader;
	ValuePrinter *printer; /* NULL until needed, since a scan prints nothing */
} SchemeLevel;

struct PathScheme
{
	const TableDesc *table;
	MemoryContext memory;
	SchemeLevel levels[FLEXIBLE_ARRAY_MEMBER];
};

Partition *
partition_create(int nvalues)
{
	Partition *partition = palloc0(offsetof(Partition, values) +
								   nvalues * sizeof(PartitionValue));

	partition->location = "";
	partition->nvalues = nvalues;
	return partition;
}

Partition *
partition_copy(const Partition *partition)
{
	Partition *copy = partition_create(partition->nvalues);

	copy->location = pstrdup(partition->location);
	copy->entry = partition->entry;
	copy->depth = partition->depth;
	for (int level = 0; level < partition->nvalues; level++)
	{
		PartitionValue value = partition->values[level];
		const TypeDesc *type = value.column->type;

		if (value.text.data != NULL)
			value.text.data = memcpy(palloc0(value.text.len + 1),
									 value.text.data, value.text.len);
		if (!value.isnull)
			value.datum = datumCopy(value.datum, type->typbyval, type->typlen);
		copy->values[level] = value;
	}
	return copy;
}

int
partition_compare(const Partition *a, const Partition *b)
{
	int order = strcmp(a->location, b->location);

	return order != 0 ? order : a->entry - b->entry;
}

static Span
value_bytes(const PartitionValue *value)
{
	const TypeDesc *type = value->column->type;

	if (type->class == TYPE_NUMERIC)
		return span_from_string(
			numeric_normalize(DatumGetNumeric(value->datum)));
	if (type->typlen == -1)
		return varlena_span(value->datum);
	return span_make(DatumGetPointer(value->datum),
					 (int) datumGetSize(value->datum, false, type->typlen));
}

char *
partition_key(const Partition *partition)
{
	StringInfoData key;

	initStringInfo(&key);
	for (int level = 0; level < partition->nvalues; level++)
	{
		const PartitionValue *value = &partition->values[level];

		/* A name that holds no value of the column equals no other. */
		if (value->is_bad)
			return psprintf("?%s", partition->location);
		if (value->isnull || value->text.data == NULL)
			appendStringInfoChar(&key, '-');
		else if (value->column->type->typbyval)
			appendStringInfo(&key, UINT64_FORMAT, (uint64) value->datum);
		else
		{
			Span bytes = value_bytes(value);

			enlargeStringInfo(&key, 2 * bytes.len);
			key.len +=
				(int) hex_encode(bytes.data, bytes.len, key.data + key.len);
		}
		appendStringInfoChar(&key, '/');
	}
	return key.data;
}

PathScheme *
scheme_create(const TableDesc *table)
{
	PathScheme *scheme = palloc0(offsetof(PathScheme, levels) +
								 table->npartitions * sizeof(SchemeLevel));

	scheme->table = table;
	scheme->memory = CurrentMemoryContext;
	for (int level = 0; level < table->npartitions; level++)
		scheme->levels[level].reader =
			value_reader_create(table, table->partitions[level]);
	return scheme;
}

int
scheme_depth(const PathScheme *scheme)
{
	const TableDesc *table = scheme->table;

	return table->partition_path != NULL ?
			   table->partition_path->ndirectories :
			   table->npartitions;
}

/* Finds the parts of the template that name the directory at some depth. */
static void
find_name_parts(const PartitionPath *path, int depth, int *first, int *end)
{
	*first = depth > 0 ? partition_path_length(path, depth) + 1 : 0;
	*end = partition_path_length(path, depth + 1);
}

bool
scheme_next_name_is_fixed(const PathScheme *scheme, const Partition *parent)
{
	const PartitionPath *path = scheme->table->partition_path;
	int first;
	int end;

	if (path == NULL)
		return false;
	find_name_parts(path, parent->depth, &first, &end);
	while (first < end && path->parts[first].level == NO_COLUMN)
		first++;
	return first == end;
}

/* Returns the number of ways to spell a part, or more than the limit. */
static int
count_spellings(const PathPart *part)
{
	if (part->kind == PART_BYTE || part->kind == PART_IMPLIED)
		return 1;
	if (part->highest > 0 && part->min_digits == part->max_digits)
		return part->highest - part->lowest + 1;
	return MAX_COMPLETIONS + 1;
}

static bool
has_few_completions(const PartitionPath *path, const Partition *parent)
{
	int first = partition_path_length(path, parent->depth);
	int depth = parent->depth;
	int count = 1;

	if (parent->nvalues == list_length(path->columns))
		return false;
	while (partition_path_known(path, depth) == parent->nvalues)
		depth++;
	for (int i = partition_path_length(path, depth); --i >= first;)
	{
		count *= count_spellings(&path->parts[i]);
		if (count > MAX_COMPLETIONS)
			return false;
	}
	return true;
}

/* Returns each of the names followed by each spelling of the part. */
static List *
extend_names(const List *names, const PathPart *part)
{
	List *longer = NIL;
	const ListCell *cell;

	foreach(cell, names)
	{
		char *name = lfirst(cell);

		if (part->kind == PART_IMPLIED)
			longer = lappend(longer, name);
		else if (part->kind == PART_BYTE)
			longer = lappend(longer, psprintf("%s%c", name, *part->text.data));
		else
		{
			for (int n = part->lowest; n <= part->highest; n++)
				longer = lappend(
					longer, psprintf("%s%0*d", name, part->max_digits, n));
		}
	}
	return longer;
}

List *
scheme_possible_names(const PathScheme *scheme, const Partition *parent)
{
	const PartitionPath *path = scheme->table->partition_path;
	List *names;
	int first;
	int end;

	if (path == NULL || !has_few_completions(path, parent))
		return NIL;
	names = list_make1("");
	for (find_name_parts(path, parent->depth, &first, &end); first < end;
		 first++)
		names = extend_names(names, &path->parts[first]);
	return names;
}

Partition *
scheme_parse_name(const PathScheme *scheme, const Partition *parent,
				  const char *name)
{
	const TableDesc *table = scheme->table;
	const PartitionPath *path = table->partition_path;
	int depth = parent->depth + 1;
	int known = path != NULL ? partition_path_known(path, depth) : depth;
	char *location = path_join(parent->location, name);
	Span *texts = palloc(known * sizeof(Span));
	Partition *partition;

	Assert(depth <= scheme_depth(scheme));
	if (path != NULL ? !partition_path_match(path, depth, location, texts) :
					   !partition_parse_name(table->partitions[known - 1],
											 name, &texts[known - 1]))
		return NULL;

	partition = partition_create(known);
	partition->location = location;
	partition->depth = depth;
	memcpy(partition->values, parent->values,
		   parent->nvalues * sizeof(PartitionValue));
	for (int level = parent->nvalues; level < known; level++)
		partition->values[level] = (PartitionValue){
			table->partitions[level], texts[level], .isnull = true};
	return partition;
}

bool
scheme_read_value(PathScheme *scheme, Partition *partition, int level,
				  ValueProblem *problem)
{
	PartitionValue *value = &partition->values[level];

	Assert(level < partition->nvalues);
	value->is_bad = !read_value(scheme->levels[level].reader, value->text,
								false, &value->datum, &value->isnull, problem);
	return !value->is_bad;
}

static ValuePrinter *
level_printer(PathScheme *scheme, int level)
{
	const TableDesc *table = scheme->table;

	Assert(level >= 0 && level < table->npartitions);
	if (scheme->levels[level].printer == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(scheme->memory);

		scheme->levels[level].printer =
			value_printer_create(table, table->partitions[level]);
		MemoryContextSwitchTo(outer);
	}
	return scheme->levels[level].printer;
}

/* Returns a value's text before escaping, which is empty for NULL. */
static char *
print_text(PathScheme *scheme, int level, Datum value, bool isnull)
{
	const TypeDesc *type = scheme->table->partitions[level]->type;
	StringInfoData text;

	initStringInfo(&text);
	if (!isnull)
		(void) print_value(level_printer(scheme, level), value, &text);

	/* The padding of a char(n) is left out, since reading restores it. */
	while (type->class == TYPE_BPCHAR && type->max_chars > 0 && text.len > 1 &&
		   text.data[text.len - 1] == ' ')
		text.len--;
	text.data[text.len] = '\0';
	return text.data;
}

char *
scheme_usual_name(PathScheme *scheme, int level, Datum value, bool isnull)
{
	return partition_name(scheme->table->partitions[level],
						  print_text(scheme, level, value, isnull));
}

void
scheme_check_value(PathScheme *scheme, int level, Datum value, bool isnull)
{
	ValuePrinter *printer = level_printer(scheme, level);
	char *name = scheme_usual_name(scheme, level, value, isnull);
	Span text;

	if (strlen(name) > MAX_NAME_LENGTH)
		refuse_value(
			printer, value, false, "is too long for the name of a directory",
			"Partition by a shorter value, such as a prefix or a hash.");

	/* This refuses an empty string, for which Hive has only NULL's name. */
	(void) partition_parse_name(scheme->table->partitions[level], name, &text);
	check_read_back(printer, scheme->levels[level].reader, text, false, value,
					isnull);
}

/* Returns NULL unless the location has the form of a complete partition. */
static Partition *
parse_location(const PathScheme *scheme, const char *location)
{
	Partition *partition = partition_create(0);

	while (partition != NULL && partition->depth < scheme_depth(scheme))
	{
		size_t length = strcspn(location, "/");

		partition =
			scheme_parse_name(scheme, partition, pnstrdup(location, length));
		location += length + (location[length] == '/');
	}
	return *location == '\0' ? partition : NULL;
}

static char *
print_by_template(PathScheme *scheme, const Datum *values, const bool *nulls)
{
	const TableDesc *table = scheme->table;
	char **texts = palloc(table->npartitions * sizeof(char *));
	char *location;
	int bad_level;

	for (int level = 0; level < table->npartitions; level++)
		texts[level] = print_text(scheme, level, values[level], nulls[level]);
	location = partition_path_print(table->partition_path, texts, &bad_level);
	if (location == NULL)
		refuse_value(
			level_printer(scheme, bad_level), values[bad_level],
			nulls[bad_level],
			"does not have the form that option \"partition_path\" gives it",
			"Use another value, or another template.");
	if (parse_location(scheme, location) == NULL)
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("cannot write a partition of table \"%s\"", table->name),
			errdetail(
				"Its values could be read from the name of its directory in more than one way."),
			errhint(
				"Give each column a directory of its own in option \"partition_path\"."));
	return location;
}

char *
scheme_print_location(PathScheme *scheme, const Datum *values,
					  const bool *nulls)
{
	const TableDesc *table = scheme->table;
	char *location = pstrdup("");

	/* The default partition can be named even if it reads as a string. */
	for (int level = 0; level < table->npartitions; level++)
	{
		if (!nulls[level])
			scheme_check_value(scheme, level, values[level], false);
	}
	if (table->partition_path != NULL)
		return print_by_template(scheme, values, nulls);
	for (int level = 0; level < table->npartitions; level++)
		location =
			path_join(location, scheme_usual_name(scheme, level, values[level],
												  nulls[level]));
	return location;
}

Partition *
scheme_read_location(PathScheme *scheme, const char *location)
{
	Partition *partition = parse_location(scheme, location);
	ValueProblem problem;

	for (int level = 0; partition != NULL && level < partition->nvalues;
		 level++)
		(void) scheme_read_value(scheme, partition, level, &problem);
	return partition;
}

char *
scheme_guess_location(const TableDesc *table, const List *texts)
{
	char *location = "";

	Assert(list_length(texts) <= table->npartitions);
	if (table->partition_path != NULL)
		return location;
	for (int level = 0; level < list_length(texts); level++)
		location = path_join(location, partition_name(table->partitions[level],
													  list_nth(texts, level)));
	return location;
}
