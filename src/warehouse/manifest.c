/*
 * manifest.c
 *		A ChangeSet as a file in its staging directory.
 *
 * It has record.c's form, and these lines.  Paths are below the location,
 * sources are whole paths, and staged files are names in the same directory.
 *
 *		take	 <source> <version> <staged>	move a source into staging
 *		consume	 <source> <version>				remove one that is staged
 *		remove	 <path> <version>
 *		rmdir	 <path>
 *		mkdir	 <path>
 *		add		 <path> <staged> <ticket>
 *		claim	 <marker>
 *		release
 *		drop	 <note>
 */
#include "postgres.h"

#include "storage/path.h"
#include "warehouse/changeset.h"
#include "warehouse/record.h"

#define MANIFEST_KIND "manifest"

/* No store has longer paths, and this bounds the depth of the changes. */
#define MAX_PATH_LENGTH 8192

static const char *
or_empty(const char *text)
{
	return text != NULL ? text : "";
}

static char *
or_null(char *text)
{
	return text[0] != '\0' ? text : NULL;
}

static void
write_change(StringInfo record, const Change *change)
{
	if (change->remove_file)
		record_add(record, "remove", change->path, or_empty(change->version),
				   NULL);
	if (change->remove_directory)
		record_add(record, "rmdir", change->path, NULL);
	if (change->make_directory)
		record_add(record, "mkdir", change->path, NULL);
	if (change->added != NULL)
		record_add(record, "add", change->path,
				   path_base(change->added->staged),
				   or_empty(change->added->ticket), NULL);
}

StoreStatus
changeset_write(const ChangeSet *set, Store *store)
{
	StringInfoData record;
	ListCell *cell;

	record_begin(&record, MANIFEST_KIND);
	foreach(cell, set->sources)
	{
		const Source *source = lfirst(cell);

		if (source->is_active && source->is_taken)
			record_add(&record, "take", source->path, source->version,
					   path_base(source->staged), NULL);
		else if (source->is_active)
			record_add(&record, "consume", source->path, source->version,
					   NULL);
	}
	foreach(cell, set->changes)
		write_change(&record, lfirst(cell));
	if (set->claim != NULL)
		record_add(&record, "claim", marker_format(set->claim)->data, NULL);
	if (set->release)
		record_add(&record, "release", NULL);
	if (set->drop != NULL)
		record_add(&record, "drop", note_format(set->drop)->data, NULL);
	record_end(&record);

	return store_put(store, path_join(set->staging, MANIFEST_FILE), &record,
					 false);
}

/* Does the path stay below the directory that it is joined to? */
static bool
is_contained(const char *path)
{
	char *padded = psprintf("/%s/", path);

	return strlen(path) < MAX_PATH_LENGTH && strstr(padded, "//") == NULL &&
		   strstr(padded, "/./") == NULL && strstr(padded, "/../") == NULL;
}

static Source *
read_source(ChangeSet *set, const List *line)
{
	Source *source = palloc0(sizeof(Source));

	source->path = lsecond(line);
	source->version = lthird(line);
	source->is_active = true;
	set->sources = lappend(set->sources, source);
	return source;
}

/* For the lines that name a path below the location. */
static bool
read_change(ChangeSet *set, const List *line, HTAB *files)
{
	Change *change;

	if (list_length(line) < 2 || !is_contained(lsecond(line)))
		return false;
	change = changeset_enter(set, lsecond(line));

	if (record_line_is(line, "remove", 2))
	{
		change->remove_file = true;
		change->version = or_null(lthird(line));
	}
	else if (record_line_is(line, "rmdir", 1))
		change->remove_directory = true;
	else if (record_line_is(line, "mkdir", 1))
		change->make_directory = true;
	else if (record_line_is(line, "add", 3) && is_contained(lthird(line)))
	{
		char *staged = path_join(set->staging, lthird(line));
		bool found;

		change->added = hash_search(files, &staged, HASH_ENTER, &found);
		if (!found)
			change->added->source = NULL;
		change->added->ticket = or_null(lfourth(line));
	}
	else
		return false;
	return true;
}

/* "files" holds the StagedFiles, so that an addition finds its source. */
static bool
read_line(ChangeSet *set, const List *line, HTAB *files)
{
	if (record_line_is(line, "consume", 2))
		(void) read_source(set, line);
	else if (record_line_is(line, "take", 3) && is_contained(lfourth(line)))
	{
		Source *source = read_source(set, line);
		StagedFile *file;

		source->is_taken = true;
		source->staged = path_join(set->staging, lfourth(line));
		file = hash_search(files, &source->staged, HASH_ENTER, NULL);
		file->source = source;
	}
	else if (record_line_is(line, "claim", 1))
	{
		set->claim = marker_parse(lsecond(line));
		return set->claim != NULL;
	}
	else if (record_line_is(line, "release", 0))
		set->release = true;
	else if (record_line_is(line, "drop", 1))
	{
		set->drop = note_parse(lsecond(line));
		return set->drop != NULL;
	}
	else
		return read_change(set, line, files);
	return true;
}

static ChangeSet *
changeset_from_lines(const char *location, const char *staging,
					 const List *lines)
{
	ChangeSet *set = changeset_create(location);
	HTAB *files = string_table_create(
		"hivefdw staged files", sizeof(StagedFile), CurrentMemoryContext);
	const ListCell *cell;

	set->staging = pstrdup(staging);
	foreach(cell, lines)
	{
		if (!read_line(set, lfirst(cell), files))
			return NULL;
	}
	return set;
}

ChangeSet *
changeset_parse(const char *location, const char *staging, const char *text,
				size_t length)
{
	List *lines;

	if (record_parse(MANIFEST_KIND, text, length, &lines) != NULL)
		return NULL;
	return changeset_from_lines(location, staging, lines);
}

StoreStatus
changeset_read(Store *store, const char *location, const char *staging,
			   ChangeSet **set)
{
	char *path = path_join(staging, MANIFEST_FILE);
	List *lines;
	StoreStatus status = record_read(store, path, MANIFEST_KIND, &lines);
	ChangeSet *result;
	StoreEntry *cleared;
	ListCell *cell;

	*set = NULL;
	if (status != STORE_OK)
		return status;
	result = changeset_from_lines(location, staging, lines);
	if (result == NULL)
		return record_damaged(store, path);

	foreach(cell, result->sources)
	{
		Source *source = lfirst(cell);

		source->store =
			store_needs_server(source->path) ? store : store_open_local();
	}

	status = store_try_stat(store, path_join(staging, CLEARED_FILE), &cleared);
	if (status == STORE_FAILED)
		return status;
	result->is_cleared = status == STORE_OK;
	*set = result;
	return STORE_OK;
}
