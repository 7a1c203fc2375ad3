/*
 * join.c
 *		A hash join of batches with a table that fits in memory.
 *
 * No joined row is ever built.  Each row of a batch is just paired with the
 * number of a row of the other table, from which expressions fetch what they
 * need.  Where a key occurs there several times, the batch is gone through
 * again with each row's next partner.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "vector/group/group.h"
#include "vector/join/join.h"
#include "vector/join/lookup.h"

struct BatchJoin
{
	Program *program;
	JoinType type;
	const Lookup *lookup;
	int32 partners[BATCH_ROWS]; /* for each row of the batch, one of those */
	List *outer_keys;			/* VectorExprs, as are the next three */
	List *inner_keys;
	List *matching;
	List *filtering;

	GroupLayout layout; /* a group has the number of its key's first row */
	int offset;
	GroupTable *table;
	int32 *next_partners; /* for each row, the next with its key */

	MemoryContext memory;
	MemoryContext pass_memory;
};

bool
join_can_hash(const OpExpr *clause)
{
	return key_types_match(exprType(linitial(clause->args)),
						   exprType(lsecond(clause->args)), clause->opno,
						   clause->inputcollid);
}

static void
read_joined(void *arg, AttrNumber attnum, const Selection *rows,
			Vector *result, uint8 *dscales)
{
	const BatchJoin *join = arg;

	lookup_gather(&join->lookup->columns[attnum - 1], join->partners, rows,
				  result, dscales);
}

BatchJoin *
join_create(Program *program, JoinType type, List *hashed, List *matching,
			List *filtering)
{
	BatchJoin *join = palloc0(sizeof(BatchJoin));
	List *key_types = NIL;
	ListCell *cell;

	join->program = program;
	join->type = type;
	program_set_join(
		program, ExecGetResultType(outerPlanState(program_parent(program))),
		read_joined, join);

	foreach(cell, hashed)
	{
		OpExpr *clause = lfirst_node(OpExpr, cell);
		const Var *first = linitial(pull_var_clause((Node *) clause, 0));
		int inner = first->varno == INNER_VAR ? 0 : 1;
		VectorExpr *outer =
			expr_compile(program, list_nth(clause->args, 1 - inner));

		check_may_execute(clause->opfuncid, OBJECT_FUNCTION);
		join->outer_keys = lappend(join->outer_keys, outer);
		join->inner_keys =
			lappend(join->inner_keys,
					expr_compile(program, list_nth(clause->args, inner)));
		key_types =
			lappend(key_types, key_type_create(expr_type(outer), clause->opno,
											   clause->inputcollid));
	}
	join->matching = expr_compile_list(program, matching);
	join->filtering = expr_compile_list(program, filtering);

	group_layout_init(&join->layout, key_types);
	join->offset = group_layout_add(&join->layout, sizeof(int32));
	join->memory = AllocSetContextCreate(CurrentMemoryContext, "hivefdw join",
										 ALLOCSET_DEFAULT_SIZES);
	join->pass_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw join pass", ALLOCSET_DEFAULT_SIZES);
	return join;
}

/* Drops the rows with a NULL among their keys, as that matches nothing. */
static void
eval_keys(List *exprs, Selection *rows, const Vector **keys)
{
	for (int i = 0; i < list_length(exprs) && rows->count > 0; i++)
	{
		keys[i] = expr_eval(list_nth(exprs, i), rows);
		select_not_null(keys[i], rows, rows);
	}
}

/* What was computed for the last partners no longer holds. */
static void
forget_partners(BatchJoin *join)
{
	program_forget(join->program);
	MemoryContextReset(join->pass_memory);
}

static void
index_rows(BatchJoin *join, int first, int count)
{
	const Vector *keys[MAX_GROUP_KEYS];
	char *groups[BATCH_ROWS];
	Selection rows;
	int row;

	select_first(&rows, count);
	foreach_row(row, &rows)
		join->partners[row] = first + row;
	forget_partners(join);
	eval_keys(join->inner_keys, &rows, keys);
	if (rows.count == 0)
		return;

	group_table_add(join->table, keys, &rows, groups);
	foreach_row(row, &rows)
	{
		int32 *head = (int32 *) (groups[row] + join->offset);

		join->next_partners[first + row] = *head;
		*head = first + row;
	}
}

