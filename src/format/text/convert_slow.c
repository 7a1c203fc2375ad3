/*
 * convert_slow.c
 *		Converts a field with read_value(), and reports it if it is bad.
 */
#include "postgres.h"

#include "format/text/converter.h"

static Fault
field_fault(const ColumnConverter *column, int row, Span text)
{
	const FieldSource *source = column->source;
	const Window *window = source->window;
	Span line = source->row_text(source->arg, row);

	return (Fault){window->file,
				   window->text_offset + (line.data - window->text.data),
				   column->desc, text};
}

/*
 * Report a bad value.  It counts once, even if its row is converted twice, as
 * it may be for two filters.
 */
static void
reject_value(ColumnConverter *column, int row, Span text,
			 const ValueProblem *problem)
{
	Batch *batch = column->out.batch;
	const Window *window = column->source->window;
	Reporter *reporter = window->reporter;
	Fault fault = field_fault(column, row, text);
	bool fatal = problem->no_substitute && !reporter_is_diverted(reporter) &&
				 window->table->on_error != ON_ERROR_IGNORE;

	fault.problem = *problem;
	if (column->tentative && (reporter_stops(reporter) || fatal))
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
	report_bad_value(reporter, batch, row, &fault);
}

typedef struct SlowField
{
	ColumnConverter *column;
	int row;
	Span text;
} SlowField;

/*
 * Input functions and constraints know of no file, so we add the place to
 * their errors.
 */
static void
slow_field_context(void *arg)
{
	const SlowField *field = arg;
	Fault fault = field_fault(field->column, field->row, field->text);
	int category = ERRCODE_TO_CATEGORY(geterrcode());

	/*
	 * Finding the line means reading the file, which must not delay a cancel.
	 */
	if (category != ERRCODE_OPERATOR_INTERVENTION &&
		category != ERRCODE_INSUFFICIENT_RESOURCES &&
		category != ERRCODE_SUCCESSFUL_COMPLETION)
		fault_context(field->column->source->window->reporter, &fault);
}

/*
 * An input function that raises an error quotes the text that it refuses.  For
 * a role that may not see the text, we raise an error of our own instead.
 */
static bool
read_privately(const SlowField *field, bool quoted, ReadValue read,
			   Datum *value, bool *isnull, ValueProblem *problem)
{
	const ColumnConverter *column = field->column;
	MemoryContext memory = CurrentMemoryContext;
	volatile bool good = false;

	PG_TRY();
	{
		good =
			read(column->reader, field->text, quoted, value, isnull, problem);
	}
	PG_CATCH();
	{
		Fault fault = field_fault(column, field->row, field->text);

		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		fault.problem = (ValueProblem){
			geterrcode(), "not a valid value",
			"The value is shown only to a role that may read the column."};
		MemoryContextSwitchTo(memory);
		FlushErrorState();
		raise_fault(column->source->window->reporter, &fault);
	}
	PG_END_TRY();
	return good;
}

void
convert_slowly(ColumnConverter *column, int row, Span text, bool quoted,
			   ReadValue read)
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
			MemoryContextSwitchTo(column->out.batch->lasting_memory);

		column->reader =
			value_reader_create(column->source->window->table, column->desc);
		column->hides_values = !reporter_shows_values(
			column->source->window->reporter, column->desc);
		MemoryContextSwitchTo(outer);
	}

	if (column->hides_values)
		good = read_privately(&field, quoted, read, &value, &isnull, &problem);
	else
	{
		error_context_stack = &context;
		good = read(column->reader, text, quoted, &value, &isnull, &problem);
		error_context_stack = context.previous;
	}

	if (!good)
		reject_value(column, row, text, &problem);
	builder_set_datum(&column->out, row, value, isnull);
}
