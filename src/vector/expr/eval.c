/*
 * eval.c
 *		Evaluation of columns, constants and what is left to the interpreter.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "vector/expr/node.h"

const Vector *
expr_eval(VectorExpr *expr, const Selection *rows)
{
	Assert(rows->count > 0);
	check_stack_depth();

	if (expr->known_rows == NULL)
		return expr->eval(expr, rows);

	if (expr->generation != expr->program->generation ||
		!selection_is_subset(rows, expr->known_rows))
	{
		expr->known = expr->eval(expr, rows);
		expr->generation = expr->program->generation;
		selection_copy(expr->known_rows, rows);
	}
	return expr->known;
}

/* A NULL holds zero, so it counts as false. */
static void
select_true(const Vector *vector, const Selection *rows, Selection *result)
{
	const int64 *values = vector->ints;
	int count = 0;
	int row;

	foreach_row(row, rows)
	{
		result->rows[count] = (uint16) row;
		count += (int) values[row];
	}
	result->count = count;
}

void
expr_select(VectorExpr *expr, const Selection *rows, Selection *result)
{
	if (!select_by_bounds(expr, rows, result))
		select_true(expr_eval(expr, rows), rows, result);
}

void
expr_select_all(List *conditions, int first, Selection *rows)
{
	for (int i = first; i < list_length(conditions) && rows->count > 0; i++)
		expr_select(list_nth(conditions, i), rows, rows);
}

bool
expr_select_ahead(VectorExpr *expr, Selection *rows)
{
	Program *program = expr->program;
	Selection passed;

	program->running_ahead = true;
	expr_select(expr, rows, &passed);
	program->running_ahead = false;

	if (program->gave_up)
	{
		program->gave_up = false;
		program->generation++;
		return false;
	}
	selection_copy(rows, &passed);
	return true;
}

/* Make the result ready to be filled in, in its normal form. */
Vector *
result_begin(VectorExpr *expr)
{
	Vector *result = &expr->result;

	result->form = expr->form;
	result->has_nulls = false;
	result->uniform = false;
	result->scale = 0;
	result->dscale = 0;
	result->dscales = NULL;
	return result;
}

/*
 * Decline to run ahead.  The result is all NULL, so that the nodes above can
 * finish as usual; expr_select_ahead() then throws their work away.
 */
const Vector *
give_up(VectorExpr *expr, const Selection *rows)
{
	Vector *result = result_begin(expr);
	int row;

	expr->program->gave_up = true;
	foreach_row(row, rows)
		vector_set_null(result, row);
	return result;
}

/* Replace texts with padded copies, which the caller may change. */
void
copy_texts(Span *texts, const Selection *rows)
{
	Size size = 0;
	char *copy;
	int row;

	foreach_row(row, rows)
		size += texts[row].len;
	copy =
		palloc_extended(TEXT_PADDING + size + TEXT_PADDING, MCXT_ALLOC_HUGE);
	copy += TEXT_PADDING;
	memset(copy + size, 0, TEXT_PADDING);
	foreach_row(row, rows)
	{
		memcpy(copy, texts[row].data, texts[row].len);
		texts[row].data = copy;
		copy += texts[row].len;
	}
}

/* Set the result from arrays that are indexed by row number. */
void
result_from_datums(VectorExpr *expr, const Datum *values, const bool *nulls,
				   const Selection *rows)
{
	Vector *result = result_begin(expr);
	Arena texts = {.memory = CurrentMemoryContext};
	int row;

	if (result->form == FORM_DECIMAL)
		result->form = FORM_DATUM;
	foreach_row(row, rows)
		vector_set_datum(result, row, values[row], nulls[row], expr->typid,
						 expr->typlen, &texts);
}

/* Set the result to one value at all the rows. */
void
result_from_datum(VectorExpr *expr, Datum value, bool isnull,
				  const Selection *rows)
{
	Selection first;

	select_one(&first, 0);
	result_from_datums(expr, &value, &isnull, &first);
	if (expr->form == FORM_DECIMAL)
		vector_make_decimals(&expr->result, 1, expr->dscales);
	vector_repeat(&expr->result, 0, rows);
}

