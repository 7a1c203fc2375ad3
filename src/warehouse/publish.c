/*
 * publish.c
 *		Carries out what a transaction has committed.
 *
 * This runs in the commit callback, and again in recovery if that did not get
 * to the end.  So it raises no error, and each step finds out from the files
 * whether it has been done:
 *
 * 1. Clear: deal with the sources of loads, then remove what is to go.  An
 *	  addition may reuse the name, and on S3 even the version, of a removed
 *	  file, so the file "cleared" records that this step must not be repeated.
 * 2. Add: make directories, and move staged files in.  One that is no longer
 *	  in staging has been moved.
 * 3. Replace or remove the marker, or move the directory to the trash.
 * 4. Remove the staging directory, once all else is durable.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "storage/path.h"
#include "warehouse/publish.h"

/* The directories that have changed since they were last flushed. */
typedef struct Touched
{
	HTAB *seen;
	List *paths;
} Touched;

static void
touch_parent(Touched *touched, const char *path)
{
	char *parent = path_parent(path);
	bool found;

	if (touched->seen == NULL)
		touched->seen = string_table_create(
			"hivefdw directories", sizeof(char *), CurrentMemoryContext);
	(void) hash_search(touched->seen, &parent, HASH_ENTER, &found);
	if (!found)
		touched->paths = lappend(touched->paths, parent);
}

/* A source that cannot be removed costs nothing but a second copy. */
static void
consume_source(const Source *source, Touched *touched, const Store *store)
{
	StoreStatus status =
		store_remove_file(source->store, source->path, source->version);

	if (status == STORE_OK && store_needs_sync(store))
		touch_parent(touched, source->path);
	else if (status == STORE_OK)
		(void) store_sync(source->store,
						  list_make1(path_parent(source->path)));
	else if (status != STORE_MISSING)
		store_report(source->store, WARNING);
}

/* Returns STORE_CHANGED if the file that was loaded is no longer to be had. */
static StoreStatus
take_source(const Source *source, Touched *touched, Store *store)
{
	StoreEntry *entry;
	StoreStatus status = store_try_stat(store, source->staged, &entry);

	if (status != STORE_MISSING)
		return status;
	if (store_try_stat(store, source->path, &entry) == STORE_FAILED)
		return STORE_FAILED;
	if (entry == NULL || entry->version == NULL ||
		strcmp(entry->version, source->version) != 0)
		return STORE_CHANGED;

	touch_parent(touched, source->path);
	touch_parent(touched, source->staged);
	return store_move(store, source->path, source->staged);
}

static StoreStatus
add_file(Store *store, const char *staged, const char *path)
{
	StoreStatus status = store_move(store, staged, path);

	/* Another program may have removed an empty partition meanwhile. */
	if (status == STORE_FAILED &&
		store_error_code(store) == ERRCODE_UNDEFINED_FILE)
	{
		(void) store_make_directories(store, path_parent(path), NULL);
		status = store_move(store, staged, path);
	}

	/* Or taken the name, as may a concurrent load. */
	for (int copy = 1; status == STORE_EXISTS; copy++)
		status = store_move(store, staged, copy_name(path, copy));
	return status;
}

static StoreStatus
take_step(Store *store, const StoreStep *step)
{
	switch (step->kind)
	{
		case STEP_REMOVE_FILE:
			return store_remove_file(store, step->path, step->version);
		case STEP_REMOVE_DIRECTORY:
			return store_remove_directory(store, step->path);
		case STEP_MAKE_DIRECTORY:
			return store_make_directories(store, step->path, NULL);
		case STEP_MOVE:
			break;
	}
	return add_file(store, step->from, step->path);
}

