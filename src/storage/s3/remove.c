/*
 * remove.c
 *		Removes one file or one empty directory from S3.
 *
 * A removal may have to look before it deletes.  Both requests belong to one
 * call, so the DELETE follows its check at once, whether the call runs alone
 * or beside the others of a commit.
 */
#include "postgres.h"

#include "storage/s3/s3.h"

typedef struct RemoveFileCall
{
	S3Call s3;
	const char *version;
} RemoveFileCall;

static HttpVerdict
judge_version(HttpCall *http)
{
	RemoveFileCall *call = (RemoveFileCall *) http;
	RemoteCall *remote = &call->s3.remote;
	HttpVerdict verdict = s3_judge(http);
	const char *found;

	if (verdict != HTTP_DONE)
		return verdict;
	found = s3_head_result(remote)->version;
	if (found != NULL && strcmp(found, call->version) == 0)
		return s3_continue_with(&call->s3, "DELETE", remote->path);

	remote->status = STORE_CHANGED;
	return http_fail(http, HTTP_FAILED, ERRCODE_OBJECT_IN_USE,
					 "it has changed");
}

/*
 * Returns a call that removes an object, provided that it still has "version"
 * unless that is NULL.  Without a version the call succeeds even if there is
 * no such object, because S3 does not say whether it deleted anything.
 */
RemoteCall *
s3_remove_file_call(RemoteStore *store, const char *path, const char *version)
{
	static const HttpMethods methods = {.prepare = s3_prepare,
										.judge = judge_version};
	RemoveFileCall *call;

	if (version == NULL)
		return &s3_call(store, "DELETE", path)->remote;

	call =
		s3_custom_call(store, &methods, sizeof(RemoveFileCall), "HEAD", path);
	call->version = version;
	return &call->s3.remote;
}

static HttpVerdict
judge_emptiness(HttpCall *http)
{
	S3Call *call = (S3Call *) http;
	HttpVerdict verdict = s3_judge_page(http);
	const List *keys = call->remote.entries;
	const StoreEntry *marker = list_length(keys) == 1 ? linitial(keys) : NULL;

	if (verdict != HTTP_DONE)
		return verdict;
	if (marker != NULL && marker->name[0] == '\0')
		return s3_continue_with(call, "DELETE", marker->path);

	call->remote.status = STORE_EXISTS;
	return http_fail(http, HTTP_FAILED, ERRCODE_WRONG_OBJECT_TYPE,
					 "Directory not empty");
}

/* Returns a call that deletes a directory's marker if that is its only key. */
RemoteCall *
s3_remove_directory_call(RemoteStore *store, const char *path)
{
	static const HttpMethods methods = {.prepare = s3_prepare_page,
										.judge = judge_emptiness};
	RemoteCall *call = s3_keys_call(store, path, 2);

	call->http.methods = &methods;
	return call;
}
