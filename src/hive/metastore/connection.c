/*
 * connection.c
 *		A TCP connection whose waits have a deadline and can be cancelled.
 */
#include "postgres.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/ip.h"
#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "hive/metastore/connection.h"

struct Connection
{
	MemoryContextCallback cleanup;
	const char *address; /* for messages */
	struct addrinfo *candidates;
	pgsocket socket;
	int timeout_s;
	TimestampTz deadline;
	char buffer[16384];
};

static void
close_socket(Connection *connection)
{
	if (connection->socket != PGINVALID_SOCKET)
		close(connection->socket);
	connection->socket = PGINVALID_SOCKET;
}

static void
release(void *arg)
{
	Connection *connection = arg;

	close_socket(connection);
	pg_freeaddrinfo_all(AF_UNSPEC, connection->candidates);
}

static void
set_deadline(Connection *connection)
{
	connection->deadline = TimestampTzPlusMilliseconds(
		GetCurrentTimestamp(), (int64) connection->timeout_s * 1000);
}

/* Returns false if the deadline passed first. */
static bool
wait_for(const Connection *connection, int event)
{
	for (;;)
	{
		long left = TimestampDifferenceMilliseconds(GetCurrentTimestamp(),
													connection->deadline);
		int events;

		CHECK_FOR_INTERRUPTS();
		if (left <= 0)
			return false;
		events = WaitLatchOrSocket(
			MyLatch, event | WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
			connection->socket, left, PG_WAIT_EXTENSION);
		if (events & WL_LATCH_SET)
			ResetLatch(MyLatch);
		if (events & event)
			return true;
	}
}

/* Returns 0, or an errno. */
static int
try_connect(Connection *connection, const struct addrinfo *address)
{
	int error;
	socklen_t size = sizeof(error);

	close_socket(connection);
	set_deadline(connection);
	connection->socket = socket(address->ai_family, SOCK_STREAM, 0);
	if (connection->socket == PGINVALID_SOCKET ||
		!pg_set_noblock(connection->socket))
		return errno;
	if (connect(connection->socket, address->ai_addr, address->ai_addrlen) <
			0 &&
		errno != EINPROGRESS && errno != EINTR)
		return errno;
	if (!wait_for(connection, WL_SOCKET_WRITEABLE))
		return ETIMEDOUT;
	if (getsockopt(connection->socket, SOL_SOCKET, SO_ERROR, &error, &size) <
		0)
		return errno;
	return error;
}

Connection *
connection_open(const char *host, int port, int timeout_s)
{
	Connection *connection = palloc0(sizeof(Connection));
	struct addrinfo hints = {.ai_family = AF_UNSPEC,
							 .ai_socktype = SOCK_STREAM};
	int error;

	connection->address = psprintf("%s:%d", host, port);
	connection->socket = PGINVALID_SOCKET;
	connection->timeout_s = timeout_s;
	connection->cleanup.func = release;
	connection->cleanup.arg = connection;
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &connection->cleanup);

	error = pg_getaddrinfo_all(host, psprintf("%d", port), &hints,
							   &connection->candidates);
	if (error != 0)
		ereport(ERROR, errcode(ERRCODE_FDW_UNABLE_TO_ESTABLISH_CONNECTION),
				errmsg("could not resolve the metastore's host \"%s\": %s",
					   host, gai_strerror(error)));

	for (const struct addrinfo *address = connection->candidates;
		 address != NULL; address = address->ai_next)
	{
		error = try_connect(connection, address);
		if (error == 0)
			return connection;
	}
	errno = error;
	ereport(ERROR, errcode(ERRCODE_FDW_UNABLE_TO_ESTABLISH_CONNECTION),
			errmsg("could not connect to the metastore at %s: %m",
				   connection->address));
}

static void
wait_or_fail(const Connection *connection, int event)
{
	if (!wait_for(connection, event))
		ereport(
			ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
			errmsg("the metastore at %s did not answer within %d s",
				   connection->address, connection->timeout_s),
			errhint(
				"IMPORT FOREIGN SCHEMA takes the option \"timeout\", in seconds."));
}

/* Raises an error unless the call that failed should simply be repeated. */
static void
check_errno(const Connection *connection)
{
	if (errno != EINTR && errno != EAGAIN)
		ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
				errmsg("lost the connection to the metastore at %s: %m",
					   connection->address));
}

void
connection_send(Connection *connection, Span request)
{
	set_deadline(connection);
	while (request.len > 0)
	{
		int sent;

		wait_or_fail(connection, WL_SOCKET_WRITEABLE);
		sent = (int) send(connection->socket, request.data, request.len, 0);
		if (sent < 0)
			check_errno(connection);
		else
			request = span_make(request.data + sent, request.len - sent);
	}
}

Span
connection_receive(void *arg)
{
	Connection *connection = arg;

	for (;;)
	{
		int received;

		wait_or_fail(connection, WL_SOCKET_READABLE);
		received = (int) recv(connection->socket, connection->buffer,
							  sizeof(connection->buffer), 0);
		if (received >= 0)
			return span_make(connection->buffer, received);
		check_errno(connection);
	}
}
