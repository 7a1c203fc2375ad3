/*
 * input.c
 *		The first stage of a pipeline: a table's batches and its conditions.
 */
#include "postgres.h"

#include "access/table.h"
#include "common/int.h"
#include "executor/executor.h"

#include "exec/input.h"
#include "exec/repeat.h"

void
input_begin(ScanInput *input, ForeignScanState *node, const PipelineScan *scan,
			int eflags)
{
	input->node = node;
	input->plan = scan;
	input->table_scan = table_scan_begin(node, scan, eflags);
	if (scan->conditions != NIL)
		input->conditions =
			expr_compile_list(input_program(input), scan->conditions);
}

/* The Program is made on first use, which spares a plain scan its cost. */
Program *
input_program(ScanInput *input)
{
	if (input->program == NULL)
	{
		Relation rel =
			table_open(table_scan_table(input->table_scan)->relid, NoLock);

		input->program = program_create(&input->node->ss.ps, rel);
		table_close(rel, NoLock);
	}
	return input->program;
}

static void
start_pass(ScanInput *input)
{
	input->is_started = true;
	input->is_cached = input->repeat != NULL && repeat_start(input->repeat);
	if (input->is_cached)
		return;
	table_scan_start(input->table_scan, expr_predicates(input->conditions));
	input->rows_read += ROWS_PER_PASS;
}

bool
input_next_batch(ScanInput *input)
{
	if (!input->is_started)
		start_pass(input);

	if (input->is_cached)
		input->batch = repeat_next(input->repeat, &input->rows);
	else
	{
		input->batch = table_scan_next(input->table_scan, &input->rows);
		input->rows_read += input->batch != NULL ? input->batch->nrows : 0;
		input->has_read_to_end |= input->batch == NULL;
	}
	if (input->program)
		program_set_batch(input->program, input->batch);
	return input->batch != NULL;
}

void
input_filter(ScanInput *input, int first, Selection *rows)
{
	int before = rows->count;

	expr_select_all(input->conditions, first, rows);
	InstrCountFiltered2(input->node, before - rows->count);
}

void
input_rescan(ScanInput *input)
{
	if (input->program)
		program_rescan(input->program);
	table_scan_rescan(input->table_scan);

	/* What changes before the first pass need not change again. */
	if (input->repeat == NULL && input->plan->cache_after > 0 &&
		input->rows_read > 0)
		input->repeat = repeat_create(input);
	if (input->repeat != NULL)
		repeat_rescan(input->repeat, input->node->ss.ps.chgParam);
	input->is_started = false;
}

void
input_end(ScanInput *input)
{
	if (input->repeat != NULL)
		repeat_end(input->repeat);
	table_scan_end(input->table_scan);
}

int64
evaluate_limit(List *counts, ForeignScanState *node)
{
	ExprContext *econtext = node->ss.ps.ps_ExprContext;
	int64 total = 0;
	ListCell *cell;

	foreach(cell, counts)
	{
		bool isnull;
		Datum count = ExecEvalExpr(lfirst(cell), econtext, &isnull);

		/* A null LIMIT means all rows, and a null OFFSET means zero. */
		if (isnull ? foreach_current_index(cell) == 0 :
					 pg_add_s64_overflow(total, DatumGetInt64(count), &total))
			return -1;
	}
	return total;
}
