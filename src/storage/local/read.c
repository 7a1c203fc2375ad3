/*
 * read.c
 *		Reads local files.
 *
 * Files are read with pread(), because a mapped file that another program
 * truncates raises SIGBUS, which would restart the cluster.
 *
 * A reader returns only bytes of the version that was listed.  It gets the
 * file's status after each read, before the caller sees the bytes, and that is
 * enough because the kernel sets a file's time before it changes the content.
 * Every reader of a file starts from the same version, so the splits of
 * parallel workers agree, and nothing depends on reaching the end of the file.
 */
#include "postgres.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"

#include "storage/local/internal.h"
#include "storage/path.h"

/* We wait up to half a second for an append that is under way. */
#define APPEND_WAIT_STEP 5000 /* microseconds */
#define APPEND_WAIT_STEPS 100

typedef struct LocalReader
{
	StoreReader base;
	MemoryContext context;
	char *path;
	char *trail;
	int fd;
	int64 offset;
	int64 size;
	FileVersion listed;
	FileStatus verified; /* the latest status that had the listed content */
} LocalReader;

static void
report_changed(const char *path, const char *detail)
{
	ereport(ERROR,
			(errcode(ERRCODE_IO_ERROR),
			 errmsg("file \"%s\" changed while it was being read", path),
			 errdetail("%s", detail)));
}

static FileStatus
require_status(int fd, const char *path)
{
	FileStatus status;

	if (!local_status(fd, "", 0, &status))
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not stat file \"%s\": %m", path)));
	return status;
}

/*
 * Looks for a file that was renamed within its directory, as a rotated log is.
 * Returns the old path if the file is not there under any name.
 */
static char *
find_renamed(char *path, const FileStatus *listed)
{
	char *directory = path_parent(path);
	DIR *dir = AllocateDir(directory);
	struct dirent *found;

	while (dir != NULL && (found = readdir(dir)) != NULL)
	{
		FileStatus status;

		/* Without a time of birth, the inode may be that of a new file. */
		if (found->d_ino == listed->inode && listed->born != 0 &&
			local_status(dirfd(dir), found->d_name, AT_SYMLINK_NOFOLLOW,
						 &status) &&
			local_is_same_file(&status, listed))
		{
			path = path_join(directory, found->d_name);
			break;
		}
	}
	FreeDir(dir);
	return path;
}

static bool
is_listed_file(const LocalReader *reader, const FileStatus *status)
{
	return S_ISREG(status->mode) &&
		   local_is_same_file(status, &reader->listed.status);
}

/* Opens the listed file under whichever name it has now. */
static void
open_renamed(LocalReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	StoreEntry listed = {.path = reader->path, .trail = reader->trail};
	const StoreEntry *moved = store_locate(reader->base.store, &listed);
	int *fd;

	(void) local_open_file(
		moved != NULL ? moved->path :
						find_renamed(reader->path, &reader->listed.status),
		READ_FLAGS, &fd);
	reader->fd = *fd;
	MemoryContextSwitchTo(caller);
}

/* The first read finds out whether we have opened the right file. */
StoreReader *
local_begin_read(Store *store, const StoreEntry *file, int64 offset,
				 int64 expected)
{
	int *fd;
	MemoryContext context = local_try_open_file(file->path, READ_FLAGS, &fd);
	LocalReader *reader = MemoryContextAlloc(context, sizeof(LocalReader));

	reader->base.store = store;
	reader->context = context;
	reader->path = MemoryContextStrdup(context, file->path);
	reader->trail =
		file->trail != NULL ? MemoryContextStrdup(context, file->trail) : NULL;
	reader->fd = *fd;
	reader->offset = offset;
	reader->size = file->size;
	reader->listed = local_parse_version(file->version);
	reader->verified = reader->listed.status;
	if (reader->fd < 0)
		open_renamed(reader);
	return &reader->base;
}

/* An append sets the time first and the size last, so we may come between. */
static bool
has_grown(const LocalReader *reader, FileStatus *now)
{
	for (int i = 0;
		 i < APPEND_WAIT_STEPS && now->size == reader->verified.size; i++)
	{
		CHECK_FOR_INTERRUPTS();
		pg_usleep(APPEND_WAIT_STEP);
		*now = require_status(reader->fd, reader->path);
	}
	return now->size > reader->verified.size;
}

/* Raises an error unless the file still begins with the listed content. */
static void
verify_content(LocalReader *reader, FileStatus now)
{
	const FileVersion *listed = &reader->listed;
	bool is_written = now.size != reader->verified.size ||
					  now.modified != reader->verified.modified;

	/*
	 * The ctime gives away a writer that puts the mtime back.  But a rename or
	 * a link changes it too, so it only prompts a look at the fingerprint.
	 */
	if (!is_written &&
		(!listed->has_fingerprint || now.changed == reader->verified.changed))
		return;

	if (now.size < listed->status.size)
		report_changed(reader->path, "It has become shorter.");
	if (listed->has_fingerprint && !local_begins_with(reader->fd, listed))
		report_changed(reader->path, "It was rewritten.");
	if (listed->is_watched && !listed->has_fingerprint)
		report_changed(
			reader->path,
			"It was written to, and only the most recently modified files of a table may grow during a scan.");

	/* The fingerprint of a small file covers all of it. */
	if (is_written &&
		!(listed->has_fingerprint && listed->status.size <= 2 * SAMPLE_SIZE) &&
		!has_grown(reader, &now))
		report_changed(reader->path, "It was modified, but did not grow.");
	reader->verified = now;
}

/* Returns 0, an errno, or EOF if the file ends too soon. */
static int
read_fully(const LocalReader *reader, char *buffer, size_t size)
{
	for (size_t done = 0; done < size;)
	{
		ssize_t count;

		CHECK_FOR_INTERRUPTS();
		count = pread(reader->fd, buffer + done, size - done,
					  reader->offset + (int64) done);
		if (count == 0)
			return EOF;
		if (count > 0)
			done += count;
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

size_t
local_read(StoreReader *base, char *buffer, size_t size)
{
	LocalReader *reader = (LocalReader *) base;
	int64 left = Max(reader->size - reader->offset, 0);
	size_t wanted = Min(size, (uint64) left);
	FileStatus now;
	int failure;

	if (wanted == 0)
		return 0;
	failure = read_fully(reader, buffer, wanted);
	now = require_status(reader->fd, reader->path);
	if (!is_listed_file(reader, &now))
	{
		open_renamed(reader);
		failure = read_fully(reader, buffer, wanted);
		now = require_status(reader->fd, reader->path);
	}

	if (!is_listed_file(reader, &now))
		report_changed(reader->path, "Another file has taken its place.");
	if (failure == EOF)
		report_changed(reader->path, "It has become shorter.");
	if (failure != 0)
	{
		errno = failure;
		ereport(ERROR,
				(errcode_for_file_access(),
				 errmsg("could not read file \"%s\": %m", reader->path)));
	}
	verify_content(reader, now);
	reader->offset += (int64) wanted;
	return wanted;
}

bool
local_extend_read(StoreReader *base)
{
	LocalReader *reader = (LocalReader *) base;

	verify_content(reader, require_status(reader->fd, reader->path));
	if (reader->verified.size <= reader->size)
		return false;
	reader->size = reader->verified.size;
	return true;
}

void
local_end_read(StoreReader *base)
{
	MemoryContextDelete(((LocalReader *) base)->context);
}

StoreStatus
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
