/*
 * path.c
 *		Takes paths apart and puts them together, without touching any store.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "common/string.h"

#include "storage/path.h"

#define HDFS_PREFIX "hdfs://"

/* "hdfs dfs -put" gives a file this suffix until it is complete. */
#define COPYING_SUFFIX "._COPYING_"

/* An empty object with this suffix stands for a directory on S3. */
#define FOLDER_SUFFIX "_$folder$"

static bool
skip_prefix(const char **text, const char *prefix)
{
	if (pg_strncasecmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static void
refuse_location(const char *location, const char *detail)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		 errmsg("invalid location \"%s\"", location), errdetail("%s", detail),
		 errhint(
			 "Give an absolute path, or a URL that starts with file://, hdfs://, s3:// or s3a://.")));
}

/* Appends a URL's scheme and authority to "path", and returns the rest. */
static const char *
normalize_root(const char *location, StringInfo path)
{
	const char *rest = location;
	size_t length;

	if (skip_prefix(&rest, "file://"))
	{
		skip_prefix(&rest, "localhost");
		if (*rest != '/')
			refuse_location(location,
							"A file URL has three slashes and no host.");
		return rest;
	}

	if (skip_prefix(&rest, HDFS_PREFIX))
		appendStringInfoString(path, HDFS_PREFIX);
	else if (skip_prefix(&rest, "s3://") || skip_prefix(&rest, "s3a://") ||
			 skip_prefix(&rest, "s3n://"))
	{
		if (*rest == '/' || *rest == '\0')
			refuse_location(location, "It names no bucket.");
		appendStringInfoString(path, "s3://");
	}
	else
	{
		skip_prefix(&rest, "file:");
		if (*rest != '/')
			refuse_location(location, strstr(rest, "://") != NULL ?
										  "Its scheme is not supported." :
										  "It is a relative path.");
		return rest;
	}

	/* This message must not repeat the location, which may hold a secret. */
	length = strcspn(rest, "/");
	if (memchr(rest, '@', length) != NULL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("a location cannot hold credentials"),
						errhint("Put them in a user mapping.")));
	if (strspn(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
					 "0123456789.-_:[]") < length ||
		rest[0] == '.')
		refuse_location(location, "Its host or bucket is not a valid name.");
	appendBinaryStringInfo(path, rest, (int) length);
	return rest + length;
}

char *
path_normalize(const char *location)
{
	StringInfoData path;
	const char *rest;

	initStringInfo(&path);
	rest = normalize_root(location, &path);
	while (*rest != '\0')
	{
		size_t length = strcspn(++rest, "/");

		if (length == 2 && strncmp(rest, "..", 2) == 0)
			refuse_location(location, "It contains \"..\".");
		if (length > 1 || (length == 1 && *rest != '.'))
		{
			appendStringInfoChar(&path, '/');
			appendBinaryStringInfo(&path, rest, (int) length);
		}
		rest += length;
	}
	if (path.len == 0)
		appendStringInfoChar(&path, '/');
	if (path.len >= MAXPGPATH)
		refuse_location(location, "It is too long.");
	return path.data;
}

const char *
path_in_store(const char *path)
{
	const char *authority;

	if (path_is_local(path))
		return path;
	authority = strstr(path, "://");
	if (authority == NULL)
		return path;
	authority += strlen("://");
	return authority + strcspn(authority, "/");
}

char *
path_join(const char *directory, const char *name)
{
	size_t length = strlen(directory);
	size_t name_size = strlen(name) + 1;
	char *path = palloc(length + 1 + name_size);

	memcpy(path, directory, length + 1);
	if (length > 0 && name_size > 1 && strcmp(directory, "/") != 0)
		path[length++] = '/';
	memcpy(path + length, name, name_size);
	return path;
}

char *
path_parent(const char *path)
{
	const char *slash = strrchr(path_in_store(path), '/');

	if (slash == NULL || slash[1] == '\0')
		return NULL;
	return pnstrdup(path, slash == path ? 1 : slash - path);
}

const char *
path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash != NULL ? slash + 1 : path;
}

const char *
path_below(const char *path, const char *directory)
{
	size_t length;

	/* The server's options choose the NameNode, however a URL spells it. */
	if (strncmp(path, HDFS_PREFIX, strlen(HDFS_PREFIX)) == 0 &&
		strncmp(directory, HDFS_PREFIX, strlen(HDFS_PREFIX)) == 0)
	{
		path = path_in_store(path);
		directory = path_in_store(directory);
	}

	length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
	if (strncmp(path, directory, length) != 0)
		return NULL;
	if (path[length] == '/')
		return path + length + 1;
	return path[length] == '\0' ? path + length : NULL;
}

/* The dot rules out Hive's directories for work in progress: "_tmp.dt=1". */
bool
path_is_underscored_partition(const char *name)
{
	return name[0] == '_' && name[strcspn(name, ".=")] == '=';
}

bool
directory_is_hidden(const char *name, const List *unhidden)
{
	const ListCell *cell;

	if (!path_is_underscored_partition(name))
		return path_is_hidden(name);
	foreach(cell, unhidden)
	{
		if (fnmatch(lfirst(cell), name, FNM_CASEFOLD) == 0)
			return false;
	}
	return true;
}

bool
entry_is_hidden(const StoreEntry *entry, const List *unhidden)
{
	if (entry->is_directory)
		return directory_is_hidden(entry->name, unhidden);
	return path_is_hidden(entry->name) ||
		   pg_str_endswith(entry->name, COPYING_SUFFIX) ||
		   (entry->size == 0 && pg_str_endswith(entry->name, FOLDER_SUFFIX));
}
