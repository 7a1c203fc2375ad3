/*
 * s3_listing.c
 *		Whatever S3 answers, a listing that is accepted is safe to use.
 */
#include "fuzz.h"

#include "storage/s3/xml.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const S3Response *response = s3_parse_response((const char *) data, size);
	ListCell *cell;

	if (response == NULL)
		return 0;
	if (response->kind == NULL ||
		(response->etag != NULL && strpbrk(response->etag, "\r\n<&") != NULL))
		abort();
	if (strcmp(response->kind, "ListBucketResult") != 0)
		return 0;

	if (response->next_token != NULL && response->next_token[0] == '\0')
		abort();
	foreach(cell, response->entries)
	{
		const StoreEntry *entry = lfirst(cell);

		if (entry->name == NULL || strlen(entry->name) > size ||
			entry->size < 0 ||
			(entry->version != NULL && strpbrk(entry->version, " \r\n")))
			abort();
	}

	/* A listing that is cut short must not pass for a whole one. */
	if (size > 19 &&
		memcmp(data + size - 19, "</ListBucketResult>", 19) == 0 &&
		s3_parse_response((const char *) data, size - 19) != NULL)
		abort();
	return 0;
}
