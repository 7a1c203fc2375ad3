/*
 * flat_files.c
 *		A list of TableFiles in a form that can be in shared memory.
 */
#include "postgres.h"

#include "scan/flat_files.h"

#define STRINGS_OF(file)                                                      \
	{                                                                         \
		&(file).entry.name, &(file).entry.path, &(file).entry.version,        \
			&(file).path, &(file).partition                                   \
	}

static Size
put(char *memory, Size used, const void *data, Size size)
{
	if (memory != NULL)
		memcpy(memory + used, data, size);
	return used + size;
}

static Size
lay_out(List *files, char *memory)
{
	int count = list_length(files);
	Size used = put(memory, 0, &count, sizeof(count));
	ListCell *cell;

	foreach(cell, files)
	{
		TableFile *file = lfirst(cell);
		char **strings[] = STRINGS_OF(*file);

		used = put(memory, used, file, sizeof(TableFile));
		for (size_t i = 0; i < lengthof(strings); i++)
			if (*strings[i] != NULL)
				used = put(memory, used, *strings[i], strlen(*strings[i]) + 1);
	}
	return used;
}

Size
files_serialized_size(List *files)
{
	return lay_out(files, NULL);
}

void
files_serialize(List *files, char *memory)
{
	(void) lay_out(files, memory);
}

List *
files_restore(char *memory)
{
	List *files = NIL;
	int count;

	memcpy(&count, memory, sizeof(count));
	for (memory += sizeof(count); count > 0; count--)
	{
		TableFile *file =
			memcpy(palloc(sizeof(TableFile)), memory, sizeof(TableFile));
		char **strings[] = STRINGS_OF(*file);

		memory += sizeof(TableFile);
		for (size_t i = 0; i < lengthof(strings); i++)
		{
			if (*strings[i] == NULL)
				continue;
			*strings[i] = memory;
			memory += strlen(memory) + 1;
		}
		files = lappend(files, file);
	}
	return files;
}
