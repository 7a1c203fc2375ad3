/*
 * webhdfs_listing.c
 *		Whatever a NameNode answers, a listing that is accepted is safe to use.
 */
#include "fuzz.h"

#include "storage/hdfs/json.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const HdfsResponse *response =
		webhdfs_parse_response((const char *) data, size);
	ListCell *cell;

	if (response == NULL)
		return 0;
	foreach(cell, response->statuses)
	{
		const HdfsStatus *status = lfirst(cell);
		const StoreEntry *entry = &status->entry;

		/* A name must not lead out of its directory. */
		if (entry->name == NULL || strchr(entry->name, '/') != NULL ||
			entry->size < 0 || !IS_VALID_TIMESTAMP(entry->modified) ||
			entry->is_directory != (entry->version == NULL) ||
			(status->permission & ~01777) != 0)
			abort();
	}

	/* A listing that is cut short must not pass for a whole one. */
	if (data[size - 1] == '}' &&
		webhdfs_parse_response((const char *) data, size - 1) != NULL)
		abort();
	return 0;
}
