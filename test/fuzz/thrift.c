/*
 * thrift.c
 *		Fuzzes the reader of Thrift replies, and what is made of a table.
 *
 * The input is the body of a reply, which arrives a few bytes at a time.  Its
 * field 0 is taken for a table, and field 1 for a partition of that table.
 */
#include "fuzz.h"

#include "hive/metastore/metastore.h"
#include "hive/projection.h"
#include "hive/to_sql.h"

static Span
next_piece(void *arg)
{
	Span *rest = arg;
	Span piece = span_make(rest->data, Min(rest->len, 7));

	*rest = span_make(rest->data + piece.len, rest->len - piece.len);
	return piece;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char header[] = "\x80\1\0\2\0\0\0\1m\0\0\0\1";
	ServerDesc server = {.warehouse = "/warehouse"};
	StringInfoData message;
	Span rest;
	const ThriftValue *reply;
	const HiveTable *table;

	initStringInfo(&message);
	appendBinaryStringInfo(&message, header, sizeof(header) - 1);
	appendBinaryStringInfo(&message, (const char *) data, (int) size);
	rest = span_make(message.data, message.len);

	reply = thrift_read_reply(next_piece, &rest, "m", 1);
	table = metastore_decode_table(thrift_field(reply, 0, THRIFT_STRUCT));
	(void) hive_create_table_sql(table, "hive",
								 hive_format_options(table, NIL, DEBUG5));
	(void) hive_apply_projection(table, &server, NIL, DEBUG5);
	(void) metastore_decode_partition(&server, table,
									  thrift_field(reply, 1, THRIFT_STRUCT));
	return 0;
}
