/*
 * reader.c
 *		Reads the lines of JSON files into batches.
 *
 * We index the punctuation of a batch, and walk over the keys of each line to
 * note where the values of the wanted columns are.  That checks the structure
 * of every line.  A value is checked and converted only if the query asks for
 * it.
 */
#include "postgres.h"

#include "format/json/reader.h"
#include "storage/path.h"
#include "value/names.h"

static void
begin_batch(LineReader *lines, Span text)
{
	JsonReader *reader = (JsonReader *) lines;
	JsonIndex *index = &reader->index;
	const Window *window = &lines->text.window;

	/* Only as much of this memory is touched as there are marks. */
	if (text.len > reader->capacity)
	{
		if (index->marks != NULL)
		{
			pfree(index->marks);
			pfree(index->bytes);
			pfree(index->faults);
		}
		reader->capacity = text.len + text.len / 4;
		index->marks = MemoryContextAllocHuge(
			lines->text.memory,
			((Size) reader->capacity + 2 * INDEX_SLACK) * sizeof(int32));
		index->bytes = MemoryContextAlloc(lines->text.memory,
										  reader->capacity + 2 * INDEX_SLACK);
		index->faults = MemoryContextAlloc(lines->text.memory,
										   reader->capacity / BITS_PER_BYTE +
											   sizeof(uint64));
	}
	index->text = text;
	json_index_build(window->simd, index);
	reader->next_mark = 0;
	memset(reader->slots, 0,
		   (Size) window->index.nrecords * reader->nslots * sizeof(int32));
}

ValueProblem
json_line_problem(Span line)
{
	ValueProblem problem = {ERRCODE_BAD_COPY_FILE_FORMAT,
							"line is not a valid JSON object"};

	line = json_trim(line);
	if (line.len == 0)
		return problem;
	if (line.data[0] == '[')
	{
		problem.reason = "line is not a JSON object, but begins an array";
		problem.hint =
			"Format 'json' has one object on each line.  The command jq -c '.[]' rewrites an array so.";
	}
	else if (line.data[0] == '{' &&
			 (line.len == 1 || strchr("{[,", line.data[line.len - 1]) != NULL))
	{
		problem.reason = "line does not hold one whole JSON object";
		problem.hint =
			"Format 'json' has one object on each line.  The command jq -c . rewrites indented JSON so.  Option \"on_error\" can skip a line that was cut short.";
	}
	else if (memmem(line.data, line.len, "}{", 2) != NULL)
		problem.hint =
			"Each object needs a line of its own, as the command jq -c . gives it.";
	return problem;
}

static bool
parse_line(LineReader *lines, Span line, int row, ValueProblem *problem)
{
	JsonReader *reader = (JsonReader *) lines;
	const JsonIndex *index = &reader->index;
	int32 *slots = reader->slots + (Size) row * reader->nslots;
	int start = (int) (line.data - index->text.data);
	int end = start + line.len;
	int mark = reader->next_mark;

	while (index->marks[mark] < start)
		mark++;
	reader->next_mark = mark;

	if (likely(
			json_mark_byte(index, mark) == '{' &&
			!(index->has_faults && json_index_has_fault(index, start, end))))
	{
		mark = bind_object(index, reader->keys, mark, slots);
		if (likely(mark >= 0 && index->marks[mark + 1] == end))
		{
			reader->next_mark = mark + 1;
			return true;
		}
	}
	memset(slots, 0, reader->nslots * sizeof(int32));
	*problem = json_line_problem(line);
	return false;
}

/* Is any string of the line a key of one of the table's columns? */
static bool
names_any_column(const TableDesc *table, Span line)
{
	char *rest = pnstrdup(line.data, line.len);
	char *word;

	while ((word = strsep(&rest, "\"")) != NULL)
	{
		for (int i = 0; rest != NULL && *rest == ':' && i < table->ndata; i++)
		{
			ListCell *cell;

			foreach(cell, header_spellings(table->data[i]))
			{
				if (names_match(span_from_string(word),
								span_from_string(lfirst(cell))))
					return true;
			}
		}
	}
	return false;
}

/* An export's manifest is JSON too, and would be read as rows of NULLs. */
static void
check_for_manifest(LineReader *lines)
{
	Window *window = &lines->text.window;
	Fault fault = {window->file, window_position(window)};

	if (strcasestr(path_base(window->file->path), "manifest") == NULL ||
		window_peek(window, &whole_lines, 1, true) == 0 ||
		names_any_column(window->table, window_record(window, 0)))
		return;

	fault.text = window_record(window, 0);
	fault.problem = (ValueProblem){
		ERRCODE_BAD_COPY_FILE_FORMAT, "file seems to be a manifest, not rows",
		"Start its name with _, or leave it out with a glob in option \"location\"."};
	report_mismatch(window->reporter, 1, true, &fault);
}

static void
convert_rows(void *arg, ColumnConverter *column, const Selection *rows)
{
	const JsonReader *reader = arg;

	convert_values(column, &reader->index,
				   reader->slots + reader->slot_of[column->desc->position],
				   reader->nslots, rows, false);
}

static bool
have_common_name(List *a, List *b)
{
	ListCell *left;
	ListCell *right;

	foreach(left, a)
	{
		foreach(right, b)
		{
			if (strcmp(lfirst(left), lfirst(right)) == 0)
				return true;
		}
	}
	return false;
}

void
refuse_shared_keys(const TableDesc *table, const ColumnDesc *column)
{
	List *names = header_spellings(column);

	for (int i = 0; i < table->ndata; i++)
	{
		if (table->data[i] != column &&
			have_common_name(names, header_spellings(table->data[i])))
			ereport(
				ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
				errmsg(
					"columns \"%s\" and \"%s\" of table \"%s\" have the same key",
					column->name, table->data[i]->name, table->name),
				errhint("Change option \"header_name\" of one of them."));
	}
}

FormatReader *
json_begin_read(const ReadRequest *request)
{
	const TableDesc *table = request->table;
	JsonReader *reader = palloc0(sizeof(JsonReader));

	line_reader_init(&reader->lines, request);
	reader->lines.begin_batch = begin_batch;
	reader->lines.parse_line = parse_line;
	reader->lines.check_file = check_for_manifest;
	reader->lines.text.source.convert_rows = convert_rows;

	reader->keys = json_keys_create(true);
	reader->slot_of = palloc(table->ndata * sizeof(int));
	for (int i = 0; i < table->ndata; i++)
	{
		const ColumnDesc *column = table->data[i];
		int slot = bms_is_member(column->attnum, request->columns) ?
					   reader->nslots++ :
					   NO_SLOT;
		List *names = header_spellings(column);
		ListCell *cell;

		if (list_length(names) > 1)
			refuse_shared_keys(table, column);
		foreach(cell, names)
			reader->slot_of[i] = json_keys_add_utf8(
				reader->keys, span_from_string(lfirst(cell)), slot);
	}
	reader->slots = palloc((Size) BATCH_ROWS * reader->nslots * sizeof(int32));
	return reader;
}
