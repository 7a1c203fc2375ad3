/*
 * parser.c
 *		The grammar of HiveQL's statements, by recursive descent.
 *
 * A statement that Hive has and we lack is refused by name, so that it is not
 * taken for a typing mistake.
 */
#include "postgres.h"

#include "hive/ql/grammar.h"
#include "table/partition.h"

typedef enum PartitionUse
{
	PARTITION_VALUES,	 /* column = value */
	PARTITION_DYNAMIC,	 /* the value may be left out */
	PARTITION_CONDITIONS /* any comparison */
} PartitionUse;

static char *
expect_constant(Lexer *lexer)
{
	const char *sign;
	char *digits;

	if (accept_keywords(lexer, "DATE") ||
		accept_keywords(lexer, "TIMESTAMP") ||
		lexer->token.kind == TOKEN_STRING)
		return expect_path(lexer);
	if (at_keywords(lexer, "TRUE") || at_keywords(lexer, "FALSE"))
		return expect_name(lexer);
	if (accept_keywords(lexer, "NULL"))
		return pstrdup(DEFAULT_PARTITION);

	sign = accept_symbol(lexer, '-') ? "-" : "";
	if (*lexer->token.start < '0' || *lexer->token.start > '9')
		syntax_error(lexer, "a string or a number");
	digits = expect_digits(lexer);
	if (accept_symbol(lexer, '.'))
		return psprintf("%s%s.%s", sign, digits, expect_digits(lexer));
	return psprintf("%s%s", sign, digits);
}

static const char *
accept_comparison(Lexer *lexer, PartitionUse use)
{
	/* An operator comes before any that is a prefix of it. */
	static const char *const comparisons[][2] = {
		{"==", "="},  {"=", "="},	{"<=", "<="}, {">=", ">="},
		{"<>", "<>"}, {"!=", "<>"}, {"<", "<"},	  {">", ">"},
	};
	int count = use == PARTITION_CONDITIONS ? lengthof(comparisons) : 2;

	for (int i = 0; i < count; i++)
	{
		size_t len = strlen(comparisons[i][0]);

		if (strncmp(lexer->token.start, comparisons[i][0], len) == 0)
		{
			while (len-- > 0)
				lexer_advance(lexer);
			return comparisons[i][1];
		}
	}
	if (use != PARTITION_DYNAMIC)
		syntax_error(lexer, "\"=\"");
	return NULL;
}

/* Adds a PARTITION clause to the statement, and returns it if there is one. */
static PartitionClause *
accept_partition(Lexer *lexer, HiveStatement *statement, PartitionUse use)
{
	PartitionClause *spec;

	if (!accept_keywords(lexer, "PARTITION"))
		return NULL;

	spec = palloc0(sizeof(PartitionClause));
	expect_symbol(lexer, '(');
	do
	{
		PartitionTerm *term = palloc0(sizeof(PartitionTerm));

		term->column = expect_name(lexer);
		term->comparison = accept_comparison(lexer, use);
		if (term->comparison != NULL)
			term->value = expect_constant(lexer);
		spec->terms = lappend(spec->terms, term);
	} while (accept_symbol(lexer, ','));
	expect_symbol(lexer, ')');

	statement->partitions = lappend(statement->partitions, spec);
	return spec;
}

static void
parse_partition_list(Lexer *lexer, HiveStatement *statement, PartitionUse use)
{
	do
	{
		PartitionClause *spec = accept_partition(lexer, statement, use);

		if (spec == NULL)
			syntax_error(lexer, "PARTITION");
		if (use == PARTITION_VALUES && accept_keywords(lexer, "LOCATION"))
			spec->location = expect_path(lexer);
	} while (accept_symbol(lexer, ',') || at_keywords(lexer, "PARTITION"));
}

/* Refuses a statement, and names it by "prefix" and the next word. */
static void __attribute__((noreturn))
refuse_statement(Lexer *lexer, const HiveStatement *statement,
				 const char *prefix, const char *hint)
{
	refuse(lexer, statement->place.at,
		   psprintf("%s%s statements", prefix, expect_word(lexer)), hint);
}

/* Is one of these words, which are separated by spaces, next? */
static bool
at_any_keyword(const Lexer *lexer, const char *words)
{
	while (*words != '\0')
	{
		size_t len = strcspn(words, " ");

		if (token_is_word(&lexer->token, span_make(words, (int) len)))
			return true;
		words += len + (words[len] == ' ');
	}
	return false;
}

