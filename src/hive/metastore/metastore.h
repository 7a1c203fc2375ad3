/*
 * metastore.h
 *		A client for the Hive Metastore, versions 2.3 to 4.
 *
 * It only reads.  What is wrong with one table is raised after the reply has
 * been read whole, so the caller may catch it and go on to the next table.
 */
#ifndef HIVEFDW_HIVE_METASTORE_METASTORE_H
#define HIVEFDW_HIVE_METASTORE_METASTORE_H

#include "hive/definition.h"
#include "hive/metastore/thrift.h"
#include "table/server.h"

typedef struct Metastore Metastore;

/* It is closed when the current memory context is reset. */
extern Metastore *metastore_open(const ServerDesc *server, int timeout_s);

/* False once an error has cut a call short; no other call may follow. */
extern bool metastore_is_usable(const Metastore *metastore);

/* The names of a database's tables and views, sorted. */
extern List *metastore_list_tables(Metastore *metastore, const char *database);

/* It is an error if hivefdw could not read all of the table. */
extern HiveTable *metastore_get_table(Metastore *metastore,
									  const char *database, const char *name);

/* Its steps that need no connection.  The values are Hive's structs. */
extern HiveTable *metastore_decode_table(const ThriftValue *value);
extern void metastore_check_partition(const ServerDesc *server,
									  const HiveTable *table,
									  const ThriftValue *value);

#endif /* HIVEFDW_HIVE_METASTORE_METASTORE_H */
