/*
 * eval.c
 *		Evaluates columns, constants and what is left to the interpreter.
 *
 * Every Datum that PostgreSQL computes for us enters a vector through
 * store_result(), which makes a flat copy of it.  The original may be an
 * expanded object that the next function would change in place, or may point
 * into memory that is about to be reset.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "vector/expr/node.h"

const Vector *
expr_eval(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;

	Assert(rows->count > 0);
	check_stack_depth();

	/* A constant must keep its result, so it makes this test by itself. */
	if (unlikely(program->abandoned) && !expr->is_constant)
		return abandon_evaluation(expr, rows);

	if (expr->cached_rows == NULL)
		return expr->eval(expr, rows);

	if (expr->generation != program->generation ||
		!selection_is_subset(rows, expr->cached_rows))
	{
		expr->cached = expr->eval(expr, rows);
		expr->generation = program->generation;
		selection_copy(expr->cached_rows, rows);
	}
	return expr->cached;
}

/*
 * Many rows can point to one long constant or joined value, which takes no
 * room until the caller copies it for each of them.
 */
const Vector *
expr_eval_to_copy(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;
	const Vector *vector = expr_eval(expr, rows);
	int row;

	if (!program->has_long_values || expr->typbyval ||
		(vector->form != FORM_TEXT && vector->form != FORM_DATUM))
		return vector;

	foreach_row(row, rows)
	{
		if (vector->form == FORM_TEXT)
			program->copied_bytes += vector->texts[row].len;
		else if (!vector_is_null(vector, row))
			program->copied_bytes +=
				datum_size(vector->datums[row], expr->typlen);
	}
	(void) program_has_room(program, 0);
	return vector;
}

/* Prepare the result to be filled in, in its type's usual form. */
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

/* Prepare the result for result_add_datum(). */
void
result_begin_datums(VectorExpr *expr)
{
	if (result_begin(expr)->form == FORM_DECIMAL)
		expr->result.form = FORM_DATUM;
}

static inline void
store_result(VectorExpr *expr, int row, Datum value, bool isnull, Arena *arena)
{
	Vector *result = &expr->result;

	vector_set_datum(result, row, value, isnull, expr->typid, expr->typlen,
					 arena);
	if (result->form == FORM_DATUM && !isnull && !expr->typbyval)
		result->datums[row] =
			arena_copy_datum(arena, result->datums[row], expr->typlen);
}

/*
 * Set the result at one row to a value that was computed in row_memory, and
 * reset that memory.  Returns false if the slice has overflowed.
 */
bool
result_add_datum(VectorExpr *expr, int row, Datum value, bool isnull)
{
	Program *program = expr->program;

	Assert(CurrentMemoryContext == program->row_memory);
	store_result(expr, row, value, isnull, &program->values);
	MemoryContextReset(program->row_memory);
	return expr->typbyval || program_has_room(program, 0);
}

/* Set the result at all the rows to one value, which is copied to "arena". */
void
result_from_datum(VectorExpr *expr, Datum value, bool isnull,
				  const Selection *rows, Arena *arena)
{
	Vector *result = &expr->result;

	result_begin_datums(expr);
	store_result(expr, 0, value, isnull, arena);
	if (!isnull && expr->typlen == -1)
		program_expect_size(expr->program,
							result->form == FORM_TEXT ?
								(Size) result->texts[0].len :
								datum_size(result->datums[0], -1));
	if (expr->form == FORM_DECIMAL)
		vector_make_decimals(result, 1, expr->dscales);
	vector_repeat(result, 0, rows);
}

/* Abandon the evaluation, as node.h describes, and return NULLs. */
const Vector *
abandon_evaluation(VectorExpr *expr, const Selection *rows)
{
	Vector *result = result_begin(expr);
	int row;

	expr->program->abandoned = true;
	foreach_row(row, rows)
		vector_set_null(result, row);
	return result;
}

const Vector *
eval_column(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;
	AttrNumber attnum = ((Var *) expr->original)->varattno;
	const Vector *vector;

	if (!program->speculative)
		return batch_column(program->batch, attnum, rows);
	vector = batch_column_if_good(program->batch, attnum, rows);
	return vector ? vector : abandon_evaluation(expr, rows);
}

