/*
 * store.c
 *		The operations of store.h, in terms of each store's routine.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "storage/path.h"
#include "storage/routine.h"

#define COPY_BUFFER_SIZE ((size_t) 1024 * 1024)

bool
store_has_rename(const Store *store)
{
	return store->routine->has_rename;
}

StoreStatus
store_fail(Store *store, StoreStatus status, int sqlstate, const char *format,
		   ...)
{
	char message[sizeof(store->message)];
	va_list arguments;

	Assert(status != STORE_OK);

	/* The old message may be one of the arguments. */
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	strlcpy(store->message, message, sizeof(store->message));
	store->sqlstate = sqlstate;
	store->hint = NULL;
	return status;
}

const char *
store_error_message(const Store *store)
{
	return store->message;
}

int
store_error_code(const Store *store)
{
	return store->sqlstate;
}

void
store_report(const Store *store, int elevel)
{
	ereport(elevel,
			(errcode(store->sqlstate), errmsg_internal("%s", store->message),
			 store->hint != NULL ? errhint("%s", store->hint) : 0));
}

void
store_check_entry(const StoreEntry *entry)
{
	if (entry->problem != NULL)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("could not read \"%s\"", entry->path),
						errdetail_internal("%s", entry->problem)));
}

StoreStatus
store_try_stat(Store *store, const char *path, StoreEntry **entry)
{
	*entry = NULL;
	return store->routine->stat(store, path, entry);
}

StoreEntry *
store_stat(Store *store, const char *path)
{
	StoreEntry *entry;
	StoreStatus status = store_try_stat(store, path, &entry);

	if (status == STORE_MISSING)
		return NULL;
	if (status != STORE_OK)
		store_report(store, ERROR);
	store_check_entry(entry);
	return entry;
}

StoreStatus
store_try_list(Store *store, const char *directory, List **entries)
{
	*entries = NIL;
	return store->routine->list(store, directory, entries);
}

List *
store_list(Store *store, const char *directory)
{
	List *entries;

	if (store_try_list(store, directory, &entries) != STORE_OK)
		store_report(store, ERROR);
	return entries;
}

List *
store_list_many(Store *store, List *directories)
{
	List *lists = NIL;

	if (store->routine->list_many == NULL || list_length(directories) < 2 ||
		store->routine->list_many(store, directories, &lists) != STORE_OK)
		return NIL;
	return lists;
}

StoreReader *
store_begin_read(Store *store, const StoreEntry *file, int64 offset,
				 int64 expected)
{
	Assert(offset >= 0 && !file->is_directory);
	return store->routine->begin_read(store, file, offset, expected);
}

size_t
store_read(StoreReader *reader, char *buffer, size_t size)
{
	return reader->store->routine->read(reader, buffer, size);
}

void
store_end_read(StoreReader *reader)
{
	reader->store->routine->end_read(reader);
}

bool
store_wants_more_reads(const Store *store)
{
	return store->routine->wants_more_reads != NULL &&
		   store->routine->wants_more_reads(store);
}

StoreWriter *
store_begin_write(Store *store, const char *path)
{
	return store->routine->begin_write(store, path);
}

void
store_write(StoreWriter *writer, const char *data, size_t size)
{
	writer->store->routine->write(writer, data, size);
}

void
store_end_write(StoreWriter *writer)
{
	writer->store->routine->end_write(writer);
}

void
store_copy(Store *from, const StoreEntry *file, Store *to, const char *path,
		   CopyProgress progress)
{
	int64 copied = 0;
	StoreReader *reader;
	StoreWriter *writer;
	char *buffer;
	size_t size;

	if (from->routine == to->routine && to->routine->copy != NULL)
	{
		to->routine->copy(to, file, path);
		return;
	}

	buffer = palloc(COPY_BUFFER_SIZE);
	reader = store_begin_read(from, file, 0, file->size);
	writer = store_begin_write(to, path);
	while ((size = store_read(reader, buffer, COPY_BUFFER_SIZE)) > 0)
	{
		CHECK_FOR_INTERRUPTS();
		store_write(writer, buffer, size);
		copied += (int64) size;
		if (progress != NULL)
			progress(copied);
	}
	store_end_write(writer);
	store_end_read(reader);
	pfree(buffer);
}

