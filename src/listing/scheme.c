/*
 * scheme.c
 *		Partitions, and how a table maps their values to directories.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "listing/scheme.h"
#include "storage/path.h"
#include "table/partition.h"
#include "value/readback.h"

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

Partition *
scheme_parse_name(const PathScheme *scheme, const Partition *parent,
				  const char *name)
{
	int level = parent->nvalues;
	PartitionValue value = {.isnull = true};
	Partition *partition;

	Assert(level < scheme->table->npartitions);
	value.column = scheme->table->partitions[level];
	if (!partition_parse_name(value.column, name, &value.text))
		return NULL;

	partition = partition_create(level + 1);
	partition->location = path_join(parent->location, name);
	memcpy(partition->values, parent->values, level * sizeof(PartitionValue));
	partition->values[level] = value;
	return partition;
}

bool
scheme_read_value(PathScheme *scheme, Partition *partition,
				  ValueProblem *problem)
{
	int level = partition->nvalues - 1;
	PartitionValue *value;

	Assert(level >= 0);
	value = &partition->values[level];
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

char *
scheme_usual_name(PathScheme *scheme, int level, Datum value, bool isnull)
{
	const ColumnDesc *column = scheme->table->partitions[level];
	const TypeDesc *type = column->type;
	StringInfoData text;

	initStringInfo(&text);
	if (!isnull)
		(void) print_value(level_printer(scheme, level), value, &text);

	/* The padding of a char(n) is left out, since reading restores it. */
	while (type->class == TYPE_BPCHAR && type->max_chars > 0 && text.len > 1 &&
		   text.data[text.len - 1] == ' ')
		text.len--;
	text.data[text.len] = '\0';
	return partition_name(column, text.data);
}

char *
scheme_print_name(PathScheme *scheme, int level, Datum value, bool isnull)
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
	return name;
}

char *
scheme_print_location(PathScheme *scheme, int nlevels, const Datum *values,
					  const bool *nulls)
{
	char *location = pstrdup("");

	for (int level = 0; level < nlevels; level++)
	{
		/* The default partition can be named even if it reads as a string. */
		char *name =
			nulls[level] ?
				scheme_usual_name(scheme, level, (Datum) 0, true) :
				scheme_print_name(scheme, level, values[level], false);

		location = path_join(location, name);
	}
	return location;
}

char *
scheme_guess_location(const TableDesc *table, const List *texts)
{
	char *location = "";

	Assert(list_length(texts) <= table->npartitions);
	for (int level = 0; level < list_length(texts); level++)
		location = path_join(location, partition_name(table->partitions[level],
													  list_nth(texts, level)));
	return location;
}
