/*
 * script.c
 *		hiveql(): running a script, and the statements that name no table.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/relation.h"
#include "catalog/namespace.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "commands/script.h"
#include "compat.h"
#include "format/describe.h"
#include "hive/properties.h"

PG_FUNCTION_INFO_V1(hivefdw_hiveql);

void
script_run(Script *script, const char *format, ...)
{
	MemoryContext context = CurrentMemoryContext;
	StringInfoData sql;
	int needed = 0;
	int status;

	initStringInfo(&sql);
	do
	{
		va_list args;

		enlargeStringInfo(&sql, needed);
		va_start(args, format);
		needed = appendStringInfoVA(&sql, format, args);
		va_end(args);
	} while (needed > 0);

	status = SPI_execute(sql.data, false, 0);
	if (status < 0)
		elog(ERROR, "SPI_execute failed: %s", SPI_result_code_string(status));
	SPI_freetuptable(SPI_tuptable);
	MemoryContextSwitchTo(context);

	appendStringInfo(&script->log, "%s%s;", script->log.len > 0 ? "\n" : "",
					 sql.data);
}

char *
script_set(Script *script, const char *name, const char *value)
{
	char *old = GetConfigOptionByName(name, NULL, false);

	script_run(script, "SELECT pg_catalog.set_config('%s', %s, true)", name,
			   quote_literal_cstr(value));
	return old;
}

static Oid
only_server(void)
{
	List *servers = all_hivefdw_servers();

	if (servers == NIL)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("there is no hivefdw server"),
			errhint(
				"Create one with CREATE SERVER hive FOREIGN DATA WRAPPER hivefdw OPTIONS (warehouse '...')."));
	if (list_length(servers) > 1)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
				errmsg("there is more than one hivefdw server"),
				errhint("Name one in the second argument of hiveql()."));
	return linitial_oid(servers);
}

ServerDesc *
script_server(const Script *script)
{
	Oid serverid;

	if (script->server_name == NULL)
		return describe_server(only_server());

	serverid = get_foreign_server_oid(script->server_name, false);
	if (!is_hivefdw_server(serverid))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a hivefdw server", script->server_name));
	return describe_server(serverid);
}

/* After USE, a name never falls through to another schema on the path. */
static RangeVar *
range_var(const Script *script, HiveName name)
{
	return makeRangeVar(name.schema != NULL ?
							name.schema :
							unconstify(char *, script->database),
						name.table, -1);
}

char *
script_schema(const Script *script, HiveName name)
{
	return get_namespace_name(
		RangeVarGetCreationNamespace(range_var(script, name)));
}

Oid
script_relation(const Script *script, HiveName name, bool missing_ok)
{
	return RangeVarGetRelid(range_var(script, name), NoLock, missing_ok);
}

/*
 * The lock is let go again.  The SQL that follows takes its own, and two
 * scripts that both wanted a stronger one would otherwise deadlock.
 */
ScriptTable *
script_table(const Script *script, HiveName name)
{
	ScriptTable *table = palloc(sizeof(ScriptTable));
	Relation rel = relation_openrv(range_var(script, name), AccessShareLock);

	if (!is_hivefdw_table(RelationGetRelid(rel)))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a hivefdw table", name.table));
	table->desc = describe_table(rel);
	table->schema = get_namespace_name(RelationGetNamespace(rel));
	table->name = quote_qualified_identifier(table->schema, name.table);
	table->literal = quote_literal_cstr(table->name);
	relation_close(rel, AccessShareLock);
	return table;
}

static void
create_database(Script *script, const HiveStatement *statement)
{
	const HiveTable *database = &statement->table;
	const char *name = quote_identifier(database->name.schema);
	bool exists = OidIsValid(get_namespace_oid(database->name.schema, true));

	script_run(script, "CREATE SCHEMA %s%s",
			   statement->conditional ? "IF NOT EXISTS " : "", name);
	if (!exists && database->comment != NULL)
		script_run(script, "COMMENT ON SCHEMA %s IS %s", name,
				   quote_literal_cstr(database->comment));
	if (database->table_properties != NIL)
		ereport(NOTICE, errmsg("DBPROPERTIES are ignored"));
}

static void
drop_database(Script *script, const HiveStatement *statement)
{
	const char *schema = statement->table.name.schema;

	if (strcmp(schema, "public") == 0)
		ereport(ERROR, errcode(ERRCODE_RESERVED_NAME),
				errmsg("cannot drop the default database"));
	script_run(script, "DROP SCHEMA %s%s%s",
			   statement->conditional ? "IF EXISTS " : "",
			   quote_identifier(schema), statement->cascade ? " CASCADE" : "");
}

