/*
 * range.c
 *		One range of a remote file, from its request to its last byte.
 *
 * When one connection is about as fast as the scan, passing the bytes through
 * a large buffer adds half again to the scan's CPU time.  So we begin with
 * long ranges, which are also the least work for the server, and apply
 * backpressure: bytes are taken from the socket only when the reader wants
 * them, and the next range waits in its own socket.
 *
 * If the reader has to wait too long, the store counts as slow.  Its long
 * ranges are then replaced by many short ones, which all fill their buffers at
 * the same time.
 *
 * Both modes need a store that checks the file's version before it sends data.
 * On any other, a range has a fixed size and is buffered whole until its
 * version has been confirmed.
 */
#include "postgres.h"

#include "portability/instr_time.h"
#include "utils/memutils.h"

#include "storage/http/range.h"

/*
 * A store is slow once it is this many ms behind a connection of this speed.
 */
#define TOLERABLE_LAG 50
#define FAST_BYTES_PER_MS 200000.0

#define SHORT_RANGE_SIZE (RANGE_SIZE / 4)
#define LONG_RANGE_SIZE (4 * RANGE_SIZE)

/* A range grows by up to this much, rather than leave a small remainder. */
#define SHORT_REMAINDER (RANGE_SIZE / 16)

#define LARGE_BUFFER_SIZE ((size_t) (RANGE_SIZE + SHORT_REMAINDER))

/*
 * We reuse a large buffer, because a fresh one would come from the kernel, at
 * the cost of a page fault for every 4 kB.
 */
static char *spare_buffer;

static bool
has_large_buffer(const RemoteRange *range)
{
	return range->size > (size_t) (SHORT_RANGE_SIZE + SHORT_REMAINDER);
}

/* A long range is larger than its buffer, so it depends on backpressure. */
static bool
is_long(const RemoteRange *range)
{
	return range->size > LARGE_BUFFER_SIZE;
}

static bool
is_slow(const RemoteStore *store)
{
	return store->lag > TOLERABLE_LAG;
}

/* May the reader have its bytes before the range is complete? */
static bool
can_stream(const RemoteStore *store)
{
	return store->routine->fetch_is_conditional;
}

/*
 * The shorter the ranges are, the more connections the same memory keeps busy.
 * But a range that has to be confirmed takes three requests however short it
 * is.
 */
static int64
usual_size(const RemoteStore *store)
{
	if (!can_stream(store))
		return RANGE_SIZE;
	return is_slow(store) ? SHORT_RANGE_SIZE : LONG_RANGE_SIZE;
}

static char *
take_buffer(const RemoteRange *range)
{
	char *buffer = spare_buffer;

	if (!has_large_buffer(range))
		return MemoryContextAlloc(TopMemoryContext, range->size);
	spare_buffer = NULL;
	return buffer != NULL ?
			   buffer :
			   MemoryContextAlloc(TopMemoryContext, LARGE_BUFFER_SIZE);
}

RemoteRange *
range_create(RemoteStore *store, const StoreEntry *file, int64 offset,
			 int64 left)
{
	RemoteRange *range = palloc(sizeof(RemoteRange));
	int64 usual = usual_size(store);
	size_t size = left <= usual + SHORT_REMAINDER ? left : usual;

	*range = (RemoteRange){.file = file, .offset = offset, .size = size};
	range->call = store->routine->fetch(store, range);
	range->call->range = range;

	/* The buffer comes last, because an error would leak it. */
	range->buffer = take_buffer(range);
	return range;
}

int64
range_budget_size(const RemoteRange *range)
{
	return (int64) (range->size - (is_long(range) ? range->consumed : 0));
}

bool
range_is_too_long(const RemoteRange *range)
{
	return is_long(range) && is_slow(range->call->http.owner);
}

void
range_release_buffer(RemoteRange *range)
{
	if (has_large_buffer(range) && spare_buffer == NULL)
		spare_buffer = range->buffer;
	else
		pfree(range->buffer);
}

void
range_free_spare_buffer(void)
{
	if (spare_buffer != NULL)
		pfree(spare_buffer);
	spare_buffer = NULL;
}

/* Update the store's lag, given that "bytes" have arrived since "start". */
static void
update_lag(RemoteStore *store, instr_time start, size_t bytes)
{
	instr_time waited;

	INSTR_TIME_SET_CURRENT(waited);
	INSTR_TIME_SUBTRACT(waited, start);
	store->lag +=
		INSTR_TIME_GET_MILLISEC(waited) - (double) bytes / FAST_BYTES_PER_MS;

	/* A fast start must not hide a later slowdown for long. */
	store->lag = Max(store->lag, -4 * TOLERABLE_LAG);
	if (is_slow(store))
		http_resume_all(store);
}

