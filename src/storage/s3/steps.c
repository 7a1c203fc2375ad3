/*
 * steps.c
 *		Takes the many steps of a commit side by side.
 *
 * Each kind of request goes out for all steps in one round, so a commit costs
 * a few round trips for every HTTP_CONCURRENCY files and not for each.  Only
 * the plain case is dealt with here.  A step that finds anything unexpected
 * drops out, and is left to the functions of s3.c.
 */
#include "postgres.h"

#include "storage/s3/s3.h"

static List *
steps_of_kind(const List *steps, StoreStepKind kind)
{
	List *found = NIL;
	ListCell *cell;

	foreach(cell, steps)
	{
		StoreStep *step = lfirst(cell);

		if (step->kind == kind && (kind != STEP_MOVE || step->ticket != NULL))
			found = lappend(found, step);
	}
	return found;
}

static void
mark_done(RemoteCall *call, void *item, void *arg)
{
	((StoreStep *) item)->is_done = true;
}

static RemoteCall *
make_head(RemoteStore *store, void *item, void *arg)
{
	const StoreStep *step = item;

	return &s3_call(store, "HEAD",
					step->kind == STEP_MOVE ? step->from : step->path)
				->remote;
}

static RemoteCall *
make_delete(RemoteStore *store, void *item, void *arg)
{
	const StoreStep *step = item;
	const char *path = step->path;

	if (step->kind == STEP_MOVE)
		path = step->from;
	else if (step->kind == STEP_REMOVE_DIRECTORY)
		path = psprintf("%s/", path);
	return &s3_call(store, "DELETE", path)->remote;
}

static StoreStatus
delete_each(RemoteStore *store, const List *steps)
{
	return remote_try_each(store, steps, make_delete, mark_done, NULL,
						   "remove");
}

static void
keep_if_unchanged(RemoteCall *call, void *item, void *kept)
{
	const StoreStep *step = item;
	const char *version = s3_head_result(call)->version;

	if (step->version == NULL ||
		(version != NULL && strcmp(version, step->version) == 0))
		*(List **) kept = lappend(*(List **) kept, item);
}

/* A few at a time, so that each is deleted right after it was checked. */
static StoreStatus
remove_files(RemoteStore *store, const List *steps)
{
	StoreStatus status = STORE_OK;
	int next = 0;

	while (status == STORE_OK && next < list_length(steps))
	{
		List *some = NIL;
		List *unchanged = NIL;

		while (next < list_length(steps) &&
			   list_length(some) < HTTP_CONCURRENCY)
			some = lappend(some, list_nth(steps, next++));
		status = remote_try_each(store, some, make_head, keep_if_unchanged,
								 &unchanged, "stat file");
		if (status == STORE_OK)
			status = delete_each(store, unchanged);
	}
	return status;
}

static RemoteCall *
make_listing(RemoteStore *store, void *item, void *arg)
{
	return s3_keys_call(store, ((StoreStep *) item)->path, 2);
}

static void
keep_if_empty(RemoteCall *call, void *item, void *kept)
{
	if (s3_is_only_marker(call->entries))
		*(List **) kept = lappend(*(List **) kept, item);
}

static StoreStatus
remove_directories(RemoteStore *store, const List *steps)
{
	List *empty = NIL;
	StoreStatus status = remote_try_each(
		store, steps, make_listing, keep_if_empty, &empty, "list directory");

	return status == STORE_OK ? delete_each(store, empty) : status;
}

static RemoteCall *
make_marker(RemoteStore *store, void *item, void *arg)
{
	return s3_marker_call(store, ((StoreStep *) item)->path);
}

static RemoteCall *
make_completion(RemoteStore *store, void *item, void *arg)
{
	const StoreStep *step = item;

	return s3_completion_call(store, step->path, step->ticket, false);
}

static void
keep_completed(RemoteCall *call, void *item, void *kept)
{
	StoreStep *step = item;

	s3_forget_upload(step->ticket);
	step->ticket = NULL;
	*(List **) kept = lappend(*(List **) kept, step);
}

static StoreStatus
finish_moves(RemoteStore *store, const List *steps)
{
	List *completed = NIL;
	StoreStatus status =
		remote_try_each(store, steps, make_completion, keep_completed,
						&completed, "create file");
	ListCell *cell;

	if (status != STORE_OK)
		return status;

	/* An upload that was refused is of no further use. */
	foreach(cell, steps)
	{
		StoreStep *step = lfirst(cell);

		store_cancel_move(&store->base, step->path, step->ticket);
		step->ticket = NULL;
	}
	return delete_each(store, completed);
}

StoreStatus
s3_take_steps(Store *base, const List *steps)
{
	RemoteStore *store = (RemoteStore *) base;
	StoreStatus status =
		remove_files(store, steps_of_kind(steps, STEP_REMOVE_FILE));

	if (status == STORE_OK)
		status = remove_directories(
			store, steps_of_kind(steps, STEP_REMOVE_DIRECTORY));
	if (status == STORE_OK)
		status =
			remote_try_each(store, steps_of_kind(steps, STEP_MAKE_DIRECTORY),
							make_marker, mark_done, NULL, "create directory");
	if (status == STORE_OK)
		status = finish_moves(store, steps_of_kind(steps, STEP_MOVE));
	return status;
}

static void
add_copy(RemoteCall *call, void *item, void *copies)
{
	*(List **) copies =
		lappend(*(List **) copies, s3_copy_create(s3_head_result(call),
												  ((StoreStep *) item)->path));
}

StoreStatus
s3_prepare_moves(Store *base, const List *steps)
{
	RemoteStore *store = (RemoteStore *) base;
	List *copies = NIL;
	StoreStatus status = remote_do_each(store, steps, make_head, add_copy,
										&copies, "stat file");
	ListCell *step;
	ListCell *copy;

	if (status == STORE_OK)
		status = s3_copy_parts(store, copies);
	if (status != STORE_OK)
		return status;
	forboth(step, steps, copy, copies)
		((StoreStep *) lfirst(step))->ticket = s3_copy_ticket(lfirst(copy));
	return STORE_OK;
}
