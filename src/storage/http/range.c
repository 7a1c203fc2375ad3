/*
 * range.c
 *		A piece of a remote file on its way to the scan.
 *
 * Where one connection is about as fast as the scan, bytes that went through a
 * large buffer would cost as much again as parsing them.  So at first ranges
 * are long, which is least work for the server too.  One is taken from its
 * socket only as it is wanted, straight to the reader, and the next waits in
 * its own.
 *
 * If the reader has to wait long for that, the store counts as slow.  Its long
 * ranges are then given up for many short ones, which all fill their buffers
 * at once.
 */
#include "postgres.h"

#include "portability/instr_time.h"
#include "utils/memutils.h"

#include "storage/http/range.h"

/* A store is slow once it is this many ms behind a connection this fast. */
#define TOLERABLE_LAG 50
#define FAST_BYTES_PER_MS 200000.0

#define SHORT_RANGE_SIZE (RANGE_SIZE / 4)
#define LONG_RANGE_SIZE (4 * RANGE_SIZE)

/* A range takes this much more, rather than leave it to another request. */
#define SHORT_REMAINDER (RANGE_SIZE / 16)

#define LARGE_BUFFER_SIZE ((size_t) (RANGE_SIZE + SHORT_REMAINDER))

/*
 * Large buffers are used again.  Fresh ones would come from the kernel, at a
 * page fault for every 4 kB.
 */
static char *spare_buffer;

static bool
is_large(const RemoteRange *range)
{
	return range->size > (size_t) (SHORT_RANGE_SIZE + SHORT_REMAINDER);
}

/* Does it not fit its buffer? */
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
 * The shorter they are, the more connections the same memory keeps busy.  But
 * a range that has to be confirmed takes three requests, however short.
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

	if (!is_large(range))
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

	/* Last, as an error would lose it. */
	range->buffer = take_buffer(range);
	return range;
}

int64
range_weight(const RemoteRange *range)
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
	if (is_large(range) && spare_buffer == NULL)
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

/* Take into account that "bytes" were waited for since "start". */
static void
judge_speed(RemoteStore *store, instr_time start, size_t bytes)
{
	instr_time waited;

	INSTR_TIME_SET_CURRENT(waited);
	INSTR_TIME_SUBTRACT(waited, start);
	store->lag +=
		INSTR_TIME_GET_MILLISEC(waited) - (double) bytes / FAST_BYTES_PER_MS;

	/* A quick start must not excuse all that follows. */
	store->lag = Max(store->lag, -4 * TOLERABLE_LAG);
	if (is_slow(store))
		http_wake_all(store);
}

/* Is it arriving, with much to come before the reader can have any? */
static bool
is_far_from_use(const RemoteRange *range)
{
	return !can_stream(range->call->http.owner) &&
		   range->received > range->credited &&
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
		http_wake(http);
		if (range->received != before)
			http_poll();
		else if (is_far_from_use(range))
			http_doze();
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
		judge_speed(http->owner, start, range->received - before);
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

size_t
range_read(RemoteRange *range, char *buffer, size_t size)
{
	size_t before = range->consumed;
	size_t count = Min(size, range->verified - before);

	if (count > 0)
	{
		memcpy(buffer, range->buffer + (before - range->origin), count);
		range->consumed += count;
	}
	else if (range->call->http.state != HTTP_IDLE)
		await_bytes(range, buffer, size);
	else
		report_failure(range->call);
	return range->consumed - before;
}

/*
 * The offset in the file at which the next attempt begins.
 *
 * Servers hang up on a client that is slow to read, such as an open cursor.
 * An attempt that got well ahead is therefore not held against the call.
 */
int64
range_resume(RemoteCall *call)
{
	RemoteRange *range = call->range;

	if (range->received - range->credited >= (size_t) 64 * 1024)
		call->http.failures = 0;
	range->credited = range->received;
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
		memcpy(range->target, data, direct);
		range->target += direct;
		range->wanted -= direct;
		range->received += direct;
		range->consumed += direct;
	}

	/* The start of the buffer is likely to be in the cache. */
	if (range->consumed == range->received)
		range->origin = range->received;
	if (range->received - range->origin + (size - direct) > LARGE_BUFFER_SIZE)
		return false;
	memcpy(range->buffer + (range->received - range->origin), data + direct,
		   size - direct);
	range->received += size - direct;

	if (can_stream(http->owner))
	{
		range->verified = range->received;
		http->sated = range->wanted == 0 && range->received < range->size &&
					  is_large(range) &&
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