static StoreStatus
take_steps(Store *store, const List *steps, Touched *touched)
{
	ListCell *cell;

	if (store_take_steps(store, steps) != STORE_OK)
		return STORE_FAILED;
	foreach(cell, steps)
	{
		const StoreStep *step = lfirst(cell);
		StoreStatus status;

		CHECK_FOR_INTERRUPTS();
		status = step->is_done ? STORE_OK : take_step(store, step);
		if (status == STORE_FAILED)
			return status;
		if (status == STORE_CHANGED)
			store_report(store, WARNING);
		touch_parent(touched, step->path);
	}
	return STORE_OK;
}

static StoreStep *
make_step(StoreStepKind kind, const ChangeSet *set, const Change *change)
{
	StoreStep *step = palloc(sizeof(StoreStep));

	*step = (StoreStep){kind, path_join(set->location, change->path),
						change->version};
	return step;
}

StoreStep *
move_step(const ChangeSet *set, const Change *change)
{
	StoreStep *step = make_step(STEP_MOVE, set, change);

	step->from = change->added->staged;
	step->ticket = change->added->ticket;
	return step;
}

static StoreStatus
remove_old_files(const ChangeSet *set, Store *store, Touched *touched)
{
	List *steps = NIL;

	/* Backwards, so that a directory comes after what is in it. */
	for (int i = list_length(set->changes) - 1; i >= 0; i--)
	{
		const Change *change = list_nth(set->changes, i);

		if (change->remove_file)
			steps = lappend(steps, make_step(STEP_REMOVE_FILE, set, change));
		else if (change->remove_directory && !change->make_directory)
			steps =
				lappend(steps, make_step(STEP_REMOVE_DIRECTORY, set, change));
	}
	return take_steps(store, steps, touched);
}

static StoreStatus
sync_existing(Store *store, const Touched *touched)
{
	List *paths = NIL;
	ListCell *cell;

	if (!store_needs_sync(store))
		return STORE_OK;
	foreach(cell, touched->paths)
	{
		StoreEntry *entry;

		if (store_try_stat(store, lfirst(cell), &entry) != STORE_MISSING)
			paths = lappend(paths, lfirst(cell));
	}
	return store_sync(store, paths);
}

static StoreStatus
clear(ChangeSet *set, Store *store)
{
	Touched touched = {0};
	bool must_record = changeset_removes_files(set);
	bool lost_source = false;
	char *cleared = path_join(set->staging, CLEARED_FILE);
	StoreStatus status = STORE_OK;
	ListCell *cell;

	foreach(cell, set->sources)
	{
		const Source *source = lfirst(cell);

		if (source->is_active && !source->is_taken)
			consume_source(source, &touched, store);
		if (!source->is_active || !source->is_taken)
			continue;

		must_record = true;
		status = take_source(source, &touched, store);
		if (status == STORE_OK)
			continue;
		if (status != STORE_CHANGED)
			return STORE_FAILED;
		lost_source = true;
		ereport(
			WARNING,
			(errcode(ERRCODE_OBJECT_IN_USE),
			 errmsg(
				 "file \"%s\" changed before it could be moved, and was not loaded",
				 source->path),
			 errdetail("No file has been removed from \"%s\".",
					   set->location)));
	}

	status = lost_source ? STORE_OK : remove_old_files(set, store, &touched);
	if (status == STORE_OK)
		status = sync_existing(store, &touched);
	if (status != STORE_OK || !must_record)
		return status;

	if (store_put(store, cleared, makeStringInfo(), false) == STORE_FAILED)
		return STORE_FAILED;
	return store_sync(store, list_make1(set->staging));
}

static StoreStatus
add(const ChangeSet *set, Store *store)
{
	Touched touched = {0};
	List *steps = NIL;
	ListCell *cell;

	foreach(cell, set->changes)
	{
		const Change *change = lfirst(cell);

		if (change->make_directory)
			steps =
				lappend(steps, make_step(STEP_MAKE_DIRECTORY, set, change));
		else if (change->added != NULL)
			steps = lappend(steps, move_step(set, change));
	}
	if (take_steps(store, steps, &touched) != STORE_OK)
		return STORE_FAILED;
	return store_sync(store, touched.paths);
}

