/*
 * infer.c
 *		Recognizes files of JSON lines, and works out their columns.
 *
 * Any object may have keys that the others lack, so we read from every file.
 * There is a column for each key, in the order in which they first appear.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "format/json/infer.h"
#include "format/json/reader.h"
#include "table/columns.h"
#include "text/cursor.h"
#include "text/numeral.h"
#include "value/guess_type.h"

/* The files share this much reading, but each gets at least one chunk. */
#define SAMPLE_BYTES (128 * 1024 * 1024)

typedef enum JsonKind
{
	SEEN_BOOLEAN = 1 << 0,
	SEEN_INTEGER = 1 << 1,
	SEEN_DECIMAL = 1 << 2,
	SEEN_FLOAT = 1 << 3,
	SEEN_STRING = 1 << 4,
	SEEN_ARRAY = 1 << 5,
	SEEN_OBJECT = 1 << 6
} JsonKind;

#define SEEN_NUMBER (SEEN_INTEGER | SEEN_DECIMAL | SEEN_FLOAT)

typedef struct KeySample
{
	Span name;
	unsigned kinds;
	unsigned element_kinds; /* of its arrays */
	TypeGuess *strings;
} KeySample;

typedef struct Sample
{
	MemoryContext memory;
	const TableDesc *table;
	ColumnDesc defaults;

	/* One key too many is enough to refuse the table. */
	KeySample keys[MaxHeapAttributeNumber + 1];
	int nkeys;
	int last_key; /* the one that was found last */
} Sample;

static void
open_file(Window *window, const TableDesc *table, Store *store,
		  const TableFile *file, int64 size)
{
	window_init(window, table, reporter_create(table, store));
	window_open(
		window, file,
		text_stream_open(table, store, file, 0, Min(file->entry.size, size)),
		0, END_OF_FILE, WINDOW_CHUNK);
	skip_header_lines(window);
}

/*
 * We look only for the first key.  An array of objects, or an indented object,
 * is thus ours too, and gets the message that says how to rewrite it.
 */
bool
json_recognize(const TableDesc *table, Store *store, const TableFile *file)
{
	Window window;
	Span text;
	JsonItems items;

	open_file(&window, table, store, file, WINDOW_CHUNK);
	while (is_comment(window.lines, window_unread(&window)))
		window_skip_line(&window, NO_BYTE, false);
	text = json_trim(window_unread(&window));
	window_close(&window);

	while (cursor_take_prefix(&text, span_from_string("{}")))
		text = json_trim(text);
	if (cursor_take_any(&text, "["))
		text = json_trim(text);
	if (cursor_peek(text) != '{')
		return false;
	items = json_items(text);
	(void) json_next_item(&items);
	return items.value.data != NULL;
}

static unsigned
kind_of(Span value)
{
	Numeral numeral;
	int64_t whole;

	switch (value.data[0])
	{
		case 'n':
			return 0;
		case 't':
		case 'f':
			return SEEN_BOOLEAN;
		case '"':
			return SEEN_STRING;
		case '[':
			return SEEN_ARRAY;
		case '{':
			return SEEN_OBJECT;
		default:
			if (!numeral_parse(value, &numeral) || numeral.has_exponent)
				return SEEN_FLOAT;
			return numeral.fraction.len == 0 &&
						   numeral_whole(&numeral, PG_INT64_MAX, &whole) ?
					   SEEN_INTEGER :
					   SEEN_DECIMAL;
	}
}

/* Returns NULL if there is no room for another key. */
static KeySample *
find_key(Sample *sample, Span name)
{
	KeySample *key;
	MemoryContext outer;

	for (int i = 0; i < sample->nkeys; i++)
	{
		sample->last_key = (sample->last_key + 1) % sample->nkeys;
		if (span_equal(sample->keys[sample->last_key].name, name))
			return &sample->keys[sample->last_key];
	}
	if (sample->nkeys == lengthof(sample->keys))
		return NULL;

	outer = MemoryContextSwitchTo(sample->memory);
	key = &sample->keys[sample->nkeys++];
	key->name =
		span_make(memcpy(palloc(name.len), name.data, name.len), name.len);
	key->strings = type_guess_create(sample->table, &sample->defaults);
	MemoryContextSwitchTo(outer);
	return key;
}

