/*
 * range.h
 *		A piece of a remote file on its way to the scan.
 */
#ifndef HIVEFDW_STORAGE_HTTP_RANGE_H
#define HIVEFDW_STORAGE_HTTP_RANGE_H

#include "storage/http/remote.h"

/* Servers do noticeably more work for a file that is read in smaller ones. */
#define RANGE_SIZE ((int64) 16 * 1024 * 1024)

/* Counts are of bytes from the start of the range. */
struct RemoteRange
{
	const StoreEntry *file;
	int64 offset;
	size_t size;
	RemoteCall *call;

	size_t received; /* a new attempt goes on from here */
	size_t credited; /* "received" when the last attempt began */
	size_t verified; /* known to be of the version that was listed */
	size_t consumed;
	bool refused; /* the server began to send other bytes */

	char *buffer;  /* for what has been received and not consumed */
	size_t origin; /* which byte is at its start */

	/* While the reader waits, where it wants how many bytes. */
	char *target;
	size_t wanted;
};

/*
 * The first range of the "left" bytes at "offset".  Its call has yet to start.
 * All but the buffer is in the current context.
 */
extern RemoteRange *range_create(RemoteStore *store, const StoreEntry *file,
								 int64 offset, int64 left);
extern void range_release_buffer(RemoteRange *range);
extern void range_free_spare_buffer(void);

/* How much it counts towards what a process may have on its way. */
extern int64 range_weight(const RemoteRange *range);

/* Should what is left of it be asked for anew, in shorter ones? */
extern bool range_is_too_long(const RemoteRange *range);

/* Waits at most a moment, so it may return 0. */
extern size_t range_read(RemoteRange *range, char *buffer, size_t size);

/* For the methods of its call. */
extern int64 range_resume(RemoteCall *call);
extern bool range_receive(HttpCall *http, const char *data, size_t size);
extern HttpVerdict range_file_changed(RemoteCall *call, const char *how);

#endif /* HIVEFDW_STORAGE_HTTP_RANGE_H */
