/*
 * result.h
 *		Filling in the vector that holds an expression's result.
 *
 * Every Datum that PostgreSQL computes for us enters a vector through
 * result_store(), which makes a flat copy of it.  The original may be an
 * expanded object that the next function would change in place, or may point
 * into memory that is about to be reset.
 */
#ifndef HIVEFDW_VECTOR_EXPR_RESULT_H
#define HIVEFDW_VECTOR_EXPR_RESULT_H

#include "vector/expr/node.h"

/* Prepare the result to be filled in, in its type's usual form. */
extern Vector *result_begin(VectorExpr *expr);

/* Prepare the result for result_add_datum(). */
extern void result_begin_datums(VectorExpr *expr);

/* Set the result at all the rows to one value, which is copied to "arena". */
extern void result_from_datum(VectorExpr *expr, Datum value, bool isnull,
							  const Selection *rows, Arena *arena);

/* Abandon the evaluation, as node.h describes, and return NULLs. */
extern const Vector *abandon_evaluation(VectorExpr *expr,
										const Selection *rows);

static pg_attribute_always_inline void
result_store(VectorExpr *expr, int row, Datum value, bool isnull, Arena *arena)
{
	Vector *result = &expr->result;

	vector_set_datum(result, row, value, isnull, expr->typid, expr->typlen,
					 arena);
	if (result->form == FORM_DATUM && !isnull && !expr->typbyval)
		result->datums[row] =
			arena_copy_datum(arena, result->datums[row], expr->typlen);
}

/*
 * Set the result at one row to a value that was computed in row_memory.
 * Returns false if the slice has overflowed.
 */
static pg_attribute_always_inline bool
result_add_datum(VectorExpr *expr, int row, Datum value, bool isnull)
{
	Program *program = expr->program;

	Assert(CurrentMemoryContext == program->row_memory);
	result_store(expr, row, value, isnull, &program->values);
	program_end_row(program);
	return expr->typbyval || program_has_room(program, 0);
}

#endif /* HIVEFDW_VECTOR_EXPR_RESULT_H */
