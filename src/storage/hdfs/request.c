/*
 * request.c
 *		Builds requests to WebHDFS, and interprets the responses.
 *
 * Every call begins at a NameNode.  If that one is down or on standby, the
 * call goes on to the next in the server's list.  For file data the NameNode
 * redirects to a DataNode.  That is the only redirect that we follow, and we
 * never follow it from HTTPS to HTTP.
 */
#include "postgres.h"

#include "storage/path.h"
#include "storage/hdfs/webhdfs.h"

/* Calls begin at the NameNode that answered last, to avoid a dead one. */
static char last_active[256];

/* "size" is that of the struct that begins with the HdfsCall. */
void *
webhdfs_custom_call(RemoteStore *store, const HttpMethods *methods,
					size_t size, const char *method, const char *path)
{
	HdfsCall *call = remote_call(store, methods, size, path);
	ListCell *cell;

	call->remote.http.method = method;
	foreach(cell, ((HdfsStore *) store)->namenodes)
		if (strcmp(lfirst(cell), last_active) == 0)
			call->namenode = foreach_current_index(cell);
	return call;
}

HdfsCall *
webhdfs_call(RemoteStore *store, const char *method, const char *path,
			 const char *operation)
{
	static const HttpMethods methods = {.prepare = webhdfs_prepare,
										.judge = webhdfs_judge};
	HdfsCall *call =
		webhdfs_custom_call(store, &methods, sizeof(HdfsCall), method, path);

	call->operation = operation;
	return call;
}

bool
webhdfs_prepare(HttpCall *http)
{
	const HdfsCall *call = (HdfsCall *) http;
	const HdfsStore *store = http->owner;
	const char *path = path_in_store(call->remote.path);

	if (store->namenodes == NIL)
	{
		http_fail(http, HTTP_FAILED, ERRCODE_FDW_OPTION_NAME_NOT_FOUND,
				  "the server has no option \"webhdfs\"");
		http->hint =
			"Set it to the NameNode's HTTP address, which usually has port 9870.";
		return false;
	}

	if (call->datanode != NULL)
		http->url = call->datanode;
	else
		http->url = psprintf(
			"%s/webhdfs/v1%s?op=%s%s%s",
			(char *) list_nth(store->namenodes, call->namenode),
			path[0] != '\0' ? remote_escape(path, "/") : "/", call->operation,
			store->user != NULL ? "&user.name=" : "",
			store->user != NULL ? remote_escape(store->user, "") : "");
	return true;
}