/*
 * Is data arriving, with much more to come before the reader can use any?
 * Waking for each of HDFS's small packets would then be wasted work.
 */
static bool
is_far_from_use(const RemoteRange *range)
{
	return !can_stream(range->call->http.owner) &&
		   range->received > range->attempt_start &&
		   range->size - range->received > (size_t) SHORT_REMAINDER;
}

static void
await_bytes(RemoteRange *range, char *buffer, size_t size)
{
	HttpCall *http = &range->call->http;
	size_t before = range->received;
	instr_time start;

	INSTR_TIME_SET_CURRENT(start);
	range->target = buffer;
	range->wanted = can_stream(http->owner) ? size : 0;
	PG_TRY();
	{
		http_resume(http);
		if (range->received != before)
			http_poll();
		else if (is_far_from_use(range))
			http_sleep();
		else
			http_wait();
	}
	PG_FINALLY();
	{
		range->wanted = 0;
	}
	PG_END_TRY();

	/* The wait for the first byte says nothing of the speed. */
	if (before > 0 && !is_slow(http->owner))
		update_lag(http->owner, start, range->received - before);
}

static void
report_failure(RemoteCall *call)
{
	if (call->status == STORE_CHANGED)
		ereport(
			ERROR, errcode(ERRCODE_IO_ERROR),
			errmsg("file \"%s\" changed while it was being read", call->path),
			errdetail_internal("%s", call->http.failure));
	if (remote_await(call, "read file") == STORE_OK)
		elog(ERROR, "read of \"%s\" ended early", call->path);
	store_report(call->http.owner, ERROR);
}

bool
range_has_lost_file(const RemoteRange *range)
{
	return range->call->http.state == HTTP_IDLE &&
		   range->call->status == STORE_CHANGED;
}

size_t
range_read(RemoteRange *range, char *buffer, size_t size)
{
	size_t before = range->consumed;
	size_t count = Min(size, range->verified - before);

	Assert(range->consumed <= range->verified);
	Assert(range->verified <= range->received);
	Assert(range->received <= range->size);

	if (count > 0)
	{
		memcpy(buffer, range->buffer + (before - range->buffer_start), count);
		range->consumed += count;
	}
	else if (range->call->http.state != HTTP_IDLE)
		await_bytes(range, buffer, size);
	else
		report_failure(range->call);
	return range->consumed - before;
}

/*
 * Begin an attempt, and return the offset in the file from which it reads.
 *
 * Servers hang up on a client that is slow to read, such as an idle cursor.
 * An attempt that made good progress therefore does not use up a retry.
 */
int64
range_begin_attempt(RemoteCall *call)
{
	RemoteRange *range = call->range;

	if (range->received - range->attempt_start >= (size_t) 64 * 1024)
		call->http.failures = 0;
	range->attempt_start = range->received;
	return range->offset + (int64) range->received;
}

bool
range_receive(HttpCall *http, const char *data, size_t size)
{
	RemoteRange *range = ((RemoteCall *) http)->range;
	size_t direct = Min(size, range->wanted);

	if (size > range->size - range->received)
		return false;
	if (direct > 0)
	{
		Assert(range->consumed == range->received);
		memcpy(range->target, data, direct);
		range->target += direct;
		range->wanted -= direct;
		range->received += direct;
		range->consumed += direct;
	}

	/* Go back to the start of the buffer, which is likely to be cached. */
	if (range->consumed == range->received)
		range->buffer_start = range->received;
	if (range->received - range->buffer_start + (size - direct) >
		LARGE_BUFFER_SIZE)
		return false;
	memcpy(range->buffer + (range->received - range->buffer_start),
		   data + direct, size - direct);
	range->received += size - direct;

	if (can_stream(http->owner))
	{
		range->verified = range->received;
		http->wants_pause = range->wanted == 0 &&
							range->received < range->size &&
							has_large_buffer(range) &&
							(is_long(range) || !is_slow(http->owner));
	}
	return true;
}

HttpVerdict
range_file_changed(RemoteCall *call, const char *how)
{
	call->status = STORE_CHANGED;
	return http_fail(&call->http, HTTP_FAILED, ERRCODE_IO_ERROR, "%s", how);
}
