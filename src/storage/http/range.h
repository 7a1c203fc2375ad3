/*
 * range.h
 *		One range of a remote file, from its request to its last byte.
 */
#ifndef HIVEFDW_STORAGE_HTTP_RANGE_H
#define HIVEFDW_STORAGE_HTTP_RANGE_H

#include "storage/http/remote.h"

/* Smaller ranges make noticeably more work for the server. */
#define RANGE_SIZE ((int64) 16 * 1024 * 1024)

/*
 * The counters are offsets from the start of the range, and consumed <=
 * verified <= received <= size always holds.
 */
struct RemoteRange
{
	const StoreEntry *file;
	int64 offset;
	size_t size;
	RemoteCall *call;

	size_t received;	  /* a retry continues from here */
	size_t attempt_start; /* where the current attempt began */
	size_t verified;	  /* known to be of the version that was listed */
	size_t consumed;
	bool refused; /* the server sent the wrong bytes */

	char *buffer;		 /* holds what is received but not consumed */
	size_t buffer_start; /* the offset of buffer[0] */

	/* While the reader waits, up to "wanted" bytes go straight to "target". */
	char *target;
	size_t wanted;
};

/*
 * Create the first range of the "left" bytes at "offset", without starting its
 * call.  Everything but the buffer is allocated in the current context.
 */
extern RemoteRange *range_create(RemoteStore *store, const StoreEntry *file,
								 int64 offset, int64 left);
extern void range_release_buffer(RemoteRange *range);
extern void range_free_spare_buffer(void);

/* Returns how much of the read-ahead budget the range takes up. */
extern int64 range_budget_size(const RemoteRange *range);

/* Should the rest of the range be requested again, as shorter ranges? */
extern bool range_is_too_long(const RemoteRange *range);

/* Has the call ended on finding that the file is not the one listed? */
extern bool range_has_lost_file(const RemoteRange *range);

/* This waits only briefly, so it may return 0 before the end of the range. */
extern size_t range_read(RemoteRange *range, char *buffer, size_t size);

/* The methods of the range's call use these. */
extern int64 range_begin_attempt(RemoteCall *call);
extern bool range_receive(HttpCall *http, const char *data, size_t size);
extern HttpVerdict range_file_changed(RemoteCall *call, const char *how);

#endif /* HIVEFDW_STORAGE_HTTP_RANGE_H */
