/*
 * connection.h
 *		A TCP connection whose waits have a deadline and can be cancelled.
 */
#ifndef HIVEFDW_HIVE_METASTORE_CONNECTION_H
#define HIVEFDW_HIVE_METASTORE_CONNECTION_H

#include "text/span.h"

typedef struct Connection Connection;

/* The connection is closed when the current memory context is reset. */
extern Connection *connection_open(const char *host, int port, int timeout_s);

/* Sends a request.  The timeout runs from here to the end of its reply. */
extern void connection_send(Connection *connection, Span request);

/* This is a ThriftSource.  What it returns is valid until the next call. */
extern Span connection_receive(void *arg);

#endif /* HIVEFDW_HIVE_METASTORE_CONNECTION_H */