static void
sample_value(Sample *sample, KeySample *key, Span value)
{
	unsigned kind = kind_of(value);
	Span text =
		kind == SEEN_STRING ? span_make(value.data + 1, value.len - 2) : value;

	for (int i = 0; i < sample->defaults.nnull_values; i++)
	{
		if (span_equal(text, sample->defaults.null_values[i]))
			return;
	}
	key->kinds |= kind;
	if (kind == SEEN_STRING)
		type_guess_add(key->strings, text);
	else if (kind == SEEN_ARRAY)
	{
		for (JsonItems items = json_items(value); json_next_item(&items);)
			key->element_kinds |= kind_of(items.value);
	}
}

/* A line that is bad says nothing of the keys, and a scan will report it. */
static bool
sample_line(Sample *sample, Span line)
{
	line = json_trim(line);
	if (cursor_peek(line) != '{' || !json_is_valid(line, JSON_LENIENT))
		return line.len == 0;

	for (JsonItems items = json_items(line); json_next_item(&items);)
	{
		Span name = json_key_name(items.key);
		KeySample *key = name.data != NULL ? find_key(sample, name) : NULL;

		CHECK_FOR_INTERRUPTS();
		if (key != NULL)
			sample_value(sample, key, items.value);
	}
	return true;
}

static void
sample_file(Sample *sample, Store *store, const TableFile *file, int64 size)
{
	Window window;
	int nrecords;

	open_file(&window, sample->table, store, file, size);
	while (window_position(&window) < size &&
		   sample->nkeys < (int) lengthof(sample->keys) &&
		   (nrecords = window_records(&window, &whole_lines, BATCH_ROWS)) > 0)
	{
		for (int i = 0; i < nrecords; i++)
		{
			Span line = window_record(&window, i);

			/*
			 * If the files begin with a bad line, they may have another form.
			 */
			if (!is_comment(window.lines, line) &&
				!sample_line(sample, line) && sample->nkeys == 0 &&
				sample->table->on_error == ON_ERROR_STOP)
				raise_fault(window.reporter,
							&(Fault){file, window_record_offset(&window, i),
									 NULL, line, json_line_problem(line)});
		}
		window_consume(&window, nrecords);
	}
	window_close(&window);
}

/* Returns the narrowest type that holds values of all these kinds. */
static Oid
type_for_kinds(unsigned kinds)
{
	if (kinds & (SEEN_ARRAY | SEEN_OBJECT))
		return JSONBOID;
	if (kinds == SEEN_BOOLEAN)
		return BOOLOID;
	if (kinds == 0 || (kinds & ~SEEN_NUMBER) != 0)
		return TEXTOID;
	return kinds == SEEN_INTEGER ? INT8OID :
		   (kinds & SEEN_FLOAT)	 ? FLOAT8OID :
								   NUMERICOID;
}

static Oid
choose_type(const KeySample *key)
{
	Oid element = type_for_kinds(key->element_kinds);
	Oid guess = type_guess_result(key->strings);

	if (key->kinds == SEEN_ARRAY && key->element_kinds != 0 &&
		element != JSONBOID)
		return get_array_type(element);

	/* JSON has no dates, but a number in quotes is meant as a string. */
	if (key->kinds == SEEN_STRING &&
		(guess == DATEOID || guess == TIMESTAMPOID ||
		 guess == TIMESTAMPTZOID || guess == UUIDOID))
		return guess;
	return type_for_kinds(key->kinds);
}

InferredSchema *
json_infer(const TableDesc *table, Store *store, List *files)
{
	InferredSchema *schema = palloc0(sizeof(InferredSchema));
	Sample *sample = palloc0(sizeof(Sample));
	MemoryContext file_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw JSON sample", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	sample->memory = CurrentMemoryContext;
	sample->table = table;
	sample->defaults = column_defaults(table);

	MemoryContextSwitchTo(file_memory);
	foreach(cell, files)
	{
		const TableFile *file = lfirst(cell);

		if (file->entry.size > 0)
			sample_file(sample, store, file,
						Max(SAMPLE_BYTES / list_length(files), WINDOW_CHUNK));
		MemoryContextReset(file_memory);
	}
	MemoryContextSwitchTo(sample->memory);
	MemoryContextDelete(file_memory);

	if (sample->nkeys > MaxHeapAttributeNumber)
		ereport(
			ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
			errmsg(
				"the files of table \"%s\" have more than %d different keys",
				table->name, MaxHeapAttributeNumber),
			errhint("List the columns that you need."));

	schema->by_name = true;
	schema->ncolumns = sample->nkeys;
	schema->columns = palloc(sample->nkeys * sizeof(InferredColumn));
	for (int i = 0; i < sample->nkeys; i++)
		schema->columns[i] = (InferredColumn){
			sample->keys[i].name, choose_type(&sample->keys[i]), -1};
	return schema;
}
