/*
 * sigv4.c
 *		Amazon's Signature Version 4, for S3.
 *
 * libcurl can sign too, but its releases disagree on how to encode a query.
 */
#include "postgres.h"

#include <time.h>

#include "common/hmac.h"
#include "common/sha2.h"
#include "pgtime.h"
#include "utils/builtins.h"

#include "storage/s3/sigv4.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define DIGEST_SIZE PG_SHA256_DIGEST_LENGTH

static char *
to_hex(const uint8 *digest)
{
	char *hex = palloc0(PG_SHA256_DIGEST_STRING_LENGTH);

	hex_encode((const char *) digest, DIGEST_SIZE, hex);
	return hex;
}

char *
sigv4_digest(const char *data, size_t size)
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
	uint8 digest[DIGEST_SIZE];

	if (pg_cryptohash_init(hash) < 0 ||
		pg_cryptohash_update(hash, (const uint8 *) data, size) < 0 ||
		pg_cryptohash_final(hash, digest, sizeof(digest)) < 0)
		elog(ERROR, "could not compute SHA-256: %s",
			 pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
	return to_hex(digest);
}

/* "digest" may be the same memory as "key". */
static void
hmac(const uint8 *key, size_t key_size, const char *text, uint8 *digest)
{
	pg_hmac_ctx *state = pg_hmac_create(PG_SHA256);

	if (pg_hmac_init(state, key, key_size) < 0 ||
		pg_hmac_update(state, (const uint8 *) text, strlen(text)) < 0 ||
		pg_hmac_final(state, digest, DIGEST_SIZE) < 0)
		elog(ERROR, "could not compute HMAC: %s", pg_hmac_error(state));
	pg_hmac_free(state);
}

static char *
signature(const SigV4Key *key, const char *date, const char *text)
{
	char *secret = psprintf("AWS4%s", key->secret_access_key);
	const char *steps[] = {key->region, "s3", "aws4_request", text};
	uint8 digest[DIGEST_SIZE];

	hmac((const uint8 *) secret, strlen(secret), date, digest);
	for (size_t i = 0; i < lengthof(steps); i++)
		hmac(digest, sizeof(digest), steps[i], digest);
	return to_hex(digest);
}

static char *
header_name(const char *header)
{
	return pnstrdup(header, strcspn(header, ":"));
}

/* Headers are sorted by name alone, so "a-b: 1" comes after "a: 2". */
static int
compare_headers(const ListCell *a, const ListCell *b)
{
	return strcmp(header_name(lfirst(a)), header_name(lfirst(b)));
}

void
sigv4_sign(HttpCall *call, const SigV4Key *key, const char *path,
		   const char *query)
{
	pg_time_t now = (pg_time_t) time(NULL);
	char *payload = sigv4_digest(call->upload, call->upload_size);
	char timestamp[sizeof("20240131T235959Z")];
	List *headers = call->headers;
	StringInfoData request;
	StringInfoData names;
	char *date;
	char *scope;
	char *text;
	ListCell *cell;

	pg_strftime(timestamp, sizeof(timestamp), "%Y%m%dT%H%M%SZ",
				pg_gmtime(&now));
	date = pnstrdup(timestamp, strcspn(timestamp, "T"));
	scope = psprintf("%s/%s/s3/aws4_request", date, key->region);

	headers = lappend(headers, psprintf("x-amz-date: %s", timestamp));
	headers = lappend(headers, psprintf("x-amz-content-sha256: %s", payload));
	if (key->session_token != NULL)
		headers = lappend(
			headers, psprintf("x-amz-security-token: %s", key->session_token));
	list_sort(headers, compare_headers);

	initStringInfo(&request);
	initStringInfo(&names);
	appendStringInfo(&request, "%s\n%s\n%s\n", call->method, path, query);
	foreach(cell, headers)
	{
		const char *header = lfirst(cell);
		char *name = header_name(header);

		appendStringInfo(&request, "%s:%s\n", name,
						 header + strlen(name) + strlen(": "));
		appendStringInfo(&names, "%s%s", names.len > 0 ? ";" : "", name);
	}
	appendStringInfo(&request, "\n%s\n%s", names.data, payload);

	text = psprintf(ALGORITHM "\n%s\n%s\n%s", timestamp, scope,
					sigv4_digest(request.data, request.len));
	call->headers = lappend(
		headers, psprintf("authorization: " ALGORITHM
						  " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
						  key->access_key_id, scope, names.data,
						  signature(key, date, text)));
}