/* The caller's path stays behind it, for the functions that queries use. */
static void
use_database(Script *script, const HiveStatement *statement, const char *path)
{
	const char *schema = statement->table.name.schema;

	(void) LookupExplicitNamespace(schema, false);
	script->database = schema;
	script_set(script, "search_path",
			   psprintf("%s%s%s", quote_identifier(schema),
						path[0] != '\0' ? ", " : "", path));
}

/* Most settings tune Hive's engine.  A few change what a script means. */
static void
set_setting(Script *script, const HiveStatement *statement)
{
	const HiveProperty *setting = linitial(statement->table.table_properties);
	const char *key = setting->key;

	if (strcmp(key, EXTENDED_BOOLEAN_PROPERTY) == 0)
		script->extended_boolean = hive_is_true(setting->value);
	else if (strcmp(key, "textinputformat.record.delimiter") == 0 ||
			 ((strcmp(key, "hive.default.fileformat") == 0 ||
			   strcmp(key, "hive.default.fileformat.managed") == 0) &&
			  pg_strcasecmp(hive_to_server(setting->value), "TextFile") != 0))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("setting \"%s\" is not supported", key));
	else
		ereport(NOTICE, errmsg("setting \"%s\" is ignored", key));
}

static void
run_statement(Script *script, const HiveStatement *statement, const char *path)
{
	switch (statement->kind)
	{
		case HQL_CREATE_TABLE:
			script_create_table(script, statement);
			break;
		case HQL_DROP_TABLE:
			script_drop_table(script, statement);
			break;
		case HQL_TRUNCATE:
			script_truncate(script, statement);
			break;
		case HQL_LOAD:
			script_load(script, statement);
			break;
		case HQL_INSERT:
			script_insert(script, statement);
			break;
		case HQL_RENAME:
			script_rename(script, statement);
			break;
		case HQL_ADD_COLUMNS:
			script_add_columns(script, statement);
			break;
		case HQL_SET_LOCATION:
		case HQL_SET_PROPERTIES:
			script_alter_options(script, statement);
			break;
		case HQL_ADD_PARTITIONS:
			script_add_partitions(script, statement);
			break;
		case HQL_DROP_PARTITIONS:
			script_drop_partitions(script, statement);
			break;
		case HQL_REPAIR:
			/* Every scan finds the partitions for itself. */
			(void) script_table(script, statement->table.name);
			break;
		case HQL_ANALYZE:
			script_run(script, "ANALYZE %s",
					   script_table(script, statement->table.name)->name);
			break;
		case HQL_CREATE_DATABASE:
			create_database(script, statement);
			break;
		case HQL_DROP_DATABASE:
			drop_database(script, statement);
			break;
		case HQL_USE:
			use_database(script, statement, path);
			break;
		case HQL_SET:
			set_setting(script, statement);
			break;
		case HQL_ADD_RESOURCE:
			ereport(NOTICE, errmsg("ADD JAR, FILE and ARCHIVE are ignored"));
			break;
	}
}

static void
statement_error_context(void *arg)
{
	const HiveStatement *statement = arg;

	errcontext("HiveQL statement at line %d, position %d",
			   statement->place.line, statement->place.position);
}

static void
run_statements(Script *script, const List *statements)
{
	char *path = pstrdup(namespace_search_path);
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw statement", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	ErrorContextCallback callback = {error_context_stack,
									 statement_error_context, NULL};
	const ListCell *cell;

	foreach(cell, statements)
	{
		callback.arg = lfirst(cell);
		error_context_stack = &callback;
		run_statement(script, lfirst(cell), path);
		error_context_stack = callback.previous;
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(outer);

	if (script->database == NULL)
		return;
	script_set(script, "search_path", path);
	if (((HiveStatement *) llast(statements))->kind == HQL_USE)
		ereport(
			WARNING, errmsg("USE lasts only to the end of its script"),
			errhint(
				"To choose a database for later calls and queries, use SET search_path."));
}

/* The whole script is parsed first, so that a mistake in it costs no work. */
Datum
hivefdw_hiveql(PG_FUNCTION_ARGS)
{
	Script script = {0};
	char *source;
	List *statements;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	if (toast_raw_datum_size(PG_GETARG_DATUM(0)) - VARHDRSZ > MAX_SCRIPT_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("HiveQL script is longer than %d MB",
					   MAX_SCRIPT_BYTES / (1024 * 1024)),
				errhint("Split it into several calls."));

	source = text_to_cstring(PG_GETARG_TEXT_PP(0));
	statements =
		hiveql_parse(pg_server_to_any(source, (int) strlen(source), PG_UTF8));

	if (!PG_ARGISNULL(1))
	{
		script.server_name = NameStr(*PG_GETARG_NAME(1));
		(void) script_server(&script);
	}
	initStringInfo(&script.log);

	SPI_connect();
	run_statements(&script, statements);
	SPI_finish();
	PG_RETURN_TEXT_P(
		cstring_to_text_with_len(script.log.data, script.log.len));
}
