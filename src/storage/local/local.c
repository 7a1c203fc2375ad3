/*
 * local.c
 *		Lists and reads local files.
 *
 * Files are read with pread(), because a mapped file that another program
 * truncates raises SIGBUS, which would restart the cluster.
 *
 * A file's version is "inode.birth/size.mtime".  The part before the slash
 * says which file it is, even where inode numbers are reused; a reader checks
 * only that, so that other programs may append.  The device is left out since
 * its number can change at a reboot, and versions are stored for recovery.
 */
#include "postgres.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "storage/local/local.h"
#include "storage/path.h"

/* Opening a FIFO or a terminal must neither block nor have any effect. */
#define READ_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

#ifdef O_PATH
#define SEARCH_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#else
#define SEARCH_FLAGS (READ_FLAGS | O_DIRECTORY | O_NOFOLLOW)
#endif

#define ACCESS_HINT                                                           \
	"The permissions that count are those of the database server's operating-system user."

#define NANOSECONDS INT64CONST(1000000000)

typedef struct FileStatus
{
	mode_t mode;
	uint64 inode;
	int64 size;
	int64 born; /* nanoseconds since 1970; 0 if unknown */
	int64 modified;
} FileStatus;

typedef struct OpenFile
{
	MemoryContextCallback callback;
	int fd;
} OpenFile;

typedef struct LocalReader
{
	StoreReader base;
	MemoryContext context;
	char *path;
	int fd;
	int64 offset;
	int64 size;
} LocalReader;

Store *
local_open(void)
{
	Store *store = palloc(sizeof(Store));

	store->routine = &local_routine;
	store->sqlstate = 0;
	store->message[0] = '\0';
	store->hint = NULL;
	return store;
}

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

/* As fstatat(); an empty name means "fd" itself. */
static bool
get_status(int fd, const char *name, int flags, FileStatus *status)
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
	status->born = 0;
#endif
	return true;
}

static char *
format_version(const FileStatus *status)
{
	char version[80];

	snprintf(version, sizeof(version), "%llx.%llx/%llx.%llx",
			 (unsigned long long) status->inode,
			 (unsigned long long) status->born,
			 (unsigned long long) status->size,
			 (unsigned long long) status->modified);
	return pstrdup(version);
}

static bool
is_same_file(const FileStatus *status, const char *version)
{
	return version == NULL || strncmp(format_version(status), version,
									  strcspn(version, "/") + 1) == 0;
}

/* Does this link lead to a directory that its own path passes through? */
static bool
is_loop(const char *link)
{
	struct stat target;
	struct stat st;

	if (stat(link, &target) != 0)
		return false;
	for (char *above = path_parent(link); above; above = path_parent(above))
	{
		if (stat(above, &st) == 0 && st.st_dev == target.st_dev &&
			st.st_ino == target.st_ino)
			return true;
	}
	return false;
}

/* Fills in the entry for "name" in directory "fd".  Sets errno if false. */
static bool
describe_entry(int fd, const char *name, StoreEntry *entry)
{
	FileStatus status;

	if (!get_status(fd, name, AT_SYMLINK_NOFOLLOW, &status))
		return false;
	entry->is_link = S_ISLNK(status.mode);

	if (entry->is_link && !get_status(fd, name, 0, &status))
		entry->problem =
			psprintf("It is a symbolic link that cannot be followed: %m.");
	else if (S_ISDIR(status.mode))
	{
		entry->is_directory = true;
		if (entry->is_link && fd != AT_FDCWD && is_loop(entry->path))
			entry->problem = "It is a symbolic link to a directory above it.";
		return true;
	}
	else if (!S_ISREG(status.mode))
		entry->problem = "It is neither a regular file nor a directory.";

	entry->size = status.size;
	entry->modified = time_t_to_timestamptz(0) + status.modified / 1000;
	entry->version = format_version(&status);
	return true;
}

static StoreEntry *
make_entry(char *path)
{
	StoreEntry *entry = palloc0(sizeof(StoreEntry));

	entry->path = path;
	entry->name = strrchr(path, '/') + 1;
	return entry;
}

static StoreStatus
local_stat(Store *store, const char *path, StoreEntry **entry)
{
	StoreEntry *result = make_entry(pstrdup(path));

	if (!describe_entry(AT_FDCWD, path, result))
		return local_fail(store, "stat", path);
	*entry = result;
	return STORE_OK;
}

static StoreStatus
local_list(Store *store, const char *directory, List **entries)
{
	DIR *dir = AllocateDir(directory);
	StoreStatus status = STORE_OK;

	if (dir == NULL)
		return local_fail(store, "open directory", directory);

	while (status == STORE_OK)
	{
		struct dirent *found;
		StoreEntry *entry;

		CHECK_FOR_INTERRUPTS();
		errno = 0;
		found = readdir(dir);
		if (found == NULL)
		{
			if (errno != 0)
				status = local_fail(store, "read directory", directory);
			break;
		}
		if (strcmp(found->d_name, ".") == 0 ||
			strcmp(found->d_name, "..") == 0)
			continue;

		entry = make_entry(path_join(directory, found->d_name));
		entry->is_directory = found->d_type == DT_DIR;
		if (entry->is_directory ||
			describe_entry(dirfd(dir), found->d_name, entry))
			*entries = lappend(*entries, entry);
		else if (errno != ENOENT)
			status = local_fail(store, "stat", entry->path);
	}
	FreeDir(dir);
	return status;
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
 * caller has closed it and set **fd to -1.
 */
MemoryContext
local_open_file(const char *path, int flags, int **fd)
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
	if (file->fd < 0)
	{
		bool denied = errno == EACCES;

		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not %s file \"%s\": %m",
							   (flags & O_CREAT) ? "create" : "open", path),
						denied ? errhint(ACCESS_HINT) : 0));
	}
	*fd = &file->fd;
	return context;
}

