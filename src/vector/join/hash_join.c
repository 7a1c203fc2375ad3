/*
 * hash_join.c
 *		Joins batches with as many build rows as fit in memory.
 *
 * The build rows lie in a ColumnBuffer.  A GroupTable maps each key to one of
 * its rows, and next_rows[] chains that to the others with the same key.
 *
 * No joined row is ever built.  Each row of a batch is only paired with the
 * number of a build row, its partner, from which expressions fetch the columns
 * that they need.  If keys occur several times on the build side, the batch
 * goes through further rounds, each with every row's next partner.
 */
#include "postgres.h"

#include "executor/nodeHash.h"
#include "utils/memutils.h"

#include "vector/group/group_table.h"
#include "vector/join/hash_join.h"

#define NO_PARTNER (-1)

/*
 * The join may use this many times the memory that a hash table is allowed.
 * The planner counts on no more than that allowance, and the margin keeps a
 * small error in its estimate from causing a spill.
 */
#define MEMORY_FACTOR 2

/* This is within what a GroupTable and an int32 row number can hold. */
#define MAX_BUILD_ROWS (1 << 27)

/* See load_probe_columns(). */
#define MAX_LAZY_ROUNDS 8

struct HashedJoin
{
	Program *program;
	const JoinSpec *spec;
	List *probe_keys; /* these three are lists of VectorExprs */
	List *join_quals;
	List *filter;

	GroupLayout layout;
	int head_offset;  /* of a key's first row number plus one, in its group */
	bool copies_keys; /* the GroupTable has its own copy of long keys */

	/* The build rows and their index are NULL until they are made. */
	MemoryContext build_memory;
	Size max_bytes;
	ColumnBuffer *build;
	GroupTable *table;
	int32 *next_rows;

	MemoryContext round_memory; /* is reset whenever the partners change */
	int32 partners[BATCH_ROWS]; /* the build row for each row of the batch */
	bool has_partners;			/* false while unmatched rows are passed on */
};

/* This is the Program's JoinedColumnReader. */
static void
read_build_column(void *arg, AttrNumber attnum, const Selection *rows,
				  Vector *result, uint8 *dscales)
{
	const HashedJoin *join = arg;

	if (join->has_partners)
		column_buffer_gather(join->build, attnum - 1, join->partners, rows,
							 result, dscales);
	else
	{
		vector_set_null(result, rows->rows[0]);
		vector_repeat(result, rows->rows[0], rows);
	}
}

HashedJoin *
hash_join_create(Program *program, const JoinSpec *spec)
{
	HashedJoin *join = palloc0(sizeof(HashedJoin));
	List *key_types = NIL;
	ListCell *cell;

	Assert(spec->hash_clauses != NIL);
	join->program = program;
	join->spec = spec;
	program_set_join(program, ExecGetResultType(spec->build_plan),
					 read_build_column, join);

	foreach(cell, spec->hash_clauses)
	{
		OpExpr *clause = lfirst_node(OpExpr, cell);
		VectorExpr *key = expr_compile(program, linitial(clause->args));
		KeyType *type =
			key_type_create(expr_type(key), clause->opno, clause->inputcollid);

		check_may_execute(clause->opfuncid, OBJECT_FUNCTION);
		join->probe_keys = lappend(join->probe_keys, key);
		join->copies_keys |= !type->typbyval;
		key_types = lappend(key_types, type);
	}
	join->join_quals = expr_compile_list(program, spec->join_quals);
	join->filter = expr_compile_list(program, spec->filter);

	group_layout_init(&join->layout, key_types);
	join->head_offset = group_layout_add(&join->layout, sizeof(int32));
	join->build_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw join build", ALLOCSET_DEFAULT_SIZES);
	join->round_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw join round", ALLOCSET_DEFAULT_SIZES);
	return join;
}

