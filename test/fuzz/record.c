/*
 * record.c
 *		Markers, notes and manifests lie where other programs can write.
 */
#include "fuzz.h"

#include "storage/path.h"
#include "warehouse/manifest.h"

#define LOCATION "/warehouse/t"

static void
check_manifest(const char *text, size_t size)
{
	ChangeSet *set = manifest_parse(LOCATION, LOCATION "/staging", text, size);
	ListCell *cell;

	if (set == NULL)
		return;
	foreach(cell, set->changes)
	{
		char *path = path_join(LOCATION, ((Change *) lfirst(cell))->path);

		if (strcmp(path_normalize(path), path) != 0)
			abort();
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = pnstrdup((const char *) data, size);
	Marker *marker = marker_parse(text);
	TrashNote *note = note_parse(text);

	if (marker != NULL &&
		!marker_equals(marker, marker_parse(marker_format(marker)->data)))
		abort();
	if (note != NULL)
	{
		char *once = note_format(note)->data;

		if (strcmp(once, note_format(note_parse(once))->data) != 0)
			abort();
	}
	check_manifest((const char *) data, size);
	return 0;
}
