/*
 * sigv4.h
 *		Amazon's Signature Version 4, for S3.
 */
#ifndef HIVEFDW_STORAGE_S3_SIGV4_H
#define HIVEFDW_STORAGE_S3_SIGV4_H

#include "storage/http/http.h"

typedef struct SigV4Key
{
	const char *region;
	const char *access_key_id;
	const char *secret_access_key;
	const char *session_token; /* or NULL */
} SigV4Key;

/*
 * Adds the headers that sign a request.  It must be in canonical form already:
 * path and query encoded, parameters sorted, header names in lower case with
 * one space after the colon, and "host" among them.
 */
extern void sigv4_sign(HttpCall *call, const SigV4Key *key, const char *path,
					   const char *query);

/* Returns the SHA-256 of the data, in hexadecimal. */
extern char *sigv4_digest(const char *data, size_t size);

#endif /* HIVEFDW_STORAGE_S3_SIGV4_H */