const Vector *
eval_joined(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;

	program->read_joined(program->join, ((Var *) expr->original)->varattno,
						 rows, result_begin(expr), expr->dscales);
	return &expr->result;
}

/*
 * Might computing a constant raise an error, or run a subquery?  Casts of
 * parameters, and arrays of them, are what generic plans mostly contain.
 */
static bool
constant_might_fail(Node *node, ExprContext *econtext)
{
	switch (nodeTag(node))
	{
		case T_Param:
		{
			const Param *param = (const Param *) node;

			return param->paramkind != PARAM_EXTERN &&
				   econtext->ecxt_param_exec_vals[param->paramid].execPlan !=
					   NULL;
		}
		case T_FuncExpr:
			if (!get_func_leakproof(((FuncExpr *) node)->funcid))
				return true;
			break;
		case T_ArrayExpr:
			if (((ArrayExpr *) node)->multidims)
				return true;
			break;
		case T_Const:
		case T_List:
		case T_RelabelType:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, constant_might_fail, econtext);
}

/* May a constant be evaluated although no row might reach it? */
bool
constant_is_available(const VectorExpr *expr)
{
	Assert(expr->is_constant);
	return expr->state != NULL ||
		   !constant_might_fail((Node *) expr->original,
								expr->program->econtext);
}

/*
 * A constant is computed when a row first reaches it.  It is then repeated for
 * a whole batch, so that no kernel needs a second loop for constants.
 */
const Vector *
eval_constant(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;
	MemoryContext previous;
	Selection all;
	Datum value;
	bool isnull;

	if (expr->state != NULL)
		return &expr->result;
	if (program->abandoned ||
		(program->speculative && !constant_is_available(expr)))
		return abandon_evaluation(expr, rows);

	previous = MemoryContextSwitchTo(program->row_memory);
	if (IsA(expr->original, Const))
	{
		value = ((Const *) expr->original)->constvalue;
		isnull = ((Const *) expr->original)->constisnull;
	}
	else
		value = ExecEvalExpr(expr->interpreted, program->econtext, &isnull);
	select_first(&all, BATCH_ROWS);
	result_from_datum(expr, value, isnull, &all, &program->constants);
	MemoryContextSwitchTo(previous);
	MemoryContextReset(program->row_memory);

	expr->state = &expr->result;
	return &expr->result;
}

/* Put the columns that an interpreted expression reads into their slots. */
static void
fill_slots(const VectorExpr *expr, const Vector **vectors, int row)
{
	const Program *program = expr->program;
	ListCell *cell;

	foreach(cell, expr->columns)
	{
		const VectorExpr *column = lfirst(cell);
		const Vector *vector = vectors[foreach_current_index(cell)];
		const Var *var = (Var *) column->original;
		TupleTableSlot *slot =
			var->varno == INNER_VAR ? program->joined_slot : program->slot;
		int index = var->varattno - 1;

		slot->tts_isnull[index] = vector_is_null(vector, row);
		if (!slot->tts_isnull[index])
			slot->tts_values[index] = vector_datum(vector, row, column->typid);
	}
}

/*
 * Hand each row to PostgreSQL.  An expression with effects must not be tried
 * again, and is not: it can only be a condition, and booleans never overflow.
 */
const Vector *
eval_interpreted(VectorExpr *expr, const Selection *rows)
{
	Program *program = expr->program;
	const Vector **vectors;
	MemoryContext previous;
	ListCell *cell;
	int row;

	if (program->speculative)
		return abandon_evaluation(expr, rows);

	vectors = palloc(list_length(expr->columns) * sizeof(Vector *));
	foreach(cell, expr->columns)
		vectors[foreach_current_index(cell)] = expr_eval(lfirst(cell), rows);

	result_begin_datums(expr);
	previous = MemoryContextSwitchTo(program->row_memory);
	foreach_row(row, rows)
	{
		Datum value;
		bool isnull;

		CHECK_FOR_INTERRUPTS();
		fill_slots(expr, vectors, row);
		value = ExecEvalExpr(expr->interpreted, program->econtext, &isnull);
		program->slow_values++;
		if (!result_add_datum(expr, row, value, isnull))
			break;
	}
	MemoryContextSwitchTo(previous);
	pfree(vectors);
	return program->abandoned ? abandon_evaluation(expr, rows) : &expr->result;
}