void
hash_join_clear(HashedJoin *join)
{
	MemoryContextReset(join->build_memory);
	join->build = NULL;
	join->table = NULL;
	join->next_rows = NULL;
}

bool
hash_join_add(HashedJoin *join, TupleTableSlot *slot)
{
	MemoryContext outer = MemoryContextSwitchTo(join->build_memory);
	ColumnBuffer *build = join->build;
	Size bytes;

	Assert(join->table == NULL);
	if (build == NULL)
	{
		build = join->build =
			column_buffer_create(ExecGetResultType(join->spec->build_plan));
		join->max_bytes =
			Min(get_hash_memory_limit(), SIZE_MAX / MEMORY_FACTOR) *
			MEMORY_FACTOR;
	}
	MemoryContextSwitchTo(join->round_memory);
	column_buffer_append(build, slot);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(join->round_memory);

	bytes = build->nrows * (build->row_bytes + JOIN_INDEX_BYTES) +
			arena_used(&build->arena) * (join->copies_keys ? 2 : 1);
	return bytes < join->max_bytes && build->nrows < MAX_BUILD_ROWS;
}

const ColumnBuffer *
hash_join_rows(const HashedJoin *join)
{
	return join->build;
}

/* Index up to a batch of build rows, starting with row number "first". */
static void
index_rows(HashedJoin *join, int first)
{
	Vector views[MAX_GROUP_KEYS];
	const Vector *keys[MAX_GROUP_KEYS];
	char *groups[BATCH_ROWS];
	Selection rows;
	ListCell *cell;
	int row;

	select_first(&rows, Min(join->build->nrows - first, BATCH_ROWS));
	foreach(cell, join->spec->hash_clauses)
	{
		int i = foreach_current_index(cell);

		views[i] = column_buffer_view(join->build,
									  build_key_column(lfirst(cell)), first);
		keys[i] = &views[i];

		/* A NULL matches nothing. */
		select_not_null(keys[i], &rows, &rows);
	}
	if (rows.count == 0)
		return;

	group_table_add(join->table, keys, &rows, groups);
	foreach_row(row, &rows)
	{
		int32 *head = (int32 *) (groups[row] + join->head_offset);

		/* A new group holds zero, which gives NO_PARTNER. */
		join->next_rows[first + row] = *head - 1;
		*head = first + row + 1;
	}
}

bool
hash_join_index(HashedJoin *join)
{
	MemoryContext outer;

	if (join->build == NULL)
		return false;

	column_buffer_finish(join->build);
	program_expect_size(join->program, join->build->longest);

	outer = MemoryContextSwitchTo(join->build_memory);
	join->table = group_table_create(&join->layout, SIZE_MAX);
	join->next_rows = palloc(join->build->nrows * sizeof(int32));

	MemoryContextSwitchTo(join->round_memory);
	for (int first = 0; first < join->build->nrows; first += BATCH_ROWS)
	{
		CHECK_FOR_INTERRUPTS();
		index_rows(join, first);
		MemoryContextReset(join->round_memory);
	}
	MemoryContextSwitchTo(outer);
	return group_table_count(join->table) > 0;
}

void
hash_join_eval_keys(HashedJoin *join, Selection *rows, const Vector **keys)
{
	for (int i = 0; i < list_length(join->probe_keys) && rows->count > 0; i++)
	{
		keys[i] = expr_eval_to_copy(list_nth(join->probe_keys, i), rows);
		select_not_null(keys[i], rows, rows);
	}
}

