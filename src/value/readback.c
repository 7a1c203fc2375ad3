/*
 * readback.c
 *		Refusing what would not be read back as it was written.
 *
 * Rather than repeat the reader's rules, we ask the reader about any value of
 * which we are not sure.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "utils/datum.h"
#include "utils/typcache.h"

#include "value/readback.h"

/* The most characters of a value that a message shows. */
#define SHOWN_LENGTH 60

static const char *
show_value(Speller *speller, Datum value, bool isnull)
{
	const char *text;
	int len;

	if (isnull)
		return "NULL";
	text = portable_output(speller, value);
	len = pg_mbcharcliplen(text, (int) strlen(text), SHOWN_LENGTH);
	return psprintf("\"%.*s%s\"", len, text, text[len] != '\0' ? "..." : "");
}

void
refuse_value(Speller *speller, Datum value, bool isnull, const char *why,
			 const char *hint)
{
	const char *shown = show_value(speller, value, isnull);

	ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("cannot write a value of column \"%s\" to table \"%s\"",
				   speller->column->name, speller->table->name),
			errdetail("The value %s %s.", shown, why), errhint("%s", hint));
}

static bool
same_value(Speller *speller, Datum a, Datum b)
{
	const TypeDesc *type = speller->type;
	TypeCacheEntry *cache;

	if (datum_image_eq(a, b, type->typbyval, type->typlen))
		return true;

	/* 1.5 comes back as 1.50 from a decimal(4,2), which loses nothing. */
	cache = lookup_type_cache(type->base_typid, TYPECACHE_EQ_OPR_FINFO);
	if (OidIsValid(cache->eq_opr))
		return DatumGetBool(
			FunctionCall2Coll(&cache->eq_opr_finfo, C_COLLATION_OID, a, b));
	return strcmp(portable_output(speller, a), portable_output(speller, b)) ==
		   0;
}

static const char *
choose_hint(const Speller *speller, Span text, bool trimmed, bool isnull)
{
	const TableDesc *table = speller->table;

	if (speller->column->role == COLUMN_PARTITION)
		return "Use another value, or do not partition by this column.";
	if (isnull)
		return "Set option \"null\" to a marker that can stand for NULL.";
	if (trimmed)
		return "Turn off option \"trim\", or use format 'csv'.";
	if (is_null_marker(speller, text) && !type_is_nested(speller->type))
		return "Choose another marker in option \"null\" or \"null_values\".";
	if (type_is_nested(speller->type))
		return "Hive's nesting cannot hold array bounds, a lone empty or NULL item, a missing member or, without option \"escape\", a separator. Format 'csv' without \"collection_delimiter\" or \"hive_type\" can.";
	if (speller->time_format != NULL)
		return "Make option \"date_format\" or \"timestamp_format\" show all of the value, or round the value.";
	if (table->on_error == ON_ERROR_HIVE)
		return "With on_error 'hive', a table holds only what Hive's types can.";
	return "Use a type, and a \"hive_type\", that can hold the value as text.";
}

void
check_read_back(Speller *speller, ValueReader *reader, Span text, bool quoted,
				Datum value, bool isnull)
{
	Span seen = text;
	ValueProblem problem;
	Datum result;
	bool result_isnull;
	const char *why;

	if (speller->table->trim && !quoted &&
		speller->column->role == COLUMN_DATA)
		seen = span_trim(text);

	if (!read_value(reader, seen, quoted, &result, &result_isnull, &problem))
		why = psprintf("could not be read back: %s", problem.reason);
	else if (isnull == result_isnull &&
			 (isnull || same_value(speller, value, result)))
		return;
	else
		why = psprintf("would be read back as %s",
					   show_value(speller, result, result_isnull));

	refuse_value(speller, value, isnull, why,
				 choose_hint(speller, text, seen.len < text.len, isnull));
}
