/*
 * note.c
 *		What is remembered about a dropped table.
 *
 * On disk, in record.c's form, with a line for each field of a TrashNote:
 *
 *		<parent of the location>/.hivefdw-trash/<table_id>/_hivefdw/dropped
 *
 * The trash lies beside the table so that DROP is one rename, and so that a
 * restore finds it from a dump's location and table_id alone.  Times are
 * microseconds since 2000.
 *
 * Other programs may be able to write the file.  We therefore run its SQL only
 * from the copy in the journal.  A note gets there at the DROP, or later if
 * its signature, the line "seal", is right.
 */
#include "postgres.h"

#include "nodes/value.h"

#include "storage/path.h"
#include "warehouse/identity.h"
#include "warehouse/marker.h"
#include "warehouse/note.h"
#include "warehouse/record.h"

StringInfo
note_format(const TrashNote *note)
{
	StringInfo record = palloc(sizeof(StringInfoData));
	ListCell *cell;

	record_begin(record, NOTE_KIND);
	record_add(record, "table_id", note->table_id, NULL);
	record_add(record, "location", note->location, NULL);
	record_add(record, "server", note->server, NULL);
	record_add(record, "schema", note->schema, NULL);
	record_add(record, "name", note->name, NULL);
	record_add(record, "owner", psprintf("%u", note->owner), NULL);
	record_add(record, "dropped", psprintf(INT64_FORMAT, note->dropped), NULL);
	record_add(record, "expires", psprintf(INT64_FORMAT, note->expires), NULL);
	foreach(cell, note->statements)
		record_add(record, "sql", linitial(lfirst(cell)),
				   lsecond(lfirst(cell)), NULL);
	foreach(cell, note->type_shapes)
		record_add(record, "type", strVal(lfirst(cell)), NULL);
	record_add(record, "seal", note->signature, NULL);
	record_end(record);
	return record;
}

static char *
required_field(const List *lines, const char *key, bool *complete)
{
	char *field = record_field(lines, key);

	*complete &= field != NULL;
	return field != NULL ? field : "";
}

static TrashNote *
note_from_lines(const List *lines)
{
	TrashNote *note = palloc0(sizeof(TrashNote));
	bool complete = true;
	const ListCell *cell;

	note->table_id = required_field(lines, "table_id", &complete);
	note->location = required_field(lines, "location", &complete);
	note->server = required_field(lines, "server", &complete);
	note->schema = required_field(lines, "schema", &complete);
	note->name = required_field(lines, "name", &complete);
	note->owner = atooid(required_field(lines, "owner", &complete));
	note->dropped =
		strtoll(required_field(lines, "dropped", &complete), NULL, 10);
	note->expires =
		strtoll(required_field(lines, "expires", &complete), NULL, 10);
	note->signature = required_field(lines, "seal", &complete);

	foreach(cell, lines)
	{
		List *line = lfirst(cell);

		if (record_line_is(line, "sql", 2))
			note->statements =
				lappend(note->statements, list_copy_tail(line, 1));
		else if (record_line_is(line, "type", 1))
			note->type_shapes =
				lappend(note->type_shapes, makeString(lsecond(line)));
	}

	if (!complete || note->statements == NIL || !is_valid_id(note->table_id) ||
		path_parent(note->location) == NULL)
		return NULL;
	return note;
}

TrashNote *
note_parse(const char *text)
{
	List *lines;

	if (record_parse(NOTE_KIND, text, strlen(text), &lines) != NULL)
		return NULL;
	return note_from_lines(lines);
}

StoreStatus
note_read(Store *store, const char *directory, TrashNote **note)
{
	char *path = path_join(directory, NOTE_FILE);
	List *lines;
	StoreStatus status = record_read(store, path, NOTE_KIND, &lines);

	*note = NULL;
	if (status != STORE_OK)
		return status;
	*note = note_from_lines(lines);
	return *note != NULL ? STORE_OK : record_damaged(store, path);
}

char *
note_compute_signature(const TrashNote *note)
{
	TrashNote unsigned_note = *note;

	unsigned_note.signature = "";
	return identity_digest(note_format(&unsigned_note)->data);
}

char *
trash_path(const char *location, const char *table_id)
{
	return path_join(path_join(path_parent(location), TRASH_DIRECTORY),
					 table_id);
}
