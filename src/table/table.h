/*
 * table.h
 *		A foreign table's options, columns and partitions, parsed.
 *
 * Defaults are filled in here, so that nothing above looks at an option's
 * text.  Markers and delimiters are the bytes to look for once a file has
 * been decompressed and converted to UTF-8.
 */
#ifndef HIVEFDW_TABLE_H
#define HIVEFDW_TABLE_H

#include "utils/relcache.h"

#include "codec/codec.h"
#include "text/span.h"

/* How the names of the files that we write begin. */
#define WRITTEN_FILE_PREFIX "part-hivefdw-"

/* Hive's limit: the separators of nested values are bytes 2 to 8. */
#define MAX_NESTING 7

/* In lower-case hex digits. */
#define TABLE_ID_LENGTH 32

/* The longest name on local file systems and, by default, on HDFS. */
#define MAX_NAME_LENGTH 255

#define NO_BYTE (-1)

typedef enum TableFormat
{
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_OPENCSV
} TableFormat;

typedef enum OnError
{
	ON_ERROR_STOP,
	ON_ERROR_IGNORE,
	ON_ERROR_SET_NULL,
	ON_ERROR_HIVE
} OnError;

/* How a value is spelled in a file.  A domain has its base type's class. */
typedef enum TypeClass
{
	TYPE_BOOL,
	TYPE_INT, /* smallint, integer, bigint, and Hive's tinyint */
	TYPE_FLOAT4,
	TYPE_FLOAT8,
	TYPE_NUMERIC,
	TYPE_TEXT,
	TYPE_VARCHAR,
	TYPE_BPCHAR,
	TYPE_BYTEA,
	TYPE_DATE,
	TYPE_TIMESTAMP,
	TYPE_TIMESTAMPTZ,
	TYPE_OTHER, /* as its input and output functions have it */
	TYPE_ARRAY,
	TYPE_MAP,
	TYPE_STRUCT
} TypeClass;

typedef struct TypeDesc
{
	TypeClass class;
	Oid typid; /* as declared; JSONBOID for nesting held in jsonb */
	Oid base_typid;
	int32 base_typmod;
	bool is_domain;
	int16 typlen;
	bool typbyval;
	char typalign;

	int64 int_max; /* TYPE_INT: the least value is -int_max - 1 */
	int precision; /* TYPE_NUMERIC: 0 if unconstrained */
	int scale;
	int max_chars; /* TYPE_VARCHAR, TYPE_BPCHAR: -1 if unconstrained */

	/* An array's element; a map's key and value; a struct's members. */
	int nchildren;
	struct TypeDesc **children;
	char **child_names;
} TypeDesc;

typedef enum ColumnRole
{
	COLUMN_DATA,
	COLUMN_PARTITION,
	COLUMN_FILENAME,
	COLUMN_DROPPED
} ColumnRole;

typedef struct ColumnDesc
{
	char *name;
	AttrNumber attnum;
	ColumnRole role;
	int position; /* among the data columns, or the partition levels */
	TypeDesc *type;
	char *header_name; /* or NULL */
	bool optional;

	/*
	 * The column's own setting, else the table's.  A partition column has only
	 * its own: how files spell a value says nothing about directories.
	 */
	Span *null_values;
	int nnull_values;
	char *date_format; /* NULL: ISO */
	char *timestamp_format;
	char *time_format; /* whichever of those a scalar column's type uses */
	Span decimal_separator;	  /* "." by default */
	Span thousands_separator; /* empty by default */
} ColumnDesc;

typedef struct TableDesc
{
	Oid relid;
	Oid serverid;
	char *name;

	char *location; /* in store.h's form; a file or glob too; NULL if unset */
	char *table_id; /* NULL unless managed */
	bool managed;
	bool writable;	 /* the option; says nothing of a managed table */
	bool restricted; /* may read only within the server's allowed_locations */

	TableFormat format;
	Span delimiter;
	char separators[MAX_NESTING]; /* of nested values, outermost first */
	int quote;					  /* a byte, or NO_BYTE */
	int escape;					  /* a byte, or NO_BYTE */
	Span null_marker;			  /* data is NULL if there is none */
	int header_lines;
	bool header_match;
	int footer_lines;
	Span comment;	/* empty if none */
	char *encoding; /* iconv's name for it; NULL for UTF-8 */
	Codec compression;
	bool trim;
	bool last_column_takes_rest;
	OnError on_error;
	int64 reject_limit; /* -1 if none */

	/* Options that were given, even if at their default. */
	bool format_is_set;
	bool delimiter_is_set;
	bool trim_is_set;
	bool footer_is_set;
	bool separators_are_set; /* collection_delimiter or map_key_delimiter */

	/* Hive properties that have no counterpart above. */
	bool hive_extended_boolean;	  /* hive_extended_boolean_literal */
	bool hive_escape_crlf;		  /* hive_escape_crlf */
	char *hive_timestamp_formats; /* hive_timestamp_formats; or NULL */

	List *options; /* all of the above as given: DefElems */

	int ncolumns; /* columns[attnum - 1], dropped ones included */
	ColumnDesc *columns;
	int ndata;
	ColumnDesc **data; /* in field order */
	int npartitions;
	ColumnDesc **partitions; /* outermost first */
	ColumnDesc *filename;	 /* or NULL */
} TableDesc;

extern bool is_hivefdw_table(Oid relid);
extern bool is_hivefdw_server(Oid serverid);

/* Raises an error if the columns do not fit the options. */
extern TableDesc *describe_table(Relation rel);

/* The same without any column, which works on every table that can exist. */
extern TableDesc *describe_table_options(Oid relid);

/*
 * For a table that is not in the catalog as such.  The first checks the
 * options, and leaves relid, serverid and name to the caller.  The second
 * takes a list of DefElems for each attribute, or NULL if none has any.
 */
extern TableDesc *table_from_options(List *options);
extern void table_set_columns(TableDesc *table, TupleDesc tupdesc,
							  List **column_options);

/* Was it given, even if at its default? */
extern bool table_has_option(const TableDesc *table, const char *name);

static inline bool
type_is_nested(const TypeDesc *type)
{
	return type->class == TYPE_ARRAY || type->class == TYPE_MAP ||
		   type->class == TYPE_STRUCT;
}

static inline bool
type_is_string(const TypeDesc *type)
{
	return type->class == TYPE_TEXT || type->class == TYPE_VARCHAR ||
		   type->class == TYPE_BPCHAR;
}

#endif /* HIVEFDW_TABLE_H */
