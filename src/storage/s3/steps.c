/*
 * steps.c
 *		Runs the many steps of a commit side by side.
 *
 * All the steps of one kind go out together, so a commit costs a few round
 * trips for every HTTP_CONCURRENCY files rather than for every file.  A step
 * that does not simply succeed is not marked as done.  The caller then repeats
 * it alone, and so learns what is wrong.
 */
#include "postgres.h"

#include "storage/s3/s3.h"

/* Select the steps of one kind, leaving out moves that were not prepared. */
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
make_step_call(RemoteStore *store, void *item, void *arg)
{
	const StoreStep *step = item;

	switch (step->kind)
	{
		case STEP_REMOVE_FILE:
			return s3_remove_file_call(store, step->path, step->version);
		case STEP_REMOVE_DIRECTORY:
			return s3_remove_directory_call(store, step->path);
		case STEP_MAKE_DIRECTORY:
			return s3_marker_call(store, step->path);
		case STEP_MOVE:
			break;
	}

	/*
	 * The target of the move has been completed, so only its source is left.
	 */
	Assert(step->ticket == NULL);
	return s3_remove_file_call(store, step->from, NULL);
}

static StoreStatus
run_steps(RemoteStore *store, const List *steps, const char *action)
{
	return remote_try_each(store, steps, make_step_call, mark_done, NULL,
						   action);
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

		if (step->ticket != NULL)
			s3_abort(&store->base, step->path, step->ticket);
		step->ticket = NULL;
	}
	return run_steps(store, completed, "remove");
}

StoreStatus
s3_take_steps(Store *base, const List *steps)
{
	RemoteStore *store = (RemoteStore *) base;
	StoreStatus status =
		run_steps(store, steps_of_kind(steps, STEP_REMOVE_FILE), "remove");

	if (status == STORE_OK)
		status = run_steps(store, steps_of_kind(steps, STEP_REMOVE_DIRECTORY),
						   "remove");
	if (status == STORE_OK)
		status = run_steps(store, steps_of_kind(steps, STEP_MAKE_DIRECTORY),
						   "create directory");
	if (status == STORE_OK)
		status = finish_moves(store, steps_of_kind(steps, STEP_MOVE));
	return status;
}

static RemoteCall *
make_head(RemoteStore *store, void *item, void *arg)
{
	return &s3_call(store, "HEAD", ((StoreStep *) item)->from)->remote;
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
