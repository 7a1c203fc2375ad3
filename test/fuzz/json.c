/*
 * json.c
 *		Our parsers of JSON must agree with PostgreSQL's, and with each other.
 *
 * The input is one line.  If it is a valid object, the index must have no
 * fault, and the walk over it must find the value that jsonb has for key "a".
 */
#include "fuzz.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "format/json/object.h"

/* Returns 0 if the input function raises an error. */
static Datum
try_input(PGFunction function, Span text)
{
	MemoryContext memory = CurrentMemoryContext;
	volatile Datum result = 0;

	PG_TRY();
	{
		result = DirectFunctionCall1(
			function, CStringGetDatum(pnstrdup(text.data, text.len)));
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		FlushErrorState();
	}
	PG_END_TRY();
	return result;
}

static JsonIndex
index_line(SimdLevel simd, Span line)
{
	char *buffer = palloc(line.len + 1 + TEXT_PADDING);
	JsonIndex index = {
		.text = span_make(buffer, line.len + 1),
		.marks = palloc((line.len + 2 * INDEX_SLACK) * sizeof(int32)),
		.bytes = palloc(line.len + 1 + 2 * INDEX_SLACK),
		.faults = palloc(line.len / BITS_PER_BYTE + 2 * sizeof(uint64)),
	};

	memset(buffer, '"', line.len + 1 + TEXT_PADDING);
	memcpy(buffer, line.data, line.len);
	buffer[line.len] = '\n';
	json_index_build(simd, &index);
	return index;
}

static void
check_walk(SimdLevel simd, Span line, Datum document)
{
	JsonIndex index = index_line(simd, line);
	JsonKeys *keys = json_keys_create(false);
	int32 slot = NO_VALUE;
	int end = -1;
	JsonbValue *expected;

	(void) json_keys_add(keys, "a", 0);
	if (!index.has_faults && json_mark_byte(&index, 0) == '{')
		end = bind_object(&index, keys, 0, &slot);
	if (document == 0 || !JB_ROOT_IS_OBJECT(DatumGetJsonbP(document)))
		return;
	if (end < 0 || index.marks[end + 1] != line.len)
		abort();

	expected = getKeyJsonValueFromContainer(&DatumGetJsonbP(document)->root,
											"a", 1, NULL);
	if ((expected == NULL) != (slot == NO_VALUE) ||
		(expected != NULL &&
		 !DatumGetBool(DirectFunctionCall2(
			 jsonb_eq, JsonbPGetDatum(JsonbValueToJsonb(expected)),
			 try_input(jsonb_in, value_text(&index, slot))))))
		abort();
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Span line = span_make((const char *) data, (int) size);
	Datum document;

	if (size > JSON_MAX_DEPTH || !pg_verifymbstr(line.data, line.len, true))
		return 0;
	document = try_input(jsonb_in, line);

	/* PostgreSQL takes a zero with a huge exponent, and we need not. */
	if (json_is_valid(line, JSON_STRICT) != (try_input(json_in, line) != 0) ||
		(json_is_valid(line, JSON_FOR_JSONB) && document == 0))
		abort();

	if (memchr(data, '\n', size) != NULL || memchr(data, '\r', size) != NULL)
		return 0;
	for (int simd = 0; simd < NUM_SIMD_LEVELS; simd++)
	{
		if (simd_level_is_supported((SimdLevel) simd))
			check_walk((SimdLevel) simd, line, document);
	}
	return 0;
}
