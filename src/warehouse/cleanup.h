/*
 * cleanup.h
 *		Does the work of cleanup() on the directories of a database.
 */
#ifndef HIVEFDW_CLEANUP_H
#define HIVEFDW_CLEANUP_H

#include "table/server.h"

/*
 * Publishes every commit that was interrupted.  With "forget", it also removes
 * the journal rows that are no longer needed.
 */
extern void cleanup_commits(bool forget);

/* Publishes what committed in one location, and discards what did not. */
extern void cleanup_location(const char *location, Oid serverid);

/*
 * Enters in the journal the tables that this database has in the trash of a
 * warehouse.  That is needed because DROP EXTENSION removes the journal, but
 * not the trash.
 */
extern void rediscover_trash(const ServerDesc *server);

/* Names the directories in a warehouse that have lost their table. */
extern void report_orphans(const ServerDesc *server);

#endif /* HIVEFDW_CLEANUP_H */
