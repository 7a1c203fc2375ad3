/*
 * convert_slow.c
 *		Puts what read_value() makes of a field into a vector, or reports it.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "compat.h"
#include "format/delimited/convert.h"

void
store_null(BatchColumn *column, int row)
{
	static const char empty[2 * TEXT_PADDING];
	Vector *vector = &column->vector;

	if (!vector->has_nulls)
		memset(vector->nulls, false, column->capacity);
	vector->has_nulls = true;
	vector->nulls[row] = true;

	if (vector->form == FORM_TEXT)
		vector->texts[row] = span_make(empty + TEXT_PADDING, 0);
	else if (vector->form == FORM_FLOAT)
		vector->floats[row] = 0;
	else if (vector->form == FORM_DATUM)
		vector->datums[row] = 0;
	else
		vector->ints[row] = 0;
	if (vector->form == FORM_DECIMAL)
		column->scales[row] = 0;
}

static Span
copy_text(Arena *arena, Span text)
{
	return span_make(memcpy(arena_alloc(arena, text.len), text.data, text.len),
					 text.len);
}

static void
store_numeric(BatchColumn *column, int row, Datum value)
{
	char *printed = DatumGetCString(DirectFunctionCall1(numeric_out, value));
	Span text = copy_text(&column->batch->arena, span_from_string(printed));
	const TypeDesc *type = column->desc->type;

	/* The type will supply these zeros again. */
	while (type->scale > 0 && text.data[text.len - 1] == '0' &&
		   text.data[text.len - 2] != '.')
		text.len--;

	if (type->scale > type->precision || !store_decimal(column, row, text))
		column->overflowed = true;
}

static int64
integer_from_datum(Datum value, int typlen)
{
	switch (typlen)
	{
		case 1:
			return DatumGetBool(value);
		case 2:
			return DatumGetInt16(value);
		case 4:
			return DatumGetInt32(value);
		default:
			return DatumGetInt64(value);
	}
}

void
store_datum(BatchColumn *column, int row, Datum value, bool isnull)
{
	const TypeDesc *type = column->desc->type;
	Vector *vector = &column->vector;

	if (isnull)
		store_null(column, row);
	else if (vector->form == FORM_INT)
		vector->ints[row] = integer_from_datum(value, type->typlen);
	else if (vector->form == FORM_FLOAT)
		vector->floats[row] = type->class == TYPE_FLOAT4 ?
								  DatumGetFloat4(value) :
								  DatumGetFloat8(value);
	else if (vector->form == FORM_DECIMAL)
		store_numeric(column, row, value);
	else if (vector->form == FORM_TEXT)
		vector->texts[row] =
			copy_text(&column->batch->arena,
					  span_make(VARDATA_ANY(DatumGetPointer(value)),
								VARSIZE_ANY_EXHDR(DatumGetPointer(value))));
	else
		vector->datums[row] = value;
}

static Fault
field_fault(const BatchColumn *column, int row, Span text)
{
	const Batch *batch = column->batch;

	return (Fault){batch->window->file, batch_row_offset(batch, row),
				   column->desc, text};
}

/* A row may be converted twice, as for two filters, but counts once. */
static void
reject_value(BatchColumn *column, int row, Span text,
			 const ValueProblem *problem)
{
	Batch *batch = column->batch;
	Reporter *reporter = batch->window->reporter;
	Fault fault = field_fault(column, row, text);
	bool fatal = problem->no_substitute && !reporter_is_diverted(reporter) &&
				 batch->table->on_error != ON_ERROR_IGNORE;

	fault.problem = *problem;
	if (column->probing && (reporter_stops(reporter) || fatal))
	{
		column->gave_up = true;
		return;
	}
	if (fatal)
		raise_fault(reporter, &fault);

	if (column->reported_serial != batch->serial)
	{
		column->reported = palloc0(BATCH_ROWS * sizeof(bool));
		column->reported_serial = batch->serial;
	}
	if (column->reported[row])
		return;
	column->reported[row] = true;
	batch_report(batch, row, &fault);
}

typedef struct SlowField
{
	BatchColumn *column;
	int row;
	Span text;
} SlowField;

/* For errors of input functions and constraints, which know of no file. */
static void
slow_field_context(void *arg)
{
	const SlowField *field = arg;
	Fault fault = field_fault(field->column, field->row, field->text);
	int category = ERRCODE_TO_CATEGORY(geterrcode());

	/* Finding the line takes time, which a cancel must not. */
	if (category != ERRCODE_OPERATOR_INTERVENTION &&
		category != ERRCODE_INSUFFICIENT_RESOURCES &&
		category != ERRCODE_SUCCESSFUL_COMPLETION)
		fault_context(field->column->batch->window->reporter, &fault);
}

void
convert_slowly(BatchColumn *column, int row, Span text, bool quoted)
{
	SlowField field = {column, row, text};
	ErrorContextCallback context = {error_context_stack, slow_field_context,
									&field};
	ValueProblem problem;
	Datum value;
	bool isnull;
	bool good;

	if (column->reader == NULL)
	{
		MemoryContext outer =
			MemoryContextSwitchTo(column->batch->scan_memory);

		column->reader =
			value_reader_create(column->batch->table, column->desc);
		MemoryContextSwitchTo(outer);
	}

	error_context_stack = &context;
	good = read_value(column->reader, text, quoted, &value, &isnull, &problem);
	error_context_stack = context.previous;

	if (!good)
		reject_value(column, row, text, &problem);
	store_datum(column, row, value, isnull);
}