void *
expr_make_state(VectorExpr *expr, Size size)
{
	expr->state = MemoryContextAllocZero(expr->program->scan_memory, size);
	return expr->state;
}

const Vector *
eval_column(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;
	AttrNumber attnum = ((Var *) expr->source)->varattno;
	const Vector *vector;

	if (!program->running_ahead)
		return batch_column(program->batch, attnum, rows);
	vector = batch_column_if_good(program->batch, attnum, rows);
	return vector ? vector : give_up(expr, rows);
}

const Vector *
eval_joined(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;

	program->read_joined(program->join, ((Var *) expr->source)->varattno, rows,
						 result_begin(expr), expr->dscales);
	return &expr->result;
}

/* Is its value there already, so that fetching it cannot fail? */
static bool
constant_is_at_hand(const VectorExpr *expr)
{
	const Param *param = (const Param *) expr->source;
	const ExprContext *econtext = expr->program->econtext;

	if (!IsA(param, Param))
		return IsA(expr->source, Const);
	return param->paramkind == PARAM_EXTERN ||
		   econtext->ecxt_param_exec_vals[param->paramid].execPlan == NULL;
}

static Datum
constant_value(VectorExpr *expr, bool *isnull)
{
	Datum value;
	int16 typlen;
	bool typbyval;

	if (IsA(expr->source, Const))
	{
		*isnull = ((Const *) expr->source)->constisnull;
		return ((Const *) expr->source)->constvalue;
	}
	value = ExecEvalExpr(expr->interpreted, expr->program->econtext, isnull);
	get_typlenbyval(expr->typid, &typlen, &typbyval);
	return *isnull ? value : datumCopy(value, typbyval, typlen);
}

/*
 * A constant is computed when a row first reaches it, and then repeated for
 * all rows, so that no kernel needs a second loop for it.
 */
const Vector *
eval_constant(VectorExpr *expr, const Selection *rows)
{
	MemoryContext previous;
	Selection all;
	Datum value;
	bool isnull;

	if (expr->state != NULL)
		return &expr->result;
	if (expr->program->running_ahead && !constant_is_at_hand(expr))
		return give_up(expr, rows);

	previous = MemoryContextSwitchTo(expr->program->scan_memory);
	value = constant_value(expr, &isnull);
	select_first(&all, BATCH_ROWS);
	result_from_datum(expr, value, isnull, &all);
	expr->state = &expr->result;
	MemoryContextSwitchTo(previous);
	return &expr->result;
}

/* Hand each row to PostgreSQL, in a slot that has only the columns needed. */
const Vector *
eval_interpreted(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;
	Datum values[BATCH_ROWS];
	bool nulls[BATCH_ROWS];
	const Vector **columns;
	int16 typlen;
	bool typbyval = true;
	ListCell *cell;
	int row;

	if (program->running_ahead)
		return give_up(expr, rows);

	columns = palloc(list_length(expr->columns) * sizeof(Vector *));
	foreach(cell, expr->columns)
		columns[foreach_current_index(cell)] = expr_eval(lfirst(cell), rows);
	if (expr->typid != BOOLOID)
		get_typlenbyval(expr->typid, &typlen, &typbyval);

	foreach_row(row, rows)
	{
		CHECK_FOR_INTERRUPTS();
		foreach(cell, expr->columns)
		{
			const VectorExpr *column = lfirst(cell);
			const Vector *vector = columns[foreach_current_index(cell)];
			const Var *var = (Var *) column->source;
			TupleTableSlot *slot =
				var->varno == INNER_VAR ? program->joined_slot : program->slot;
			int index = var->varattno - 1;

			slot->tts_isnull[index] = vector_is_null(vector, row);
			if (!slot->tts_isnull[index])
				slot->tts_values[index] =
					vector_datum(vector, row, column->typid);
		}
		values[row] = ExecEvalExprSwitchContext(
			expr->interpreted, program->econtext, &nulls[row]);
		if (!typbyval && !nulls[row])
			values[row] = datumCopy(values[row], false, typlen);
		ResetExprContext(program->econtext);
	}
	program->slow_values += rows->count;
	result_from_datums(expr, values, nulls, rows);
	return &expr->result;
}
