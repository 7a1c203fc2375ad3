/*
 * thrift.h
 *		Thrift's strict binary protocol, as far as a metastore client needs it.
 *
 * Messages are not framed, so a reply is decoded as it arrives.  Nothing in it
 * is trusted: its size and depth are bounded, and no length that it states is
 * allocated before it has been checked against what is left of the bound.
 */
#ifndef HIVEFDW_HIVE_METASTORE_THRIFT_H
#define HIVEFDW_HIVE_METASTORE_THRIFT_H

#include "lib/stringinfo.h"

#include "text/span.h"

#define MAX_REPLY_BYTES (128 * 1024 * 1024)
#define MAX_REPLY_DEPTH 32

typedef enum ThriftType
{
	THRIFT_STOP = 0,
	THRIFT_BOOL = 2,
	THRIFT_BYTE = 3,
	THRIFT_DOUBLE = 4,
	THRIFT_I16 = 6,
	THRIFT_I32 = 8,
	THRIFT_I64 = 10,
	THRIFT_STRING = 11,
	THRIFT_STRUCT = 12,
	THRIFT_MAP = 13,
	THRIFT_SET = 14,
	THRIFT_LIST = 15,
	THRIFT_UUID = 16
} ThriftType;

/* A decoded value of any type. */
typedef struct ThriftValue
{
	uint8 type;
	int16 field; /* its number, within a struct */
	int32 number;
	Span string;

	/*
	 * A struct's fields or a list's elements.  A map alternates keys and
	 * values.
	 */
	struct ThriftValue *first;
	struct ThriftValue *next;
} ThriftValue;

/* Supplies the next bytes of a reply: at least one, or none at its end. */
typedef Span (*ThriftSource)(void *arg);

/*
 * Reads the reply to a call.  In the struct that is returned, field 0 is the
 * result and any other is an exception that the method declares.
 */
extern ThriftValue *thrift_read_reply(ThriftSource source, void *arg,
									  const char *method, int32 sequence);

/* Returns NULL if the struct is NULL, or has no such field of that type. */
extern const ThriftValue *thrift_field(const ThriftValue *value, int field,
									   ThriftType type);

/* A call is a struct of arguments.  Each struct ends with thrift_end(). */
extern void thrift_begin_call(StringInfo out, const char *method,
							  int32 sequence);
extern void thrift_begin_field(StringInfo out, int field, ThriftType type);
extern void thrift_begin_list(StringInfo out, ThriftType type, int count);
extern void thrift_write_i16(StringInfo out, int16 value);
extern void thrift_write_string(StringInfo out, Span value);
extern void thrift_end(StringInfo out);

#endif /* HIVEFDW_HIVE_METASTORE_THRIFT_H */
