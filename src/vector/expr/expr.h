/*
 * expr.h
 *		Expressions over the columns of one table, evaluated a batch at a time.
 *
 * An expression is evaluated only at the selected rows, and each part of it
 * only at those rows where PostgreSQL would reach that part.  So it fails just
 * if PostgreSQL would fail on one of the rows.  Any expression can be
 * compiled: what has no loop of its own is left to PostgreSQL, row by row.
 */
#ifndef HIVEFDW_VECTOR_EXPR_EXPR_H
#define HIVEFDW_VECTOR_EXPR_EXPR_H

#include "executor/executor.h"
#include "miscadmin.h"

#include "column/batch.h"
#include "column/vector.h"

/* The expressions of one plan node.  Equal ones are evaluated once. */
typedef struct Program Program;
typedef struct VectorExpr VectorExpr;

extern Program *program_create(PlanState *parent, Relation rel);

/* Forget all that may depend on a parameter. */
extern void program_rescan(Program *program);

/* Evaluation allocates in the current memory context: make it the batch's. */
extern void program_set_batch(Program *program, Batch *batch);

/* Forget all results, as the rows now stand for something else. */
extern void program_forget(Program *program);

extern PlanState *program_parent(const Program *program);

/*
 * Fills in "result" with a column of the joined table, at the rows of that
 * table with which "rows" are paired.  "dscales" is space for the array of
 * that name.
 */
typedef void (*JoinedColumnReader)(void *arg, AttrNumber attnum,
								   const Selection *rows, Vector *result,
								   uint8 *dscales);

/* Let the expressions compiled from now on refer to INNER_VAR. */
extern void program_set_join(Program *program, TupleDesc desc,
							 JoinedColumnReader reader, void *arg);

/* Report the size of the longest value that the reader may return. */
extern void program_expect_size(Program *program, Size size);

/* How many values PostgreSQL has had to compute for us, one at a time. */
extern int64 program_slow_values(const Program *program);

extern VectorExpr *expr_compile(Program *program, Expr *source);
extern List *expr_compile_list(Program *program, List *sources);

/* Raises the executor's error if the current role may not call it. */
extern void check_may_execute(Oid funcid, ObjectType type);

/* Might evaluating it early, or once for two uses, be noticed? */
extern bool expr_has_effects(Node *source);

/* Is the whole of it left to PostgreSQL's interpreter? */
extern bool expr_is_interpreted(const VectorExpr *expr);

/* The base type of its result. */
extern Oid expr_type(const VectorExpr *expr);

/*
 * The value at the given rows, of which there is at least one.  It lasts as
 * long as the Program is asked for nothing but these rows or some of them.
 */
extern const Vector *expr_eval(VectorExpr *expr, const Selection *rows);

/* The rows at which a condition is true.  "result" may be "rows". */
extern void expr_select(VectorExpr *expr, const Selection *rows,
						Selection *result);

/*
 * The same, in place, for rows that the query may never get to.  If that might
 * raise an error or have any other effect, changes nothing and returns false.
 */
extern bool expr_select_ahead(VectorExpr *expr, Selection *rows);

/* Keep the rows, if any, that pass all conditions from the "first" on. */
extern void expr_select_all(List *conditions, int first, Selection *rows);

#endif /* HIVEFDW_VECTOR_EXPR_EXPR_H */
