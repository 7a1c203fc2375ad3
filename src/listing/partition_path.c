/*
 * partition_path.c
 *		The one directory in which we put each combination of partition values.
 */
#include "postgres.h"

#include "storage/path.h"
#include "table/partition.h"
#include "listing/partition_path.h"

char *
partition_directory(ValuePrinter *printer, ValueReader *reader, Datum value,
					bool isnull)
{
	const TypeDesc *type = printer->type;
	StringInfoData text;
	Span parsed;
	char *name;

	initStringInfo(&text);
	if (!isnull)
		(void) print_value(printer, value, &text);

	/* Reading pads it again. */
	while (type->class == TYPE_BPCHAR && type->max_chars > 0 && text.len > 1 &&
		   text.data[text.len - 1] == ' ')
		text.len--;
	text.data[text.len] = '\0';

	name = partition_name(printer->column, text.data);
	if (strlen(name) > MAX_NAME_LENGTH)
		refuse_value(
			printer, value, false, "is too long for the name of a directory",
			"Partition by a shorter value, such as a prefix or a hash.");

	/* Hive has one name for both NULL and ''. */
	(void) partition_parse_name(printer->column, name, &parsed);
	check_read_back(printer, reader, parsed, false, value, isnull);
	return name;
}

char *
partition_path(const TableDesc *table, int nlevels, const Datum *values,
			   const bool *nulls)
{
	char *path = pstrdup("");

	for (int level = 0; level < nlevels; level++)
	{
		const ColumnDesc *column = table->partitions[level];
		char *name;

		/* The default partition can be named, whatever it reads as. */
		if (nulls[level])
			name = partition_name(column, NULL);
		else
			name = partition_directory(value_printer_create(table, column),
									   value_reader_create(table, column),
									   values[level], false);
		path = path_join(path, name);
	}
	return path;
}