static bool
keeps_unmatched(const BatchJoin *join)
{
	return join->type == JOIN_LEFT || join->type == JOIN_ANTI;
}

bool
join_begin(BatchJoin *join)
{
	MemoryContext previous = MemoryContextSwitchTo(join->memory);
	Lookup *lookup =
		lookup_load(outerPlanState(program_parent(join->program)));

	join->lookup = lookup;
	join->table = group_table_create(&join->layout, SIZE_MAX);
	join->next_partners =
		palloc_extended(lookup->nrows * sizeof(int32), MCXT_ALLOC_HUGE);

	MemoryContextSwitchTo(join->pass_memory);
	for (int first = LOOKUP_NO_ROW + 1; first < lookup->nrows;
		 first += BATCH_ROWS)
	{
		CHECK_FOR_INTERRUPTS();
		index_rows(join, first, Min(lookup->nrows - first, BATCH_ROWS));
	}
	MemoryContextSwitchTo(previous);
	return group_table_count(join->table) > 0 || keeps_unmatched(join);
}

/* Narrows "rows" to those that have a partner. */
static pg_noinline void
find_first_partners(BatchJoin *join, Selection *rows)
{
	int32 *partners = join->partners;
	const Vector *keys[MAX_GROUP_KEYS];
	char *groups[BATCH_ROWS];
	int count = 0;
	int row;

	eval_keys(join->outer_keys, rows, keys);
	if (rows->count == 0)
		return;
	group_table_search(join->table, keys, rows, groups);
	foreach_row(row, rows)
	{
		rows->rows[count] = (uint16) row;
		count += groups[row] != NULL;
	}
	rows->count = count;
	foreach_row(row, rows)
		partners[row] = *(const int32 *) (groups[row] + join->offset);
}

/* The same for the next.  To a semi or anti join, one match is enough. */
static void
find_next_partners(BatchJoin *join, Selection *rows, const bool *matched)
{
	int32 *partners = join->partners;
	bool wants_all = join->type == JOIN_INNER || join->type == JOIN_LEFT;
	int count = 0;
	int row;

	/* With no two rows of one key, spare us the cache misses. */
	if (group_table_count(join->table) == join->lookup->nrows - 1)
		rows->count = 0;
	foreach_row(row, rows)
	{
		partners[row] = join->next_partners[partners[row]];
		rows->rows[count] = (uint16) row;
		count +=
			partners[row] != LOOKUP_NO_ROW && (wants_all || !matched[row]);
	}
	rows->count = count;
}

static void
pass_on(BatchJoin *join, Selection *rows, JoinConsumer consumer, void *arg)
{
	expr_select_all(join->filtering, 0, rows);
	if (rows->count > 0)
		consumer(arg, rows);
}

void
join_batch(BatchJoin *join, const Selection *rows, JoinConsumer consumer,
		   void *arg)
{
	MemoryContext previous = MemoryContextSwitchTo(join->pass_memory);
	bool matched[BATCH_ROWS] = {0};
	Selection paired;
	Selection result;
	int row;

	selection_copy(&paired, rows);
	find_first_partners(join, &paired);
	while (paired.count > 0)
	{
		CHECK_FOR_INTERRUPTS();
		selection_copy(&result, &paired);
		expr_select_all(join->matching, 0, &result);
		if (join->type != JOIN_INNER)
		{
			foreach_row(row, &result)
				matched[row] = true;
		}
		if (join->type != JOIN_ANTI)
			pass_on(join, &result, consumer, arg);
		find_next_partners(join, &paired, matched);
		forget_partners(join);
	}

	if (keeps_unmatched(join))
	{
		result.count = 0;
		foreach_row(row, rows)
		{
			join->partners[row] = LOOKUP_NO_ROW;
			result.rows[result.count] = (uint16) row;
			result.count += !matched[row];
		}
		pass_on(join, &result, consumer, arg);
	}
	forget_partners(join);
	MemoryContextSwitchTo(previous);
}

void
join_end(BatchJoin *join)
{
	MemoryContextReset(join->memory);
}
