/*
 * remote.h
 *		What the stores that speak HTTP have in common.
 */
#ifndef HIVEFDW_STORAGE_HTTP_REMOTE_H
#define HIVEFDW_STORAGE_HTTP_REMOTE_H

#include "storage/http/http.h"
#include "storage/routine.h"

/* At 50 MB/s this takes 5 ms, which is less than a request to S3 does. */
#define REMOTE_MAX_RANGE_GAP ((int64) 256 * 1024)

typedef struct RemoteStore RemoteStore;
typedef struct RemoteRange RemoteRange;

/* Each kind of remote store begins its calls with this. */
typedef struct RemoteCall
{
	HttpCall http; /* its owner is the store */
	const char *path;
	StoreStatus status; /* what it means if the call failed */
	RemoteRange *range; /* for a read */
	List *entries;		/* for a listing; in the parent of http.context */
} RemoteCall;

/* These return calls that have not been started. */
typedef struct RemoteRoutine
{
	RemoteCall *(*list)(RemoteStore *store, const char *directory);
	RemoteCall *(*fetch)(RemoteStore *store, RemoteRange *range);

	/* Is all that a fetch receives known to be of the version listed? */
	bool fetch_is_conditional;
} RemoteRoutine;

struct RemoteStore
{
	Store base;
	const RemoteRoutine *routine;
	List *server_options;
	List *mapping_options; /* NIL if the role has no mapping */
	double lag; /* in ms, of its ranges behind a fast connection's */
	MemoryContextCallback cleanup;
};

/* "size" is that of the struct that begins with RemoteStore or RemoteCall. */
extern void *remote_open(const StoreRoutine *routine,
						 const RemoteRoutine *remote_routine, size_t size,
						 Oid serverid, Oid userid);
extern void *remote_call(RemoteStore *store, const HttpMethods *methods,
						 size_t size, const char *path);

/* NULL if the option is not set or empty. */
extern char *remote_option(const List *options, const char *name);

/* The URLs between an option's commas, without slashes at their ends. */
extern List *remote_addresses(const List *options, const char *name);

/* Percent-encodes all but RFC 3986's unreserved characters and "keep". */
extern char *remote_escape(const char *text, const char *keep);

/* A name that no other process will come up with. */
extern char *remote_unique_name(void);

/*
 * Both wait for a call and turn its failure into 'could not ACTION "PATH"' for
 * store_report().  remote_run() starts the call first; remote_do() also
 * destroys it.
 */
extern StoreStatus remote_await(RemoteCall *call, const char *action);
extern StoreStatus remote_run(RemoteCall *call, const char *action);
extern StoreStatus remote_do(RemoteCall *call, const char *action);

/*
 * Both run a call for each item, several at a time.  After a failure they
 * start no more, but wait for the others, so that none takes effect later.  To
 * remote_try_each() only STORE_FAILED is a failure.  "collect", if given, sees
 * the calls that succeeded, in order.
 */
typedef RemoteCall *(*RemoteMake)(RemoteStore *store, void *item, void *arg);
typedef void (*RemoteCollect)(RemoteCall *call, void *item, void *arg);

extern StoreStatus remote_do_each(RemoteStore *store, const List *items,
								  RemoteMake make, RemoteCollect collect,
								  void *arg, const char *action);
extern StoreStatus remote_try_each(RemoteStore *store, const List *items,
								   RemoteMake make, RemoteCollect collect,
								   void *arg, const char *action);

/*
 * Judges a page of a listing, in memory that is freed afterwards.  "take" runs
 * if "judge" says HTTP_DONE, in the context that is to hold the entries.
 */
extern HttpVerdict remote_judge_page(HttpCall *http,
									 HttpVerdict (*judge)(HttpCall *http),
									 HttpVerdict (*take)(HttpCall *http));

/* Members of StoreRoutine. */
extern StoreStatus remote_list(Store *store, const char *directory,
							   List **entries);
extern StoreStatus remote_list_many(Store *store, List *directories,
									List **lists);
extern StoreReader *remote_begin_read(Store *store, const StoreEntry *file,
									  int64 offset, int64 expected);
extern size_t remote_read(StoreReader *base, char *buffer, size_t size);
extern void remote_end_read(StoreReader *base);
extern bool remote_wants_more_reads(const Store *store);

#endif /* HIVEFDW_STORAGE_HTTP_REMOTE_H */
