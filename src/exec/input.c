/*
 * input.c
 *		The first stage of a pipeline: a table's batches and its conditions.
 */
#include "postgres.h"

#include "access/table.h"
#include "common/int.h"
#include "executor/executor.h"

#include "exec/input.h"

void
input_begin(ScanInput *input, ForeignScanState *node, const PipelineScan *scan,
			int eflags)
{
	input->node = node;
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

bool
input_next_batch(ScanInput *input)
{
	if (!input->is_started)
		table_scan_start(input->table_scan,
						 expr_predicates(input->conditions));
	input->is_started = true;

	input->batch = table_scan_next(input->table_scan, &input->rows);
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
	input->is_started = false;
}

void
input_end(ScanInput *input)
{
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
