/*
 * identity.c
 *		Tells this database from every copy of it.
 *
 * A template copy has the same system identifier and table OIDs as its
 * original.  A base backup has the same database OID too, and even the same
 * timeline.  So the identity also takes in the real path of the data directory
 * and a random secret, kept there in a file whose name starts "pgsql_tmp":
 * pg_basebackup, pg_rewind and pg_upgrade all leave such a file behind, while
 * a restart keeps it.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "common/hmac.h"
#include "common/sha2.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "storage/path.h"
#include "warehouse/identity.h"
#include "warehouse/record.h"

#define INSTANCE_FILE "pgsql_tmp.hivefdw_instance"

static char *
format_id(const uint8 *bytes)
{
	char *id = palloc0(ID_LENGTH + 1);

	hex_encode((const char *) bytes, ID_LENGTH / 2, id);
	return id;
}

char *
random_id(void)
{
	uint8 bytes[ID_LENGTH / 2];

	if (!pg_strong_random(bytes, sizeof(bytes)))
		ereport(ERROR, (errcode(ERRCODE_INTERNAL_ERROR),
						errmsg("could not generate random values")));
	return format_id(bytes);
}

bool
is_valid_id(const char *text)
{
	return strlen(text) == ID_LENGTH &&
		   strspn(text, "0123456789abcdef") == ID_LENGTH;
}

/*
 * Creates the file.  If several sessions race to do so, the first move wins.
 */
static void
create_secret(Store *store, const char *path)
{
	char *secret = random_id();
	char *draft = psprintf("%s.%d", path, MyProcPid);
	StringInfoData record;

	record_begin(&record, INSTANCE_KIND);
	record_add(&record, "secret", secret, NULL);
	record_end(&record);

	if (store_put(store, draft, &record, true) != STORE_OK ||
		store_move(store, draft, path) == STORE_FAILED ||
		store_sync(store, list_make1(DataDir)) != STORE_OK)
		store_report(store, ERROR);
	(void) store_remove_file(store, draft, NULL);
}

static char *
read_secret(void)
{
	Store *store = store_open_local();
	char *path = path_join(DataDir, INSTANCE_FILE);
	List *lines;
	StoreStatus status = record_read(store, path, INSTANCE_KIND, &lines);

	if (status == STORE_MISSING)
	{
		create_secret(store, path);
		status = record_read(store, path, INSTANCE_KIND, &lines);
	}
	if (status == STORE_OK && record_field(lines, "secret") == NULL)
		status = record_damaged(store, path);
	if (status != STORE_OK)
		store_report(store, ERROR);
	return record_field(lines, "secret");
}

char *
database_digest(Oid database, const char *text)
{
	static char *secret;
	static char *data_directory;
	char *key;
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	pg_hmac_ctx *hmac;

	if (data_directory == NULL)
	{
		secret = MemoryContextStrdup(TopMemoryContext, read_secret());
		data_directory =
			MemoryContextStrdup(TopMemoryContext, store_resolve_path(DataDir));
	}
	key = psprintf("%s %llu %u %s", secret,
				   (unsigned long long) GetSystemIdentifier(), database,
				   data_directory);

	hmac = pg_hmac_create(PG_SHA256);
	if (pg_hmac_init(hmac, (const uint8 *) key, strlen(key)) < 0 ||
		pg_hmac_update(hmac, (const uint8 *) text, strlen(text)) < 0 ||
		pg_hmac_final(hmac, digest, sizeof(digest)) < 0)
		elog(ERROR, "could not compute a digest: %s", pg_hmac_error(hmac));
	pg_hmac_free(hmac);
	return format_id(digest);
}

char *
identity_digest(const char *text)
{
	return database_digest(MyDatabaseId, text);
}
