/*
 * exchange.h
 *		One request and its answer, on libcurl.  Private to http.c.
 */
#ifndef HIVEFDW_STORAGE_HTTP_EXCHANGE_H
#define HIVEFDW_STORAGE_HTTP_EXCHANGE_H

#include <curl/curl.h>

#include "storage/http/http.h"

/* In malloc'd memory, because it grows inside libcurl's callbacks. */
typedef struct HttpBuffer
{
	char *data;
	size_t size;
	size_t capacity;
} HttpBuffer;

struct HttpExchange
{
	CURL *easy;
	struct curl_slist *request_headers;
	size_t uploaded;	/* of call->upload */
	HttpBuffer headers; /* of the answer, each ending in NUL */
	HttpBuffer body;
	size_t passed;	 /* to "receive", of libcurl's last read */
	bool asleep;	 /* because the call was sated */
	bool progressed; /* bytes have moved since this was last cleared */
	int64 stalled;	 /* milliseconds waited since they last did */
	CURLcode result;
	char error[CURL_ERROR_SIZE];
};

extern void exchange_begin(HttpCall *call);
extern void exchange_conclude(HttpCall *call, CURLcode result);
extern void exchange_free(HttpCall *call);

#endif /* HIVEFDW_STORAGE_HTTP_EXCHANGE_H */