StoreStatus
store_get(Store *store, const char *path, StringInfo content)
{
	initStringInfo(content);
	return store->routine->get(store, path, content);
}

StoreStatus
store_put(Store *store, const char *path, const StringInfoData *content,
		  bool replace)
{
	return store->routine->put(store, path, content, replace);
}

StoreStatus
store_make_directory(Store *store, const char *path)
{
	return store->routine->make_directory(store, path);
}

StoreStatus
store_make_directories(Store *store, const char *path, List **made)
{
	StoreStatus status = store_make_directory(store, path);
	char *parent = path_parent(path);

	/* A rollback elsewhere may remove the parent again while it is empty. */
	for (int attempt = 0; attempt < 3 && status == STORE_MISSING; attempt++)
	{
		if (parent == NULL ||
			store_make_directories(store, parent, made) == STORE_FAILED)
			break;
		status = store_make_directory(store, path);
	}
	if (status == STORE_OK && made != NULL)
		*made = lappend(*made, pstrdup(path));
	return status == STORE_MISSING ? STORE_FAILED : status;
}

StoreStatus
store_move(Store *store, const char *from, const char *to)
{
	return store->routine->move(store, from, to);
}

StoreStatus
store_find_copy(Store *store, const StoreEntry *file, const char *to)
{
	if (store->routine->find_copy == NULL)
		return STORE_MISSING;
	return store->routine->find_copy(store, file, to);
}

StoreStatus
store_take_steps(Store *store, const List *steps)
{
	if (store->routine->take_steps == NULL)
		return STORE_OK;
	return store->routine->take_steps(store, steps);
}

StoreStatus
store_prepare_moves(Store *store, const List *steps)
{
	if (store->routine->prepare_moves == NULL)
		return STORE_OK;
	return store->routine->prepare_moves(store, steps);
}

void
store_cancel_moves_below(Store *store, const char *directory)
{
	if (store->routine->cancel_moves_below != NULL)
		store->routine->cancel_moves_below(store, directory);
}

void
store_cancel_move(Store *store, const char *to, const char *ticket)
{
	if (ticket != NULL && store->routine->cancel_move != NULL)
		store->routine->cancel_move(store, to, ticket);
}

StoreStatus
store_move_directory(Store *store, const char *from, const char *to)
{
	return store->routine->move_directory(store, from, to);
}

/* This serves a store that has no conditional removal of its own. */
static StoreStatus
check_and_remove(Store *store, const char *path, const char *version)
{
	StoreEntry *entry;
	StoreStatus status = store_try_stat(store, path, &entry);

	if (status != STORE_OK)
		return status;
	if (entry->version == NULL || strcmp(entry->version, version) != 0)
		return STORE_CHANGED;
	return store->routine->remove_file(store, path);
}

StoreStatus
store_remove_file(Store *store, const char *path, const char *version)
{
	StoreStatus status;

	if (version == NULL)
		return store->routine->remove_file(store, path);

	if (store->routine->remove_version != NULL)
		status = store->routine->remove_version(store, path, version);
	else
		status = check_and_remove(store, path, version);
	if (status == STORE_CHANGED)
		return store_fail(store, status, ERRCODE_OBJECT_IN_USE,
						  "file \"%s\" has changed, and was not removed",
						  path);
	return status;
}

StoreStatus
store_remove_directory(Store *store, const char *path)
{
	return store->routine->remove_directory(store, path);
}

StoreStatus
store_remove_tree(Store *store, const char *path)
{
	return store->routine->remove_tree(store, path);
}

StoreStatus
store_sync(Store *store, const List *paths)
{
	if (store->routine->sync == NULL)
		return STORE_OK;
	return store->routine->sync(store, paths);
}