static StoreStatus
change_marker(const ChangeSet *set, Store *store)
{
	char *marker = path_join(set->location, MARKER_FILE);
	StoreStatus status;

	if (set->release)
		status = store_remove_file(store, marker, NULL);
	else
		status = store_put(store, marker, marker_format(set->claim), true);

	/* A directory that came back from the trash still has its note. */
	if (status == STORE_FAILED ||
		store_remove_file(store, path_join(set->location, NOTE_FILE), NULL) ==
			STORE_FAILED)
		return STORE_FAILED;
	return store_sync(store, list_make1(path_parent(marker)));
}

/*
 * Where a move takes many steps, both ends must be recognizable throughout.
 * The store moves the control directory last, so it is copied first.
 */
static StoreStatus
mark_destination(Store *store, const char *from, const char *to)
{
	static const char *const files[] = {NOTE_FILE, MARKER_FILE};

	for (size_t i = 0; i < lengthof(files); i++)
	{
		StringInfoData content;
		StoreStatus status =
			store_get(store, path_join(from, files[i]), &content);

		if (status == STORE_OK)
			status = store_put(store, path_join(to, files[i]), &content, true);
		if (status == STORE_FAILED)
			return status;
	}
	return STORE_OK;
}

StoreStatus
move_marked_directory(Store *store, const char *from, const char *to)
{
	StoreStatus status = STORE_OK;

	if (!store_has_rename(store))
	{
		status = mark_destination(store, from, to);
		return status == STORE_OK ? store_move_directory(store, from, to) :
									status;
	}

	/* A concurrent purge removes the trash directory if it is empty. */
	for (int attempt = 0; attempt < 3; attempt++)
	{
		status = store_make_directories(store, path_parent(to), NULL);
		if (status != STORE_FAILED)
			status = store_move_directory(store, from, to);
		if (status != STORE_FAILED)
			break;
	}
	return status;
}

StoreStatus
purge_trash_entry(Store *store, const char *entry)
{
	if (store_remove_tree(store, entry) == STORE_FAILED)
		return STORE_FAILED;
	(void) store_remove_directory(store, path_parent(entry));
	return STORE_OK;
}

/*
 * The move is not flushed.  Should a power loss undo it, recovery or the sweep
 * of the trash makes it again.
 */
static StoreStatus
drop_directory(const ChangeSet *set, Store *store)
{
	char *entry = trash_path(set->location, set->drop->table_id);
	char *note = path_join(set->location, NOTE_FILE);
	bool at_once = set->drop->expires <= set->drop->dropped;
	StoreStatus status;

	if (at_once && !store_has_rename(store))
		return store_remove_tree(store, set->location);

	status = store_put(store, note, note_format(set->drop), true);
	if (status == STORE_OK)
		status = move_marked_directory(store, set->location, entry);
	if (status != STORE_OK)
		return status;

	if (at_once)
		return purge_trash_entry(store, entry);
	return remove_staging(
		store, path_join(entry, path_below(set->staging, set->location)));
}

StoreStatus
remove_staging(Store *store, const char *staging)
{
	/* Without its manifest, what remains can never be published again. */
	if (store_remove_file(store, path_join(staging, MANIFEST_FILE), NULL) ==
			STORE_FAILED ||
		store_remove_tree(store, staging) == STORE_FAILED)
		return STORE_FAILED;
	(void) store_remove_directory(store, path_parent(staging));
	return STORE_OK;
}

StoreStatus
publish_changes(ChangeSet *set, Store *store)
{
	StoreStatus status = set->is_cleared ? STORE_OK : clear(set, store);

	if (status == STORE_OK)
		status = add(set, store);
	if (status == STORE_OK && (set->claim != NULL || set->release))
		status = change_marker(set, store);
	if (status != STORE_OK)
		return status;
	return set->drop != NULL ? drop_directory(set, store) :
							   remove_staging(store, set->staging);
}
