/*
 * file.c
 *		Opens local files, gets their status, and reports failures.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "storage/fd.h"
#include "utils/memutils.h"

#include "storage/local/internal.h"

#define ACCESS_HINT                                                           \
	"The permissions that count are those of the database server's operating-system user."

typedef struct OpenFile
{
	MemoryContextCallback callback;
	int fd;
} OpenFile;

/* Records errno as a failure to do "action" to "path". */
StoreStatus
local_fail(Store *store, const char *action, const char *path)
{
	StoreStatus status = STORE_FAILED;
	int sqlstate = ERRCODE_IO_ERROR;
	const char *hint = errno == EACCES ? ACCESS_HINT : NULL;

	if (errno == ENOENT || errno == ENOTDIR)
	{
		status = STORE_MISSING;
		sqlstate = ERRCODE_UNDEFINED_FILE;
	}
	else if (errno == EEXIST || errno == ENOTEMPTY)
	{
		status = STORE_EXISTS;
		sqlstate = ERRCODE_DUPLICATE_FILE;
	}
	else if (errno == EACCES || errno == EPERM || errno == EROFS)
		sqlstate = ERRCODE_INSUFFICIENT_PRIVILEGE;
	else if (errno == ENOSPC || errno == EDQUOT)
		sqlstate = ERRCODE_DISK_FULL;

	(void) store_fail(store, status, sqlstate, "could not %s \"%s\": %m",
					  action, path);
	store->hint = hint;
	return status;
}

/* Works like fstatat(), except that an empty name means "fd" itself. */
bool
local_status(int fd, const char *name, int flags, FileStatus *status)
{
#ifdef STATX_BTIME
	struct statx st;

	if (statx(fd, name, flags | AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME,
			  &st) != 0)
		return false;
	status->mode = st.stx_mode;
	status->inode = st.stx_ino;
	status->size = (int64) st.stx_size;
	status->modified =
		st.stx_mtime.tv_sec * NANOSECONDS + st.stx_mtime.tv_nsec;
	status->changed = st.stx_ctime.tv_sec * NANOSECONDS + st.stx_ctime.tv_nsec;
	status->born = 0;
	if (st.stx_mask & STATX_BTIME)
		status->born =
			st.stx_btime.tv_sec * NANOSECONDS + st.stx_btime.tv_nsec;
#else
	struct stat st;

	if ((*name == '\0' ? fstat(fd, &st) : fstatat(fd, name, &st, flags)) != 0)
		return false;
	status->mode = st.st_mode;
	status->inode = st.st_ino;
	status->size = st.st_size;
	status->modified = st.st_mtime * NANOSECONDS;
	status->changed = st.st_ctime * NANOSECONDS;
	status->born = 0;
#endif
	return true;
}

static void
close_file(void *arg)
{
	OpenFile *file = arg;

	if (file->fd >= 0)
		close(file->fd);
	ReleaseExternalFD();
}

/*
 * Opens a file that is closed when the returned context goes, unless the
 * caller has closed it and set **fd to -1.  On failure **fd is negative and
 * errno is set.
 */
MemoryContext
local_try_open_file(const char *path, int flags, int **fd)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw file", ALLOCSET_SMALL_SIZES);
	OpenFile *file = MemoryContextAlloc(context, sizeof(OpenFile));

	ReserveExternalFD();
	file->fd = -1;
	file->callback.func = close_file;
	file->callback.arg = file;
	MemoryContextRegisterResetCallback(context, &file->callback);

	file->fd = BasicOpenFile(path, flags);
	*fd = &file->fd;
	return context;
}

/* The same, but a failure is an error. */
MemoryContext
local_open_file(const char *path, int flags, int **fd)
{
	MemoryContext context = local_try_open_file(path, flags, fd);

	if (**fd < 0)
	{
		bool denied = errno == EACCES;

		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not %s file \"%s\": %m",
							   (flags & O_CREAT) ? "create" : "open", path),
						denied ? errhint(ACCESS_HINT) : 0));
	}
	return context;
}
