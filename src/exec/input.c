/*
 * input.c
 *		The first stage of a pipeline: a table's batches and its conditions.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/executor.h"

#include "exec/input.h"

void
input_begin(ScanInput *input, ForeignScanState *node, const PipelineScan *scan)
{
	input->node = node;
	input->feed = feed_begin(node, scan->relid, scan->userid, scan->attnums,
							 scan->prune_conditions);
	if (scan->conditions != NIL)
		input->conditions =
			expr_compile_list(input_program(input), scan->conditions);
}

/* It is made on first use, which spares a plain scan the cost. */
Program *
input_program(ScanInput *input)
{
	if (input->program == NULL)
	{
		Relation rel = table_open(feed_table(input->feed)->relid, NoLock);

		input->program = program_create(&input->node->ss.ps, rel);
		table_close(rel, NoLock);
	}
	return input->program;
}

bool
input_next_batch(ScanInput *input)
{
	input->batch = feed_next(input->feed, &input->rows);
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
	feed_rescan(input->feed);
}

void
input_end(ScanInput *input)
{
	feed_end(input->feed);
}
