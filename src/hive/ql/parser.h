/*
 * parser.h
 *		HiveQL scripts, parsed.
 *
 * The parser looks at nothing but the script.  Names are in lower case, as
 * Hive keeps them, and the database "default" has become the schema "public".
 */
#ifndef HIVEFDW_HIVE_QL_PARSER_H
#define HIVEFDW_HIVE_QL_PARSER_H

#include "hive/definition.h"
#include "hive/ql/lexer.h"

#define MAX_SCRIPT_BYTES (16 * 1024 * 1024)

typedef enum StatementKind
{
	HQL_CREATE_TABLE,
	HQL_DROP_TABLE,
	HQL_TRUNCATE,
	HQL_LOAD,
	HQL_INSERT,
	HQL_RENAME,
	HQL_ADD_COLUMNS,
	HQL_SET_LOCATION,
	HQL_SET_PROPERTIES,
	HQL_ADD_PARTITIONS,
	HQL_DROP_PARTITIONS,
	HQL_REPAIR,
	HQL_ANALYZE,
	HQL_CREATE_DATABASE,
	HQL_DROP_DATABASE,
	HQL_USE,
	HQL_SET,
	HQL_ADD_RESOURCE
} StatementKind;

/* One item of a PARTITION clause. */
typedef struct PartitionTerm
{
	char *column;
	const char *comparison; /* "=", but DROP PARTITION has others too */
	char *value;			/* NULL if a query supplies it */
} PartitionTerm;

typedef struct PartitionClause
{
	List *terms;
	char *location; /* or NULL */
} PartitionClause;

typedef struct HiveStatement
{
	StatementKind kind;
	ScriptPlace place;

	/*
	 * table.name is what the statement acts on; for a database only its schema
	 * is set.  The other fields hold what CREATE defines, ALTER changes or SET
	 * sets.
	 */
	HiveTable table;

	HiveName other;		 /* LIKE and RENAME TO */
	bool has_row_format; /* LIKE then takes the columns only */
	char *query;		 /* AS SELECT and INSERT */
	List *column_names;	 /* INSERT, if it lists them */
	List *partitions;	 /* PartitionClauses; several only in ALTER TABLE */
	char *path;			 /* LOAD */

	bool conditional; /* IF EXISTS or IF NOT EXISTS */
	bool overwrite;
	bool local;
	bool purge;
	bool cascade;
} HiveStatement;

/* Returns the HiveStatements of a script, which must be valid UTF-8. */
extern List *hiveql_parse(const char *script);

#endif /* HIVEFDW_HIVE_QL_PARSER_H */