/* Select those of "rows" that have a partner, and pair each with its first. */
static pg_noinline void
find_first_partners(HashedJoin *join, const Selection *rows, Selection *paired)
{
	const Vector *keys[MAX_GROUP_KEYS];
	char *groups[BATCH_ROWS];
	const Selection *slice;
	int count = 0;
	int row;

	foreach_slice(slice, join->program, rows)
	{
		Selection keyed;

		selection_copy(&keyed, slice);
		hash_join_eval_keys(join, &keyed, keys);
		if (slice_overflowed(join->program) || keyed.count == 0)
			continue;

		group_table_search(join->table, keys, &keyed, groups);
		foreach_row(row, &keyed)
		{
			paired->rows[count] = (uint16) row;
			count += groups[row] != NULL;
		}
	}
	paired->count = count;
	foreach_row(row, paired)
		join->partners[row] =
			*(const int32 *) (groups[row] + join->head_offset) - 1;
}

/* To a semi or an anti join, one match for a row is enough. */
static bool
needs_all_matches(const HashedJoin *join)
{
	return join->spec->type == JOIN_INNER || join->spec->type == JOIN_LEFT;
}

/* Pair each row with its next partner, and drop those that need no more. */
static void
find_next_partners(HashedJoin *join, Selection *paired, const bool *matched)
{
	int32 *partners = join->partners;
	bool needs_all = needs_all_matches(join);
	int count = 0;
	int row;

	/* If every key is unique, we can spare ourselves the cache misses. */
	if (group_table_count(join->table) == join->build->nrows)
		paired->count = 0;
	foreach_row(row, paired)
	{
		partners[row] = join->next_rows[partners[row]];
		paired->rows[count] = (uint16) row;
		count += partners[row] != NO_PARTNER && (needs_all || !matched[row]);
	}
	paired->count = count;
}

static void
select_unmatched(const Selection *rows, const bool *matched, Selection *result)
{
	int count = 0;
	int row;

	foreach_row(row, rows)
	{
		result->rows[count] = (uint16) row;
		count += !matched[row];
	}
	result->count = count;
}

/*
 * Each round may ask for a column at other rows, and the batch then loads it
 * again into memory that lasts as long as the batch.  To put a bound on that,
 * load every column at all the rows that later rounds can ask for.
 */
static void
load_probe_columns(HashedJoin *join, Batch *batch, const Selection *paired)
{
	ListCell *cell;

	foreach(cell, join->spec->probe_attnums)
		batch_column(batch, (AttrNumber) lfirst_int(cell), paired);
}

static void
pass_on(HashedJoin *join, Selection *rows)
{
	expr_select_all(join->filter, 0, rows);
	if (rows->count > 0)
		join->spec->consumer(join->spec->consumer_arg, rows);
}

/* Forget all that was computed from the current partners. */
static void
end_round(HashedJoin *join)
{
	program_forget(join->program);
	MemoryContextReset(join->round_memory);
}

void
hash_join_probe(HashedJoin *join, Batch *batch, const Selection *rows,
				bool *matched, bool is_last_part)
{
	JoinType type = join->spec->type;
	MemoryContext outer = MemoryContextSwitchTo(join->round_memory);
	Selection paired = {0};
	Selection result;
	int row;

	Assert((join->build == NULL) == (join->table == NULL));
	if (join->table != NULL && rows->count > 0)
		find_first_partners(join, rows, &paired);
	if (!needs_all_matches(join))
		select_unmatched(&paired, matched, &paired);

	join->has_partners = true;
	for (int round = 0; paired.count > 0; round++)
	{
		CHECK_FOR_INTERRUPTS();
		if (round == MAX_LAZY_ROUNDS)
			load_probe_columns(join, batch, &paired);

		selection_copy(&result, &paired);
		expr_select_all(join->join_quals, 0, &result);
		if (type != JOIN_INNER)
		{
			foreach_row(row, &result)
				matched[row] = true;
		}
		if (type != JOIN_ANTI)
			pass_on(join, &result);
		find_next_partners(join, &paired, matched);
		end_round(join);
	}

	join->has_partners = false;
	if (is_last_part && join_keeps_unmatched(join->spec))
	{
		select_unmatched(rows, matched, &result);
		pass_on(join, &result);
	}
	end_round(join);
	MemoryContextSwitchTo(outer);
}