static bool
starts_with(const char *text, const char *prefix)
{
	return text != NULL && pg_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static HttpVerdict
follow_redirect(HdfsCall *call)
{
	HttpCall *http = &call->remote.http;
	const char *location = http_header(http, "location");

	if (!starts_with(location, "https://") &&
		!(starts_with(location, "http://") &&
		  starts_with(http->url, "http://")))
		return http_fail(
			http, HTTP_FAILED, ERRCODE_PROTOCOL_VIOLATION,
			"the NameNode redirected to an address that is not %s",
			starts_with(http->url, "http://") ? "HTTP" : "HTTPS");
	call->datanode = pstrdup(location);
	return HTTP_NEXT;
}

static HttpVerdict
refuse_kerberos(HttpCall *http)
{
	http_fail(http, HTTP_FAILED, ERRCODE_FEATURE_NOT_SUPPORTED,
			  "the cluster demands Kerberos, which hivefdw does not support");
	return HTTP_FAILED;
}

static HttpVerdict
refuse_user(HttpCall *http, const char *detail)
{
	http_fail(http, HTTP_FAILED, ERRCODE_INSUFFICIENT_PRIVILEGE,
			  "Permission denied%s", detail);
	http->hint =
		((HdfsStore *) http->owner)->user == NULL ?
			"Give \"hdfs_user\" in a user mapping." :
			"Check what the user mapping's \"hdfs_user\" is allowed to do.";
	return HTTP_FAILED;
}

/*
 * Extract ' (access=X, inode="/y")' from a permission error.  The rest of the
 * message names the user, which is a credential.
 */
static char *
refused_access(const char *message)
{
	const char *start = strstr(message, "access=");
	const char *end = start != NULL ? strstr(start, "\":") : NULL;

	return end != NULL ? psprintf(" (%.*s\")", (int) (end - start), start) :
						 "";
}

/* Nearly all exceptions have status 403, so we go by the name of the class. */
static HttpVerdict
judge_exception(HdfsCall *call)
{
	static const struct
	{
		const char *name;
		StoreStatus status;
		int sqlstate;
		const char *text;
	} known[] = {
		{"FileNotFoundException", STORE_MISSING, ERRCODE_UNDEFINED_FILE,
		 "No such file or directory"},
		{"FileAlreadyExistsException", STORE_EXISTS, ERRCODE_DUPLICATE_FILE,
		 "File exists"},
		{"PathIsNotEmptyDirectoryException", STORE_EXISTS,
		 ERRCODE_WRONG_OBJECT_TYPE, "Directory not empty"},
		{"ParentNotDirectoryException", STORE_MISSING,
		 ERRCODE_WRONG_OBJECT_TYPE, "Not a directory"},
	};
	HttpCall *http = &call->remote.http;
	const char *name = call->response->exception;
	const char *message =
		call->response->message ? call->response->message : "";
	bool transient;

	for (size_t i = 0; i < lengthof(known); i++)
	{
		if (strcmp(name, known[i].name) != 0)
			continue;
		call->remote.status = known[i].status;
		return http_fail(http, HTTP_FAILED, known[i].sqlstate, "%s",
						 known[i].text);
	}

	if (strstr(message, "KERBEROS") != NULL)
		return refuse_kerberos(http);
	if (strcmp(name, "AccessControlException") == 0 ||
		strcmp(name, "AuthorizationException") == 0 ||
		strcmp(name, "SecurityException") == 0)
		return refuse_user(http, refused_access(message));

	/* Any error from a DataNode is worth a retry, which may reach another. */
	transient = strcmp(name, "StandbyException") == 0 ||
				strcmp(name, "RetriableException") == 0 ||
				strcmp(name, "ObserverRetryOnActiveException") == 0 ||
				strcmp(name, "SafeModeException") == 0 ||
				http->status >= 500 || call->datanode != NULL;
	return http_fail(http, transient ? HTTP_RETRY : HTTP_FAILED,
					 strstr(name, "Quota") != NULL ? ERRCODE_DISK_FULL :
													 ERRCODE_IO_ERROR,
					 "%s: %s", name, message);
}

static HttpVerdict
judge_response(HdfsCall *call)
{
	HttpCall *http = &call->remote.http;
	bool wants_redirect = call->expect_redirect && call->datanode == NULL;
	bool succeeded = http->status / 100 == 2;

	call->response = NULL;
	if (http->status == 0)
		return http_judge_failure(http);
	if (http->status == 307 && wants_redirect)
		return follow_redirect(call);
	if (http->status == 401)
		return starts_with(http_header(http, "www-authenticate"),
						   "Negotiate") ?
				   refuse_kerberos(http) :
				   refuse_user(http, "");

	/* A gateway may serve a read itself, but cannot have stored our data. */
	if (succeeded && wants_redirect && strcmp(http->method, "GET") != 0)
		return http_fail(http, HTTP_FAILED, ERRCODE_PROTOCOL_VIOLATION,
						 "the NameNode named no DataNode to write to");
	if (succeeded && call->expect_redirect)
		return HTTP_DONE;

	call->response = webhdfs_parse_response(http->body, http->body_size);
	if (call->response != NULL && call->response->exception != NULL)
		return judge_exception(call);
	if (!succeeded)
		return http_judge_failure(http);
	if (call->response == NULL && (call->expect_json || http->body_size > 0))
		return http_fail(
			http, HTTP_RETRY, ERRCODE_PROTOCOL_VIOLATION,
			"the server's answer is cut short, or is not WebHDFS's");
	return HTTP_DONE;
}

HttpVerdict
webhdfs_judge(HttpCall *http)
{
	HdfsCall *call = (HdfsCall *) http;
	const List *namenodes = ((HdfsStore *) http->owner)->namenodes;
	bool at_namenode = call->datanode == NULL;
	HttpVerdict verdict = judge_response(call);

	if (verdict != HTTP_RETRY)
	{
		if (verdict != HTTP_FAILED || call->remote.status != STORE_FAILED)
			strlcpy(last_active, list_nth(namenodes, call->namenode),
					sizeof(last_active));
		if (verdict != HTTP_NEXT)
			call->datanode = NULL;
		call->tried = 0;
		return verdict;
	}

	call->datanode = NULL;
	if (at_namenode)
	{
		if (++call->namenode == list_length(namenodes))
			call->namenode = 0;
		if (++call->tried < list_length(namenodes))
			return HTTP_NEXT;
	}
	call->tried = 0;
	return HTTP_RETRY;
}
