/*
 * server.c
 *		A foreign server's options, parsed.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_foreign_server.h"
#include "foreign/foreign.h"

#include "storage/path.h"
#include "table/options.h"
#include "table/server.h"
#include "table/table.h"

#define THRIFT_SCHEME "thrift://"
#define DEFAULT_METASTORE_PORT 9083

/* The address is thrift://host[:port].  An IPv6 host stands in brackets. */
static void
parse_metastore(ServerDesc *server, List *options)
{
	const char *text = option_string(options, "metastore");
	const char *hint = "The form is thrift://host:port.";
	bool bracketed;
	size_t len;
	long port = DEFAULT_METASTORE_PORT;
	char *rest;

	if (text == NULL)
		return;
	if (pg_strncasecmp(text, THRIFT_SCHEME, strlen(THRIFT_SCHEME)) != 0)
		option_invalid(options, "metastore", hint);
	text += strlen(THRIFT_SCHEME);

	bracketed = text[0] == '[';
	text += bracketed;
	len = strcspn(text, bracketed ? "]" : ":/,@ ");
	if (len == 0 || (bracketed && text[len] != ']'))
		option_invalid(options, "metastore", hint);

	rest = unconstify(char *, text + len + bracketed);
	if (*rest == ':')
		port = strtol(rest + 1, &rest, 10);
	if (port < 1 || port > PG_UINT16_MAX || rest[strspn(rest, "/")] != '\0')
		option_invalid(options, "metastore", hint);

	server->metastore_host = pnstrdup(text, len);
	server->metastore_port = (int) port;
}

/* Credentials in an address would be visible to every role. */
static void
check_http_addresses(List *options, const char *name, bool several)
{
	List *addresses = option_list(options, name);
	ListCell *cell;

	foreach(cell, addresses)
	{
		const char *address = lfirst(cell);

		if (strchr(address, '@') != NULL)
			ereport(ERROR, errcode(ERRCODE_FDW_INVALID_ATTRIBUTE_VALUE),
					errmsg("option \"%s\" must not contain credentials", name),
					errhint("Put them in a user mapping."));
		if (strncmp(address, "http://", strlen("http://")) != 0 &&
			strncmp(address, "https://", strlen("https://")) != 0)
			option_invalid(options, name,
						   "An address starts with http:// or https://.");
	}
	if (!several && list_length(addresses) > 1)
		option_invalid(options, name, "Give one address.");
}

ServerDesc *
server_from_options(List *options)
{
	ServerDesc *server = palloc0(sizeof(ServerDesc));
	const char *warehouse = option_string(options, "warehouse");
	List *roots = option_list(options, "allowed_locations");
	ListCell *cell;

	server->warehouse_is_set = warehouse != NULL;
	server->warehouse =
		path_normalize(warehouse != NULL ? warehouse : DEFAULT_WAREHOUSE);

	foreach(cell, roots)
	{
		const char *root = lfirst(cell);

		if (root[0] != '\0')
			server->allowed_locations =
				lappend(server->allowed_locations, path_normalize(root));
	}

	parse_metastore(server, options);
	check_http_addresses(options, "webhdfs", true);
	check_http_addresses(options, "s3_endpoint", false);
	return server;
}

static ServerDesc *
describe_foreign_server(const ForeignServer *foreign)
{
	ServerDesc *server = server_from_options(foreign->options);

	server->serverid = foreign->serverid;
	server->name = foreign->servername;
	return server;
}

ServerDesc *
describe_server(Oid serverid)
{
	return describe_foreign_server(GetForeignServer(serverid));
}

List *
all_hivefdw_servers(void)
{
	Relation rel = table_open(ForeignServerRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(rel, InvalidOid, false, NULL, 0, NULL);
	List *servers = NIL;
	HeapTuple tuple;

	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Oid serverid = ((Form_pg_foreign_server) GETSTRUCT(tuple))->oid;

		if (is_hivefdw_server(serverid))
			servers = lappend_oid(servers, serverid);
	}
	systable_endscan(scan);
	table_close(rel, AccessShareLock);
	return servers;
}

List *
describe_all_servers(void)
{
	List *servers = NIL;
	ListCell *cell;

	foreach(cell, all_hivefdw_servers())
	{
		ForeignServer *foreign =
			GetForeignServerExtended(lfirst_oid(cell), FSV_MISSING_OK);

		if (foreign != NULL)
			servers = lappend(servers, describe_foreign_server(foreign));
	}
	return servers;
}
