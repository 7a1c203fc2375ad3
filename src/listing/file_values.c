/*
 * file_values.c
 *		The columns whose value comes from a file's path.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "listing/file_values.h"
#include "value/printable.h"
#include "table/partition.h"

struct FileValues
{
	const TableDesc *table;
	ValueReader *readers[FLEXIBLE_ARRAY_MEMBER]; /* by partition level */
};

FileValues *
file_values_create(const TableDesc *table)
{
	FileValues *reader = palloc(offsetof(FileValues, readers) +
								table->npartitions * sizeof(ValueReader *));

	reader->table = table;
	for (int level = 0; level < table->npartitions; level++)
		reader->readers[level] =
			value_reader_create(table, table->partitions[level]);
	return reader;
}

bool
read_partition_value(FileValues *reader, int level, Span text, Datum *values,
					 bool *nulls, ValueProblem *problem)
{
	int index = reader->table->partitions[level]->attnum - 1;

	return read_value(reader->readers[level], text, false, &values[index],
					  &nulls[index], problem);
}

void
read_filename_value(FileValues *reader, const TableFile *file, Datum *values,
					bool *nulls)
{
	const ColumnDesc *column = reader->table->filename;

	if (column == NULL)
		return;
	values[column->attnum - 1] =
		CStringGetTextDatum(printable_path(file->path));
	nulls[column->attnum - 1] = false;
}

void
read_partition_values(FileValues *reader, const char *partition, Datum *values,
					  bool *nulls)
{
	const TableDesc *table = reader->table;
	const char *rest = partition;

	for (int level = 0; *rest != '\0'; level++)
	{
		size_t len = strcspn(rest, "/");
		ValueProblem problem;
		Span text;

		if (!partition_parse_name(table->partitions[level],
								  pnstrdup(rest, len), &text))
			elog(ERROR, "invalid partition \"%s\" in listing", partition);
		read_partition_value(reader, level, text, values, nulls, &problem);
		rest += len + (rest[len] == '/');
	}
}