static void
report_changed(const char *path, const char *detail)
{
	ereport(ERROR,
			(errcode(ERRCODE_IO_ERROR),
			 errmsg("file \"%s\" changed while it was being read", path),
			 errdetail("%s", detail)));
}

static StoreReader *
local_begin_read(Store *store, const StoreEntry *file, int64 offset,
				 int64 expected)
{
	int *fd;
	MemoryContext context = local_open_file(file->path, READ_FLAGS, &fd);
	MemoryContext caller = MemoryContextSwitchTo(context);
	LocalReader *reader = palloc(sizeof(LocalReader));
	FileStatus status;

	if (!get_status(*fd, "", 0, &status))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not stat file \"%s\": %m", file->path)));
	if (!S_ISREG(status.mode) || !is_same_file(&status, file->version))
		report_changed(file->path, "Another file has taken its place.");

	reader->base.store = store;
	reader->context = context;
	reader->path = pstrdup(file->path);
	reader->fd = *fd;
	reader->offset = offset;
	reader->size = file->size;
	MemoryContextSwitchTo(caller);
	return &reader->base;
}

static size_t
local_read(StoreReader *base, char *buffer, size_t size)
{
	LocalReader *reader = (LocalReader *) base;
	int64 left = Max(reader->size - reader->offset, 0);
	size_t wanted = Min(size, (uint64) left);
	size_t done = 0;

	while (done < wanted)
	{
		ssize_t count;

		CHECK_FOR_INTERRUPTS();
		count =
			pread(reader->fd, buffer + done, wanted - done, reader->offset);
		if (count < 0 && errno == EINTR)
			continue;
		if (count < 0)
			ereport(ERROR,
					(errcode_for_file_access(),
					 errmsg("could not read file \"%s\": %m", reader->path)));
		if (count == 0)
			report_changed(reader->path, "It has become shorter.");
		done += count;
		reader->offset += count;
	}
	return done;
}

static void
local_end_read(StoreReader *base)
{
	MemoryContextDelete(((LocalReader *) base)->context);
}

static StoreStatus
local_get(Store *store, const char *path, StringInfo content)
{
	int fd = OpenTransientFile(path, READ_FLAGS | O_NOFOLLOW);
	StoreStatus status = STORE_OK;
	ssize_t count;

	if (fd < 0)
		return local_fail(store, "open file", path);
	do
	{
		if (content->len > (int) (MaxAllocSize / 2))
		{
			errno = EFBIG;
			count = -1;
			break;
		}
		enlargeStringInfo(content, 512);
		count = read(fd, content->data + content->len,
					 content->maxlen - content->len - 1);
		content->len += (int) Max(count, 0);
	} while (count > 0);
	content->data[content->len] = '\0';

	if (count < 0)
		status = local_fail(store, "read file", path);
	CloseTransientFile(fd);
	return status;
}

char *
local_resolve(const char *path)
{
	char resolved[PATH_MAX];
	char *parent;

	if (!path_is_local(path))
		return pstrdup(path);
	if (realpath(path, resolved) != NULL)
		return pstrdup(resolved);

	check_stack_depth();
	parent = path_parent(path);
	if (parent == NULL)
		return pstrdup(path);
	return path_join(local_resolve(parent), path_base(path));
}

bool
local_is_at(const StoreEntry *file, const char *resolved)
{
	char *name;
	char *slash;
	FileStatus status;
	bool found;
	int fd;

	if (!path_is_local(resolved))
		return true;

	name = pstrdup(resolved + 1);
	fd = open("/", SEARCH_FLAGS);
	while (fd >= 0 && (slash = strchr(name, '/')) != NULL)
	{
		int parent = fd;

		*slash = '\0';
		fd = openat(parent, name, SEARCH_FLAGS);
		close(parent);
		name = slash + 1;
	}
	if (fd < 0)
		return false;
	found = get_status(fd, name, AT_SYMLINK_NOFOLLOW, &status);
	close(fd);
	return found && is_same_file(&status, file->version);
}

const StoreRoutine local_routine = {
	.has_rename = true,
	.stat = local_stat,
	.list = local_list,
	.begin_read = local_begin_read,
	.read = local_read,
	.end_read = local_end_read,
	.begin_write = local_begin_write,
	.write = local_write,
	.end_write = local_end_write,
	.get = local_get,
	.put = local_put,
	.make_directory = local_make_directory,
	.move = local_move,
	.move_directory = local_move,
	.remove_file = local_remove_file,
	.remove_directory = local_remove_directory,
	.remove_tree = local_remove_tree,
	.sync = local_sync,
};
