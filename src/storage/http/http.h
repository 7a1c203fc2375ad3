/*
 * http.h
 *		HTTP calls that run side by side, with retries.
 *
 * A call is a series of exchanges towards one result: it may be redirected,
 * fail over or be tried again.  Its owner embeds HttpCall in a larger struct
 * and supplies the methods that word each request and judge each answer.
 *
 * All calls of the process advance whenever any of them is waited for.  So the
 * methods of one call can run on behalf of another, even another query's, and
 * must not raise errors.  They record them with http_fail(), for the owner to
 * raise in its own time.
 */
#ifndef HIVEFDW_STORAGE_HTTP_HTTP_H
#define HIVEFDW_STORAGE_HTTP_HTTP_H

#include "lib/ilist.h"
#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

/* How many calls one operation should keep in flight. */
#define HTTP_CONCURRENCY 32

extern int http_retries; /* hivefdw.remote_retries */

typedef struct HttpCall HttpCall;
typedef struct HttpExchange HttpExchange;

typedef enum HttpVerdict
{
	HTTP_DONE,	/* the call has its result */
	HTTP_NEXT,	/* send the next request at once */
	HTTP_RETRY, /* a failure that may pass: try again after a pause */
	HTTP_FAILED /* a failure that will not */
} HttpVerdict;

typedef struct HttpMethods
{
	/* Fill in the request, before every exchange; or fail and return false. */
	bool (*prepare)(HttpCall *call);

	/* Decide what follows an exchange.  "status" is 0 if it broke off. */
	HttpVerdict (*judge)(HttpCall *call);

	/*
	 * Optional: take the body of a 2xx answer as it arrives, or return false
	 * to break off.  Runs inside libcurl, so it must not even allocate.
	 */
	bool (*receive)(HttpCall *call, const char *data, size_t size);
} HttpMethods;

typedef enum HttpState
{
	HTTP_IDLE,	 /* not started, or over */
	HTTP_PAUSED, /* waiting to try again */
	HTTP_ACTIVE
} HttpState;

struct HttpCall
{
	const HttpMethods *methods;
	MemoryContext context; /* holds the call; current in prepare and judge */
	void *owner;
	const char *ca_file; /* NULL for the system's authorities */

	/* The request. */
	const char *method;
	const char *url;
	List *headers;		/* of "Name: value" */
	const char *upload; /* the body, or its next piece if "streaming" */
	size_t upload_size;
	bool streaming;		   /* more of the body will come through http_feed() */
	bool fresh_connection; /* on a reused one, libcurl may send it twice */

	/* The answer.  The body is NUL-terminated. */
	int status;
	const char *body;
	size_t body_size;

	/* Why the call failed; "failure" is NULL if it did not. */
	const char *failure;
	const char *hint;
	int sqlstate;
	int failures; /* exchanges that ended in HTTP_RETRY */

	/* Set by "receive" to leave what follows in the socket for the present. */
	bool sated;

	/* The rest belongs to http.c. */
	HttpState state;
	dlist_node link;
	HttpExchange *exchange;
	int64 resume_at; /* end of the pause */
	MemoryContextCallback cleanup;
};

extern void define_http_settings(void);

/* "size" is that of the struct that begins with the HttpCall; it is zeroed. */
extern void *http_create(const HttpMethods *methods, size_t size);
extern void http_start(HttpCall *call);
extern void http_destroy(HttpCall *call);

/* Make the unfinished calls of this owner fail. */
extern void http_abandon(const void *owner);

/*
 * http_poll() does what can be done without blocking, and says whether there
 * was anything.  http_wait() blocks until there is, or for a moment;
 * http_finish() until "call" is over.  http_doze() is http_wait() for when no
 * small amount is of use: it lets some gather.
 */
extern bool http_poll(void);
extern void http_wait(void);
extern void http_doze(void);
extern void http_finish(HttpCall *call);

/*
 * Wait until a streaming body has been sent as far as it was given; false if
 * the call is over instead.  Then give it more, or with size 0 end it.  The
 * data must last until the next wait.
 */
extern bool http_drain(HttpCall *call);
extern void http_feed(HttpCall *call, const char *data, size_t size);

/* Go on with sated calls.  "receive" may run before these return. */
extern void http_wake(HttpCall *call);
extern void http_wake_all(const void *owner);

/* For the methods. */
extern bool http_keep_body(HttpCall *call, const char *data, size_t size);
extern const char *http_header(const HttpCall *call, const char *name);
extern HttpVerdict http_fail(HttpCall *call, HttpVerdict verdict, int sqlstate,
							 const char *format, ...)
	pg_attribute_printf(4, 5);
extern HttpVerdict http_judge_failure(HttpCall *call);

#endif /* HIVEFDW_STORAGE_HTTP_HTTP_H */
