/*
 * node.h
 *		The inside of a compiled expression, for the compiler and the kernels.
 *
 * A kernel is a loop that stands in for one of PostgreSQL's strict functions.
 * It sees only rows without NULLs, and arguments in their type's normal form.
 * On meeting anything unusual, be it an overflow, a zero divisor or an
 * infinity, it returns false, and the function itself is called for each row.
 * So the edge cases and their error messages are PostgreSQL's own.
 */
#ifndef HIVEFDW_VECTOR_EXPR_NODE_H
#define HIVEFDW_VECTOR_EXPR_NODE_H

#include "vector/expr/expr.h"

struct Program
{
	PlanState *parent;
	List *exprs; /* all VectorExprs, parts included */
	int depth;	 /* of the part that is being compiled */

	ExprContext *econtext; /* for the interpreter */
	TupleTableSlot *slot;

	MemoryContext scan_memory; /* is reset by a rescan */
	Batch *batch;
	uint64 generation; /* changes when results go stale */

	/* In a join: the other table, and its row for each row of the batch. */
	JoinedColumnReader read_joined;
	void *join;
	TupleTableSlot *joined_slot;

	bool running_ahead; /* within expr_select_ahead() */
	bool gave_up;

	bool has_long_values;
	int64 slow_values;
};

typedef const Vector *(*EvalFunction)(VectorExpr *expr, const Selection *rows);

/* Fills in call->result at the given rows. */
typedef bool (*KernelLoop)(VectorExpr *call, const Vector **args,
						   const Selection *rows);

typedef struct FunctionKernel
{
	Oid funcid;
	KernelLoop run;
	int variant;		 /* for a loop that serves several functions */
	uint8 constant_args; /* bit n: argument n must be a constant */
	bool takes_wide;	 /* as well as FORM_DECIMAL */
	bool is_comparison;
} FunctionKernel;

typedef struct CallMemo CallMemo;

struct VectorExpr
{
	Program *program;
	Expr *source;
	Oid typid; /* base type */
	int16 typlen;
	bool typbyval;
	VectorForm form; /* the type's normal form */
	EvalFunction eval;
	int nargs;
	VectorExpr **args;
	bool is_constant; /* throughout a scan */

	Vector result;
	uint8 *dscales; /* space for result.dscales */

	/* If it is used more than once: what has been computed already. */
	Selection *known_rows;
	const Vector *known;
	uint64 generation;

	/* A function call. */
	const Vector **arg_values;
	FunctionCallInfo fcinfo;
	bool leakproof;
	bool bytewise; /* texts are equal only if their bytes are */
	const FunctionKernel *kernel;
	const FunctionKernel *wide_kernel; /* is tried next */
	CallMemo *memo;					   /* in scan_memory */

	/* A constant, or what is left to the interpreter. */
	ExprState *interpreted;
	List *columns; /* VectorExprs of the columns that it reads */

	void *state; /* in scan_memory; NULL at the start of each scan */
};

/* compile.c */
extern VectorExpr *expr_allocate(Program *program, Oid typid);

/* eval.c */
extern const Vector *eval_column(VectorExpr *expr, const Selection *rows);
extern const Vector *eval_constant(VectorExpr *expr, const Selection *rows);
extern const Vector *eval_interpreted(VectorExpr *expr, const Selection *rows);
extern Vector *result_begin(VectorExpr *expr);
extern void result_from_datums(VectorExpr *expr, const Datum *values,
							   const bool *nulls, const Selection *rows);
extern void copy_texts(Span *texts, const Selection *rows);
extern void result_from_datum(VectorExpr *expr, Datum value, bool isnull,
							  const Selection *rows);
extern const Vector *give_up(VectorExpr *expr, const Selection *rows);
extern void *expr_make_state(VectorExpr *expr, Size size);

/* bounds.c.  As expr_select(), or false if the test is not of its kind. */
extern bool select_by_bounds(VectorExpr *test, const Selection *rows,
							 Selection *result);

/* call.c */
extern const Vector *eval_call(VectorExpr *expr, const Selection *rows);
extern Datum call_at_row(VectorExpr *call, const Vector **args, int row);

extern const Vector *eval_joined(VectorExpr *expr, const Selection *rows);

/* logic.c */
extern const Vector *eval_and_or(VectorExpr *expr, const Selection *rows);
extern const Vector *eval_not(VectorExpr *expr, const Selection *rows);
extern const Vector *eval_null_test(VectorExpr *expr, const Selection *rows);
extern const Vector *eval_boolean_test(VectorExpr *expr,
									   const Selection *rows);
extern const Vector *eval_case(VectorExpr *expr, const Selection *rows);

/* member.c */
extern bool member_is_supported(const ScalarArrayOpExpr *test);
extern const Vector *eval_member(VectorExpr *expr, const Selection *rows);

/* Each list ends with an entry that has no function. */
extern const FunctionKernel compare_kernels[];
extern const FunctionKernel number_kernels[];
extern const FunctionKernel decimal_kernels[];
extern const FunctionKernel datetime_kernels[];
extern const FunctionKernel time_arithmetic_kernels[];
extern const FunctionKernel string_kernels[];
extern const FunctionKernel like_kernels[];
extern const FunctionKernel wide_kernels[];

/* A comparison's variant is the set of outcomes that make it true. */
#define IF_LESS 1
#define IF_EQUAL 2
#define IF_GREATER 4

/* clang-format off */
#define COMPARISON_KERNELS(prefix, suffix, run) \
	{prefix##EQ##suffix, run, IF_EQUAL, .is_comparison = true}, \
	{prefix##NE##suffix, run, IF_LESS | IF_GREATER, .is_comparison = true}, \
	{prefix##LT##suffix, run, IF_LESS, .is_comparison = true}, \
	{prefix##LE##suffix, run, IF_LESS | IF_EQUAL, .is_comparison = true}, \
	{prefix##GT##suffix, run, IF_GREATER, .is_comparison = true}, \
	{prefix##GE##suffix, run, IF_GREATER | IF_EQUAL, .is_comparison = true}
/* clang-format on */

/* The result of a comparison that accepts these outcomes, without a branch. */
static inline int64
accepts(int outcomes, bool less, bool greater)
{
	return (outcomes >> (1 + greater - less)) & 1;
}

/* compare.c */
extern void compare_int_arrays(VectorExpr *call, const int64 *a,
							   const int64 *b, const Selection *rows);

/* decimal.c */
extern bool combine_dscales(VectorExpr *call, const Vector *a, const Vector *b,
							const Selection *rows, bool multiply);

/* number.c */
extern bool ints_fit_type(const VectorExpr *call, const Selection *rows);

/* string.c */
extern void change_case(Span *texts, const Selection *rows, bool to_upper,
						Oid collation);
extern bool has_plain_ascii_case(Oid collation);

#endif /* HIVEFDW_VECTOR_EXPR_NODE_H */
