/*
 * open.c
 *		Chooses the store that serves a path.
 *
 * This is the only file that knows every kind of store.
 */
#include "postgres.h"

#include "storage/hdfs/webhdfs.h"
#include "storage/local/local.h"
#include "storage/path.h"
#include "storage/s3/s3.h"

Store *
store_open(const char *path, Oid serverid, Oid userid)
{
	/* A managed table gets its location at the end of its CREATE. */
	if (path == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_IN_USE),
				 errmsg("cannot use a table while it is being created")));

	if (path_is_local(path))
		return local_open();
	if (strncmp(path, "hdfs://", strlen("hdfs://")) == 0)
		return webhdfs_open(serverid, userid);
	if (strncmp(path, "s3://", strlen("s3://")) == 0)
		return s3_open(serverid, userid);

	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("no store serves location \"%s\"", path)));
}

bool
store_is_local(const Store *store)
{
	return store->routine == &local_routine;
}

Store *
store_open_local(void)
{
	return local_open();
}

bool
store_needs_server(const char *path)
{
	return !path_is_local(path);
}

char *
store_resolve_path(const char *path)
{
	return path_is_local(path) ? local_resolve(path) : pstrdup(path);
}