static bool
accept_database_keyword(Lexer *lexer)
{
	return accept_keywords(lexer, "DATABASE") ||
		   accept_keywords(lexer, "SCHEMA");
}

static void
expect_table_keyword(Lexer *lexer, const HiveStatement *statement,
					 const char *prefix)
{
	if (at_any_keyword(lexer, "VIEW MATERIALIZED INDEX FUNCTION MACRO ROLE "
							  "DATABASE SCHEMA TEMPORARY OR"))
		refuse_statement(lexer, statement, prefix,
						 "Use PostgreSQL's own statement.");
	expect_keywords(lexer, "TABLE");
}

static void
parse_create_database(Lexer *lexer, HiveStatement *statement)
{
	HiveTable *database = &statement->table;

	statement->kind = HQL_CREATE_DATABASE;
	statement->conditional = accept_keywords(lexer, "IF NOT EXISTS");
	database->name.schema = expect_database(lexer);
	if (accept_keywords(lexer, "COMMENT"))
		database->comment = expect_string(lexer);
	if (at_any_keyword(lexer, "LOCATION MANAGEDLOCATION"))
		refuse(lexer, lexer->token.start, "databases with their own location",
			   "Give each table a LOCATION, or use a server with another "
			   "warehouse.");
	if (accept_keywords(lexer, "WITH DBPROPERTIES"))
		database->table_properties = expect_properties(lexer, NIL);
}

static void
parse_create(Lexer *lexer, HiveStatement *statement)
{
	if (accept_database_keyword(lexer))
	{
		parse_create_database(lexer, statement);
		return;
	}
	if (!at_keywords(lexer, "TEMPORARY FUNCTION"))
		refuse_keywords(lexer, "TEMPORARY", "TEMPORARY tables",
						"Use PostgreSQL's CREATE TEMPORARY TABLE.");
	refuse_keywords(lexer, "TRANSACTIONAL", "transactional (ACID) tables",
					NULL);
	if (!accept_keywords(lexer, "MANAGED"))
		statement->table.external = accept_keywords(lexer, "EXTERNAL");
	expect_table_keyword(lexer, statement, "CREATE ");
	parse_create_table(lexer, statement);
}

static void
parse_drop(Lexer *lexer, HiveStatement *statement)
{
	if (accept_database_keyword(lexer))
	{
		statement->kind = HQL_DROP_DATABASE;
		statement->conditional = accept_keywords(lexer, "IF EXISTS");
		statement->table.name.schema = expect_database(lexer);
		if (!accept_keywords(lexer, "RESTRICT"))
			statement->cascade = accept_keywords(lexer, "CASCADE");
		return;
	}
	expect_table_keyword(lexer, statement, "DROP ");
	statement->kind = HQL_DROP_TABLE;
	statement->conditional = accept_keywords(lexer, "IF EXISTS");
	statement->table.name = expect_table_name(lexer);
	statement->purge = accept_keywords(lexer, "PURGE");
}

static void
parse_alter_add(Lexer *lexer, HiveStatement *statement)
{
	if (accept_keywords(lexer, "COLUMNS"))
	{
		/* Partitions have no columns of their own, so it always cascades. */
		statement->kind = HQL_ADD_COLUMNS;
		statement->table.columns = expect_columns(lexer, true);
		if (!accept_keywords(lexer, "CASCADE"))
			accept_keywords(lexer, "RESTRICT");
		return;
	}
	if (at_keywords(lexer, "CONSTRAINT"))
		refuse_statement(lexer, statement, "ALTER TABLE ... ADD ", NULL);
	if (!at_any_keyword(lexer, "IF PARTITION"))
		syntax_error(lexer, "COLUMNS or PARTITION");

	statement->kind = HQL_ADD_PARTITIONS;
	statement->conditional = accept_keywords(lexer, "IF NOT EXISTS");
	parse_partition_list(lexer, statement, PARTITION_VALUES);
}

static void
parse_alter_set(Lexer *lexer, HiveStatement *statement)
{
	HiveTable *table = &statement->table;

	statement->kind = HQL_SET_PROPERTIES;
	if (accept_keywords(lexer, "TBLPROPERTIES"))
		table->table_properties = expect_properties(lexer, NIL);
	else if (accept_keywords(lexer, "SERDEPROPERTIES"))
		table->serde_properties = expect_properties(lexer, NIL);
	else if (accept_keywords(lexer, "LOCATION"))
	{
		statement->kind = HQL_SET_LOCATION;
		table->location = expect_path(lexer);
	}
	else if (at_any_keyword(lexer, "FILEFORMAT SERDE SKEWED OWNER"))
		refuse_statement(lexer, statement, "ALTER TABLE ... SET ", NULL);
	else
		syntax_error(lexer, "LOCATION, TBLPROPERTIES or SERDEPROPERTIES");
}

