/*
 * call.c
 *		Evaluation of function calls, in the quickest way that works.
 *
 * That is a kernel, if there is one and it takes the batch.  Failing that, the
 * function itself is called.  It is not volatile, so where only one argument
 * varies, and takes few values as a date or a country does, its results are
 * remembered.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "vector/group/group.h"
#include "vector/expr/node.h"

#define MEMO_BYTES (512 * 1024)

/* For fewer rows than this, a memo is not worth setting up. */
#define MEMO_MIN_ROWS 64

typedef struct MemoEntry
{
	bool known;
	bool isnull;
	Datum value;
} MemoEntry;

struct CallMemo
{
	int arg; /* the one that varies */
	GroupLayout layout;
	int offset;		   /* of the MemoEntry in a group */
	GroupTable *table; /* NULL if it is of no use */
	int16 typlen;
	bool typbyval;
};

/* Call the function itself.  call->fcinfo tells whether it gave NULL. */
Datum
call_at_row(VectorExpr *call, const Vector **args, int row)
{
	FunctionCallInfo fcinfo = call->fcinfo;
	PgStat_FunctionCallUsage usage;
	Datum value;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < call->nargs; i++)
	{
		NullableDatum *arg = &fcinfo->args[i];

		arg->isnull = vector_is_null(args[i], row);
		arg->value = arg->isnull ?
						 (Datum) 0 :
						 vector_datum(args[i], row, call->args[i]->typid);
	}
	fcinfo->isnull = false;
	pgstat_init_function_usage(fcinfo, &usage);
	value = FunctionCallInvoke(fcinfo);
	pgstat_end_function_usage(&usage, true);
	return value;
}

/* Equal integers, and texts that are equal byte for byte, are the same. */
static void
setup_memo(VectorExpr *call, CallMemo *memo)
{
	int nvarying = 0;
	Oid typid;

	for (int i = 0; i < call->nargs; i++)
	{
		if (!call->args[i]->is_constant)
		{
			memo->arg = i;
			nvarying++;
		}
	}
	if (nvarying != 1)
		return;
	typid = call->args[memo->arg]->typid;
	if (form_of_type(typid) == FORM_TEXT)
		typid = TEXTOID;
	else if (form_of_type(typid) != FORM_INT)
		return;

	group_layout_init(
		&memo->layout,
		list_make1(key_type_create(
			typid, lookup_type_cache(typid, TYPECACHE_EQ_OPR)->eq_opr,
			C_COLLATION_OID)));
	memo->offset = group_layout_add(&memo->layout, sizeof(MemoEntry));
	get_typlenbyval(call->typid, &memo->typlen, &memo->typbyval);
	if (!memo->typbyval)
		group_layout_own(&memo->layout,
						 memo->offset + (int) offsetof(MemoEntry, value),
						 memo->typlen);
	memo->table = group_table_create(&memo->layout, MEMO_BYTES);
}

static CallMemo *
get_memo(VectorExpr *call, const Selection *rows)
{
	if (call->memo == NULL && rows->count >= MEMO_MIN_ROWS)
	{
		MemoryContext previous =
			MemoryContextSwitchTo(call->program->scan_memory);

		call->memo = palloc0(sizeof(CallMemo));
		setup_memo(call, call->memo);
		MemoryContextSwitchTo(previous);
	}
	return call->memo && call->memo->table ? call->memo : NULL;
}

static void
remember(CallMemo *memo, MemoEntry *entry, Datum value, bool isnull)
{
	entry->known = true;
	entry->isnull = isnull;
	if (memo->typbyval)
		entry->value = value;
	else if (!isnull)
		group_table_store(memo->table, &entry->value, value, memo->typlen);
}

static pg_noinline void
call_each_row(VectorExpr *call, const Vector **args, const Selection *rows)
{
	CallMemo *memo = get_memo(call, rows);
	bool is_full = memo && group_table_is_full(memo->table);
	char *groups[BATCH_ROWS];
	Datum values[BATCH_ROWS];
	bool nulls[BATCH_ROWS];
	int ncalls = 0;
	int row;

	if (is_full)
		group_table_search(memo->table, &args[memo->arg], rows, groups);
	else if (memo)
		group_table_add(memo->table, &args[memo->arg], rows, groups);

	foreach_row(row, rows)
	{
		MemoEntry *entry = memo && groups[row] ?
							   (MemoEntry *) (groups[row] + memo->offset) :
							   NULL;

		if (entry && entry->known)
		{
			values[row] = entry->value;
			nulls[row] = entry->isnull;
			continue;
		}
		values[row] = call_at_row(call, args, row);
		nulls[row] = call->fcinfo->isnull;
		ncalls++;
		if (entry)
			remember(memo, entry, values[row], nulls[row]);
	}

	/* The argument has too many values. */
	if (is_full && rows->count >= MEMO_MIN_ROWS &&
		ncalls > rows->count * 7 / 8)
		memo->table = NULL;
	call->program->slow_values += ncalls;
	result_from_datums(call, values, nulls, rows);
}

/* Where all arguments are uniform, as partition columns are, once will do. */
static pg_noinline void
call_once(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Datum value = call_at_row(call, args, rows->rows[0]);

	result_from_datum(call, value, call->fcinfo->isnull, rows);
}

static bool
run_kernel(VectorExpr *call, const Vector **args, const Selection *rows)
{
	bool any_wide = false;

	for (int i = 0; i < call->nargs; i++)
	{
		if (args[i]->form == FORM_WIDE)
			any_wide = true;
		else if (args[i]->form != call->args[i]->form)
			return false;
	}
	if (call->kernel && (!any_wide || call->kernel->takes_wide) &&
		call->kernel->run(call, args, rows))
		return true;
	result_begin(call);
	return call->wide_kernel && call->wide_kernel->run(call, args, rows);
}

/* Set the result to NULL at those of "rows" that "present" lacks. */
static void
set_others_null(Vector *result, const Selection *rows,
				const Selection *present)
{
	int i = 0;
	int row;

	foreach_row(row, rows)
	{
		if (i < present->count && present->rows[i] == row)
			i++;
		else
			vector_set_null(result, row);
	}
}

const Vector *
eval_call(VectorExpr *expr, const Selection *rows)
{
	const Vector **args = expr->arg_values;
	const Selection *present = rows;
	Selection space;
	bool uniform = true;
	Vector *result;

	for (int i = 0; i < expr->nargs; i++)
	{
		args[i] = expr_eval(expr->args[i], rows);
		uniform &= args[i]->uniform;
		if (expr->fcinfo->flinfo->fn_strict)
			present = select_not_null(args[i], present, &space);
	}

	result = result_begin(expr);
	if (present->count > 0 && !run_kernel(expr, args, present))
	{
		/* Once we have given up, the arguments are not the real ones. */
		if (expr->program->running_ahead &&
			(!expr->leakproof || expr->program->gave_up))
			return give_up(expr, rows);
		if (uniform)
			call_once(expr, args, present);
		else
			call_each_row(expr, args, present);
	}
	if (present->count < rows->count)
		set_others_null(result, rows, present);
	result->uniform = uniform;
	return result;
}
