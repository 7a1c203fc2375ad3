/*
 * value.c
 *		libFuzzer target for the slow value path and the parsers behind it.
 *
 * The first byte picks a table and the second one of its columns.  The rest is
 * a field.  For these types reading must never raise an error, and where
 * PostgreSQL's input function takes the same text, the two must agree.
 */
#include "fuzz.h"

#include "access/table.h"
#include "catalog/namespace.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "format/describe.h"
#include "value/read.h"

/* Made by value.sql.  Only the first has PostgreSQL's own spellings. */
static const char *const tables[] = {"plain", "localized", "as_hive"};

static bool
differs_from_postgres(const TypeDesc *type, Span text, Datum value)
{
	MemoryContext memory = CurrentMemoryContext;
	volatile bool differs = false;
	Oid function;
	Oid parameter;

	getTypeInputInfo(type->base_typid, &function, &parameter);
	PG_TRY();
	{
		Datum expected =
			OidInputFunctionCall(function, pnstrdup(text.data, text.len),
								 parameter, type->base_typmod);

		differs = !datumIsEqual(value, expected, type->typbyval, type->typlen);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		FlushErrorState();
	}
	PG_END_TRY();
	return differs;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Relation rel;
	const TableDesc *table;
	const ColumnDesc *column;
	ValueProblem problem;
	Span text;
	Datum value;
	bool isnull;
	bool good;

	if (size < 2)
		return 0;
	text = span_make((const char *) data + 2, (int) size - 2);
	rel = table_open(RelnameGetRelid(tables[data[0] % lengthof(tables)]),
					 AccessShareLock);
	table = describe_table(rel);
	table_close(rel, AccessShareLock);
	column = table->data[data[1] % table->ndata];

	PG_TRY();
	{
		good = read_value(value_reader_create(table, column), text, false,
						  &value, &isnull, &problem);
	}
	PG_CATCH();
	{
		EmitErrorReport();
		abort();
	}
	PG_END_TRY();

	if (!good && (problem.reason == NULL ||
				  (!isnull && table->on_error != ON_ERROR_HIVE)))
		abort();
	if (!isnull && data[0] % lengthof(tables) == 0 &&
		column->type->class != TYPE_BYTEA && !type_is_nested(column->type) &&
		differs_from_postgres(column->type, text, value))
		abort();
	return 0;
}
