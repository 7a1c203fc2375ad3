/*
 * call.c
 *		Evaluates function calls, in the quickest way that works.
 *
 * We run a kernel if there is one and it accepts the batch.  Otherwise we call
 * the function itself.  It is not volatile, so if only one argument varies, we
 * keep its results in a memo.  That pays where the argument takes few values,
 * as a date or a country does.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "pgstat.h"
#include "utils/typcache.h"

#include "vector/expr/result.h"
#include "vector/group/group_table.h"
#include "vector/kernels/kernel.h"

/*
 * A memo takes no new arguments once its table has reached this size, and no
 * new results once they have.
 */
#define MEMO_BYTES ((Size) 512 * 1024)

/* If one batch of long arguments takes it as far as this, it is dropped. */
#define MEMO_MAX_BYTES (4 * MEMO_BYTES)

/* A memo is not worth setting up for fewer rows than this. */
#define MEMO_MIN_ROWS 64

typedef struct MemoEntry
{
	bool known;
	bool isnull;
	Datum value;
} MemoEntry;

struct CallMemo
{
	int arg; /* the number of the argument that varies */
	GroupLayout layout;
	int offset;			  /* where a group has its MemoEntry */
	Arena results;		  /* vectors point into it, so it outlives the table */
	MemoryContext memory; /* holds the table */
	GroupTable *table;	  /* NULL if this call has no use for a memo */
};

/* Call the function itself, and leave its null flag in call->fcinfo. */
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

void
call_for_kernel(VectorExpr *call, const Vector **args, int row)
{
	Program *program = call->program;
	MemoryContext previous = MemoryContextSwitchTo(program->row_memory);
	Datum value = call_at_row(call, args, row);

	result_store(call, row, value, call->fcinfo->isnull, &program->values);
	MemoryContextSwitchTo(previous);
	program_end_row(program);
	program->slow_values++;
}

/*
 * Only integers and texts are looked up.  Values of other types can be equal
 * and still give different results, as 1.0 and 1.00 do.
 */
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
	memo->results.memory = CurrentMemoryContext;
	memo->memory = AllocSetContextCreate(CurrentMemoryContext, "hivefdw memo",
										 ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(memo->memory);
	memo->table = group_table_create(&memo->layout, MEMO_BYTES);
	MemoryContextSwitchTo(call->program->scan_memory);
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
drop_memo(CallMemo *memo)
{
	MemoryContextDelete(memo->memory);
	memo->table = NULL;
}

static void
memoize(VectorExpr *call, MemoEntry *entry, Datum value, bool isnull)
{
	Arena *results = &call->memo->results;

	if (!call->typbyval && !isnull)
	{
		Size size;

		if (call->typlen == -1)
			value = varlena_flatten(value);
		size = datum_size(value, call->typlen);
		if (arena_used(results) + size > MEMO_BYTES)
			return;
		program_expect_size(call->program, size);
		value = arena_copy_datum(results, value, call->typlen);
	}
	*entry = (MemoEntry){.known = true, .isnull = isnull, .value = value};
}

/* The value is flat and padded already, so it need not be copied. */
static inline void
use_memoized(VectorExpr *call, int row, const MemoEntry *entry)
{
	Vector *result = &call->result;

	if (result->form == FORM_TEXT && !entry->isnull)
		result->texts[row] = varlena_span(entry->value);
	else
		vector_set_datum(result, row, entry->value, entry->isnull, call->typid,
						 call->typlen, NULL);
}

static pg_noinline void
call_each_row(VectorExpr *call, const Vector **args, const Selection *rows)
{
	CallMemo *memo = get_memo(call, rows);
	bool is_full = memo && group_table_is_full(memo->table);
	char *groups[BATCH_ROWS];
	MemoryContext previous;
	int ncalls = 0;
	int row;

	if (is_full)
		group_table_search(memo->table, &args[memo->arg], rows, groups);
	else if (memo)
		group_table_add(memo->table, &args[memo->arg], rows, groups);

	result_begin_datums(call);
	previous = MemoryContextSwitchTo(call->program->row_memory);
	foreach_row(row, rows)
	{
		MemoEntry *entry = memo && groups[row] ?
							   (MemoEntry *) (groups[row] + memo->offset) :
							   NULL;
		Datum value;

		if (entry && entry->known)
		{
			use_memoized(call, row, entry);
			continue;
		}
		value = call_at_row(call, args, row);
		ncalls++;
		if (entry)
			memoize(call, entry, value, call->fcinfo->isnull);
		if (!result_add_datum(call, row, value, call->fcinfo->isnull))
			break;
	}
	MemoryContextSwitchTo(previous);
	call->program->slow_values += ncalls;

	/*
	 * The memo is of no use if the argument has too many or too long values.
	 */
	if (memo && (group_table_bytes(memo->table) > MEMO_MAX_BYTES ||
				 (is_full && rows->count >= MEMO_MIN_ROWS &&
				  ncalls > rows->count * 7 / 8)))
		drop_memo(memo);
}

/* One call will do if all arguments are uniform, as partition columns are. */
static pg_noinline void
call_once(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Program *program = call->program;
	MemoryContext previous = MemoryContextSwitchTo(program->row_memory);
	Datum value = call_at_row(call, args, rows->rows[0]);

	result_from_datum(call, value, call->fcinfo->isnull, rows,
					  &program->values);
	MemoryContextSwitchTo(previous);
	program_end_row(program);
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
	Program *program = expr->program;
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
	if (program->abandoned)
		return abandon_evaluation(expr, rows);

	result = result_begin(expr);
	if (present->count > 0 && !run_kernel(expr, args, present))
	{
		if (program->abandoned || (program->speculative && !expr->leakproof))
			return abandon_evaluation(expr, rows);
		if (uniform)
			call_once(expr, args, present);
		else
			call_each_row(expr, args, present);
		if (program->abandoned)
			return abandon_evaluation(expr, rows);
	}
	if (present->count < rows->count)
		set_others_null(result, rows, present);
	result->uniform = uniform;
	return result;
}
