/*
 * member.c
 *		IN and NOT IN, for a list that is the same for all rows.
 *
 * The list goes into the same kind of hash table as the keys of a GROUP BY.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "vector/group/group.h"
#include "vector/expr/node.h"

typedef struct MemberSet
{
	GroupLayout layout;
	GroupTable *table;
	bool is_empty;
	bool has_null;
} MemberSet;

static Oid
equality_operator(const ScalarArrayOpExpr *test)
{
	return test->useOr ? test->opno : get_negator(test->opno);
}

bool
member_is_supported(const ScalarArrayOpExpr *test)
{
	Oid equality = equality_operator(test);
	Oid type = exprType(linitial(test->args));
	Oid element = get_base_element_type(exprType(lsecond(test->args)));

	return !contain_var_clause(lsecond(test->args)) && OidIsValid(equality) &&
		   op_hashjoinable(equality, type) &&
		   key_types_match(type, element, equality, test->inputcollid);
}

static void
build_set(VectorExpr *expr, Datum list)
{
	const ScalarArrayOpExpr *test = (ScalarArrayOpExpr *) expr->source;
	MemberSet *set = expr_make_state(expr, sizeof(MemberSet));
	MemoryContext previous = MemoryContextSwitchTo(expr->program->scan_memory);
	ArrayType *array = DatumGetArrayTypeP(list);
	VectorExpr *elements = expr_allocate(expr->program, ARR_ELEMTYPE(array));
	const Vector *vector = &elements->result;
	char *groups[BATCH_ROWS];
	int16 typlen;
	bool typbyval;
	char typalign;
	Datum *values;
	bool *nulls;
	int count;

	group_layout_init(&set->layout,
					  list_make1(key_type_create(expr->args[0]->typid,
												 equality_operator(test),
												 test->inputcollid)));
	set->table = group_table_create(&set->layout, SIZE_MAX);

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &typlen, &typbyval, &typalign);
	deconstruct_array(array, ARR_ELEMTYPE(array), typlen, typbyval, typalign,
					  &values, &nulls, &count);
	set->is_empty = count == 0;
	for (int start = 0; start < count; start += BATCH_ROWS)
	{
		Selection rows;

		CHECK_FOR_INTERRUPTS();
		select_first(&rows, Min(count - start, BATCH_ROWS));
		result_from_datums(elements, values + start, nulls + start, &rows);
		set->has_null |= vector->has_nulls;
		group_table_add(set->table, &vector, &rows, groups);
	}
	MemoryContextSwitchTo(previous);
}

static pg_noinline void
test_rows(VectorExpr *expr, const Vector *arg, const Selection *rows)
{
	const MemberSet *set = expr->state;
	bool is_in = ((ScalarArrayOpExpr *) expr->source)->useOr;
	Vector *result = &expr->result;
	char *groups[BATCH_ROWS];
	int row;

	group_table_search(set->table, &arg, rows, groups);
	foreach_row(row, rows)
		result->ints[row] = (groups[row] != NULL) == is_in;

	if (set->is_empty || !(arg->has_nulls || set->has_null))
		return;
	foreach_row(row, rows)
	{
		if (vector_is_null(arg, row) || (set->has_null && !groups[row]))
			vector_set_null(result, row);
	}
}

const Vector *
eval_member(VectorExpr *expr, const Selection *rows)
{
	const Vector *arg = expr_eval(expr->args[0], rows);
	const Vector *list = expr_eval(expr->args[1], rows);
	Vector *result = result_begin(expr);
	int row;

	if (list->has_nulls)
	{
		foreach_row(row, rows)
			vector_set_null(result, row);
		return result;
	}
	if (expr->state == NULL)
		build_set(expr, list->datums[0]);
	test_rows(expr, arg, rows);
	return result;
}
