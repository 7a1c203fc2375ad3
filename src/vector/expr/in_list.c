/*
 * in_list.c
 *		Evaluates IN and NOT IN, for a list that is the same for all rows.
 *
 * The list goes into the same kind of hash table as the keys of a GROUP BY.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "vector/group/group_table.h"
#include "vector/expr/result.h"

typedef struct HashedList
{
	GroupLayout layout;
	GroupTable *table;
	bool is_empty;
	bool has_null;
} HashedList;

static Oid
equality_operator(const ScalarArrayOpExpr *test)
{
	return test->useOr ? test->opno : get_negator(test->opno);
}

/* We support = ANY and <> ALL, if the array is constant and can be hashed. */
bool
in_list_is_supported(const ScalarArrayOpExpr *test)
{
	Oid equality = equality_operator(test);
	Oid type = exprType(linitial(test->args));
	Oid element = get_base_element_type(exprType(lsecond(test->args)));

	return !contain_var_clause(lsecond(test->args)) && OidIsValid(equality) &&
		   op_hashjoinable(equality, type) &&
		   key_types_match(type, element, equality, test->inputcollid);
}

/*
 * Put the elements of an array in a new vector, and return their number.  All
 * is allocated in the current memory context.  Numerics stay in FORM_DATUM.
 */
int
array_to_vector(Datum datum, Vector *vector)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	Oid typid = getBaseType(ARR_ELEMTYPE(array));
	VectorForm form = form_of_type(typid);
	Arena texts = {.memory = CurrentMemoryContext};
	int16 typlen;
	bool typbyval;
	char typalign;
	Datum *values;
	bool *nulls;
	int count;

	get_typlenbyvalalign(typid, &typlen, &typbyval, &typalign);
	deconstruct_array(array, ARR_ELEMTYPE(array), typlen, typbyval, typalign,
					  &values, &nulls, &count);
	vector_init(vector, form == FORM_DECIMAL ? FORM_DATUM : form, count);
	for (int i = 0; i < count; i++)
		vector_set_datum(vector, i, values[i], nulls[i], typid, typlen,
						 &texts);
	pfree(values);
	pfree(nulls);
	return count;
}

static void
hash_list(VectorExpr *expr, Datum array)
{
	const ScalarArrayOpExpr *test = (ScalarArrayOpExpr *) expr->original;
	HashedList *list = expr_make_state(expr, sizeof(HashedList));
	MemoryContext previous = MemoryContextSwitchTo(expr->program->scan_memory);
	Vector elements;
	int count = array_to_vector(array, &elements);

	group_layout_init(&list->layout,
					  list_make1(key_type_create(expr->args[0]->typid,
												 equality_operator(test),
												 test->inputcollid)));
	list->table = group_table_create(&list->layout, SIZE_MAX);
	list->is_empty = count == 0;
	list->has_null = elements.has_nulls;
	for (int start = 0; start < count; start += BATCH_ROWS)
	{
		Vector part = elements;
		const Vector *key = &part;
		char *groups[BATCH_ROWS];
		Selection rows;

		CHECK_FOR_INTERRUPTS();
		part.nulls += start;
		if (part.form == FORM_TEXT)
			part.texts += start;
		else if (part.form == FORM_DATUM)
			part.datums += start;
		else
			part.ints += start;
		select_first(&rows, Min(count - start, BATCH_ROWS));
		group_table_add(list->table, &key, &rows, groups);
	}
	MemoryContextSwitchTo(previous);
}

static pg_noinline void
test_rows(VectorExpr *expr, const Vector *arg, const Selection *rows)
{
	const HashedList *list = expr->state;
	bool is_in = ((ScalarArrayOpExpr *) expr->original)->useOr;
	Vector *result = &expr->result;
	char *groups[BATCH_ROWS];
	int row;

	group_table_search(list->table, &arg, rows, groups);
	foreach_row(row, rows)
		result->ints[row] = (groups[row] != NULL) == is_in;

	/*
	 * Where no element matches, a NULL on either side makes the result NULL.
	 */
	if (list->is_empty || !(arg->has_nulls || list->has_null))
		return;
	foreach_row(row, rows)
	{
		if (vector_is_null(arg, row) || (list->has_null && !groups[row]))
			vector_set_null(result, row);
	}
}

const Vector *
eval_in_list(VectorExpr *expr, const Selection *rows)
{
	const Vector *arg = expr_eval(expr->args[0], rows);
	const Vector *array = expr_eval(expr->args[1], rows);
	Vector *result = result_begin(expr);
	int row;

	if (array->has_nulls)
	{
		foreach_row(row, rows)
			vector_set_null(result, row);
		return result;
	}
	if (expr->state == NULL)
		hash_list(expr, array->datums[0]);
	test_rows(expr, arg, rows);
	return result;
}
