/*
 * serialize.c
 *		A flat form of a listing, in which the leader hands it to workers.
 *
 * The form is the number of files, followed by each file.  A file is its
 * struct, its strings, and its partition unless that is the previous file's.
 * A trail that is the previous one is written as "".
 *
 * Only processes of one server read it, so structs are copied as they are.
 * The pointers in them then say only whether something is there.
 */
#include "postgres.h"

#include "storage/shmem.h"
#include "utils/datum.h"

#include "listing/serialize.h"

/* If "space" is NULL, the bytes are only counted. */
typedef struct FlatWriter
{
	char *space;
	Size size;
} FlatWriter;

static void
write_bytes(FlatWriter *writer, const void *data, Size size)
{
	if (writer->space != NULL)
		memcpy(writer->space + writer->size, data, size);
	writer->size = add_size(writer->size, size);
}

static void
write_string(FlatWriter *writer, const char *string)
{
	write_bytes(writer, string, strlen(string) + 1);
}

static void
write_value(FlatWriter *writer, const PartitionValue *value)
{
	const TypeDesc *type = value->column->type;

	write_bytes(writer, value, sizeof(PartitionValue));
	if (value->text.data != NULL)
		write_bytes(writer, value->text.data, value->text.len);
	if (writer->space != NULL)
	{
		char *next = writer->space + writer->size;

		datumSerialize(value->datum, value->isnull, type->typbyval,
					   type->typlen, &next);
	}
	writer->size = add_size(writer->size,
							datumEstimateSpace(value->datum, value->isnull,
											   type->typbyval, type->typlen));
}

static Size
write_files(const List *files, char *space)
{
	FlatWriter writer = {space, 0};
	int nfiles = list_length(files);
	const Partition *previous = NULL;
	const char *trail = NULL;
	const ListCell *cell;

	write_bytes(&writer, &nfiles, sizeof(nfiles));
	foreach(cell, files)
	{
		TableFile file = *(const TableFile *) lfirst(cell);

		Assert(file.entry.problem == NULL);
		if (file.partition == previous)
			file.partition = NULL;
		if (file.path == file.entry.path)
			file.path = NULL;

		write_bytes(&writer, &file, sizeof(TableFile));
		write_string(&writer, file.entry.name);
		write_string(&writer, file.entry.path);
		if (file.entry.version != NULL)
			write_string(&writer, file.entry.version);
		if (file.path != NULL)
			write_string(&writer, file.path);
		if (file.entry.trail != NULL)
		{
			write_string(&writer,
						 file.entry.trail == trail ? "" : file.entry.trail);
			trail = file.entry.trail;
		}
		if (file.partition != NULL)
		{
			write_string(&writer, file.partition->location);
			for (int level = 0; level < file.partition->nvalues; level++)
				write_value(&writer, &file.partition->values[level]);
			previous = file.partition;
		}
	}
	return writer.size;
}

Size
listing_serialized_size(const List *files)
{
	return write_files(files, NULL);
}

void
listing_serialize(const List *files, char *space)
{
	(void) write_files(files, space);
}

static char *
read_bytes(char **next, Size size)
{
	char *data = *next;

	*next += size;
	return data;
}

static char *
read_string(char **next)
{
	return read_bytes(next, strlen(*next) + 1);
}

static Partition *
read_partition(const TableDesc *table, char **next)
{
	Partition *partition = partition_create(table->npartitions);

	partition->location = read_string(next);
	for (int level = 0; level < table->npartitions; level++)
	{
		PartitionValue *value = &partition->values[level];

		memcpy(value, read_bytes(next, sizeof(*value)), sizeof(*value));
		value->column = table->partitions[level];
		if (value->text.data != NULL)
			value->text.data = read_bytes(next, value->text.len);
		value->datum = datumRestore(next, &value->isnull);
	}
	return partition;
}

List *
listing_restore(const TableDesc *table, char *space)
{
	const Partition *partition = NULL;
	const char *trail = NULL;
	List *files = NIL;
	char *next = space;
	int nfiles;

	memcpy(&nfiles, read_bytes(&next, sizeof(nfiles)), sizeof(nfiles));
	for (int i = 0; i < nfiles; i++)
	{
		TableFile *file = palloc(sizeof(TableFile));

		memcpy(file, read_bytes(&next, sizeof(*file)), sizeof(*file));
		file->entry.name = read_string(&next);
		file->entry.path = read_string(&next);
		if (file->entry.version != NULL)
			file->entry.version = read_string(&next);
		file->path =
			file->path != NULL ? read_string(&next) : file->entry.path;
		if (file->entry.trail != NULL)
		{
			const char *text = read_string(&next);

			file->entry.trail = trail = text[0] != '\0' ? text : trail;
		}
		if (file->partition != NULL)
			partition = read_partition(table, &next);

		Assert(partition != NULL);
		file->partition = partition;
		files = lappend(files, file);
	}
	return files;
}