static void
parse_alter(Lexer *lexer, HiveStatement *statement)
{
	expect_table_keyword(lexer, statement, "ALTER ");
	statement->table.name = expect_table_name(lexer);

	if (accept_partition(lexer, statement, PARTITION_DYNAMIC) != NULL)
	{
		refuse_keywords(
			lexer, "SET LOCATION", "changes to a partition's location",
			"Drop the partition, and add it with the new LOCATION.");
		refuse(lexer, statement->place.at,
			   "ALTER TABLE ... PARTITION statements", NULL);
	}

	if (accept_keywords(lexer, "RENAME"))
	{
		statement->kind = HQL_RENAME;
		expect_keywords(lexer, "TO");
		statement->other = expect_table_name(lexer);
	}
	else if (accept_keywords(lexer, "ADD"))
		parse_alter_add(lexer, statement);
	else if (accept_keywords(lexer, "SET"))
		parse_alter_set(lexer, statement);
	else if (accept_keywords(lexer, "DROP"))
	{
		statement->kind = HQL_DROP_PARTITIONS;
		statement->conditional = accept_keywords(lexer, "IF EXISTS");
		parse_partition_list(lexer, statement, PARTITION_CONDITIONS);
		statement->purge = accept_keywords(lexer, "PURGE");
	}
	else if (accept_keywords(lexer, "RECOVER PARTITIONS"))
		statement->kind = HQL_REPAIR;
	else if (at_any_keyword(lexer, "CHANGE REPLACE UNSET CLUSTERED SKEWED NOT "
								   "EXCHANGE TOUCH ARCHIVE UNARCHIVE COMPACT "
								   "CONCATENATE UPDATE"))
		refuse_statement(lexer, statement, "ALTER TABLE ... ",
						 "Use ALTER FOREIGN TABLE.");
	else
		syntax_error(lexer, "RENAME, ADD, DROP or SET");
}

static void
parse_truncate(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_TRUNCATE;
	accept_keywords(lexer, "TABLE");
	statement->table.name = expect_table_name(lexer);
	accept_partition(lexer, statement, PARTITION_DYNAMIC);

	/* FORCE asks to empty an external table, which is refused in any case. */
	accept_keywords(lexer, "FORCE");
}

static void
parse_load(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_LOAD;
	expect_keywords(lexer, "DATA");
	statement->local = accept_keywords(lexer, "LOCAL");
	expect_keywords(lexer, "INPATH");
	statement->path = expect_path(lexer);
	statement->overwrite = accept_keywords(lexer, "OVERWRITE");
	expect_keywords(lexer, "INTO TABLE");
	statement->table.name = expect_table_name(lexer);
	accept_partition(lexer, statement, PARTITION_VALUES);
	refuse_keywords(lexer, "INPUTFORMAT", "loads that convert their files",
					NULL);
}

/* Does a list of names come next, and not a query in parentheses? */
static bool
at_column_names(const Lexer *lexer)
{
	Lexer ahead = *lexer;

	if (!accept_symbol(&ahead, '(') || token_is_symbol(&ahead.token, '('))
		return false;
	return !at_any_keyword(&ahead, "SELECT VALUES WITH TABLE");
}

static void
parse_insert(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_INSERT;
	statement->overwrite = accept_keywords(lexer, "OVERWRITE");
	if (!statement->overwrite)
		expect_keywords(lexer, "INTO");
	else if (at_any_keyword(lexer, "LOCAL DIRECTORY"))
		refuse(lexer, statement->place.at,
			   "INSERT OVERWRITE DIRECTORY statements",
			   "Create a table at that location, or use COPY.");
	accept_keywords(lexer, "TABLE");
	statement->table.name = expect_table_name(lexer);
	accept_partition(lexer, statement, PARTITION_DYNAMIC);
	if (statement->overwrite && statement->partitions != NIL)
		statement->conditional = accept_keywords(lexer, "IF NOT EXISTS");

	if (!statement->overwrite && at_column_names(lexer))
	{
		expect_symbol(lexer, '(');
		do
			statement->column_names =
				lappend(statement->column_names, expect_name(lexer));
		while (accept_symbol(lexer, ','));
		expect_symbol(lexer, ')');
	}
	statement->query = expect_query(lexer);
}

static void
parse_msck(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_REPAIR;
	accept_keywords(lexer, "REPAIR");
	expect_keywords(lexer, "TABLE");
	statement->table.name = expect_table_name(lexer);
	if (accept_keywords(lexer, "ADD") || accept_keywords(lexer, "DROP") ||
		accept_keywords(lexer, "SYNC"))
		expect_keywords(lexer, "PARTITIONS");
}

static void
parse_analyze(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_ANALYZE;
	expect_keywords(lexer, "TABLE");
	statement->table.name = expect_table_name(lexer);
	accept_partition(lexer, statement, PARTITION_DYNAMIC);
	expect_keywords(lexer, "COMPUTE STATISTICS");
	if (accept_keywords(lexer, "FOR COLUMNS") && !at_statement_end(lexer))
	{
		do
			expect_name(lexer);
		while (accept_symbol(lexer, ','));
	}
	accept_keywords(lexer, "NOSCAN");
}

static void
parse_use(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_USE;
	statement->table.name.schema = expect_database(lexer);
}

static void
parse_set(Lexer *lexer, HiveStatement *statement)
{
	Span text = lexer_take_command(lexer);
	const char *equals = memchr(text.data, '=', text.len);
	int key_len = equals != NULL ? (int) (equals - text.data) : text.len;
	int skipped = Min(key_len + 1, text.len);

	statement->kind = HQL_SET;
	statement->table.table_properties = hive_add_property(
		NIL, hive_to_server(span_trim(span_make(text.data, key_len))),
		span_trim(span_make(text.data + skipped, text.len - skipped)));
}

static void
parse_add(Lexer *lexer, HiveStatement *statement)
{
	statement->kind = HQL_ADD_RESOURCE;
	if (!at_any_keyword(lexer, "JAR JARS FILE FILES ARCHIVE ARCHIVES"))
		syntax_error(lexer, "JAR, FILE or ARCHIVE");
	lexer_take_command(lexer);
}

static void
parse_statement(Lexer *lexer, HiveStatement *statement)
{
	static const struct
	{
		const char *keyword;
		void (*parse)(Lexer *lexer, HiveStatement *statement);
	} statements[] = {
		{"CREATE", parse_create},	  {"DROP", parse_drop},
		{"ALTER", parse_alter},		  {"LOAD", parse_load},
		{"INSERT", parse_insert},	  {"MSCK", parse_msck},
		{"TRUNCATE", parse_truncate}, {"ANALYZE", parse_analyze},
		{"USE", parse_use},			  {"SET", parse_set},
		{"ADD", parse_add},
	};

	for (int i = 0; i < (int) lengthof(statements); i++)
	{
		if (accept_keywords(lexer, statements[i].keyword))
		{
			statements[i].parse(lexer, statement);
			return;
		}
	}

	if (at_any_keyword(lexer, "FROM WITH"))
		refuse(lexer, lexer->token.start,
			   "statements that start with FROM or WITH",
			   "Write one INSERT for each target, followed by its whole "
			   "query.");
	if (at_any_keyword(lexer, "SELECT SHOW DESCRIBE DESC EXPLAIN"))
		refuse_statement(lexer, statement, "",
						 "hiveql() returns no rows. Run queries as plain "
						 "SQL, outside the script.");
	if (at_any_keyword(lexer, "UPDATE DELETE MERGE GRANT REVOKE EXPORT IMPORT "
							  "LOCK UNLOCK RESET DFS SOURCE"))
		refuse_statement(lexer, statement, "", NULL);
	syntax_error(lexer, "a statement");
}

List *
hiveql_parse(const char *script)
{
	List *statements = NIL;
	ScriptPlace place = {script, 1, 1};
	Lexer lexer;

	lexer_start(&lexer, script);
	while (lexer.token.kind != TOKEN_END)
	{
		HiveStatement *statement;

		if (accept_symbol(&lexer, ';'))
			continue;

		statement = palloc0(sizeof(HiveStatement));
		script_place_advance(&place, lexer.token.start);
		statement->place = place;
		parse_statement(&lexer, statement);
		if (!at_statement_end(&lexer))
			syntax_error(&lexer, "the end of the statement");
		statements = lappend(statements, statement);
	}
	return statements;
}
