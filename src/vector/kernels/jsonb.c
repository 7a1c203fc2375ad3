/*
 * jsonb.c
 *		The kernel for jsonb's operator ->> with a key.
 *
 * A format that can supply the member without building the jsonb does so
 * first (see expr/member.c).  This serves the other formats and computed
 * values.
 */
#include "postgres.h"

#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "vector/kernels/kernel.h"

static bool
jsonb_member_text(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Program *program = call->program;
	int row;

	foreach_row(row, rows)
	{
		MemoryContext previous = MemoryContextSwitchTo(program->row_memory);
		Jsonb *document = DatumGetJsonbP(args[0]->datums[row]);
		Span key = args[1]->texts[row];
		JsonbValue member;

		MemoryContextSwitchTo(previous);
		if (!JB_ROOT_IS_OBJECT(document) ||
			!getKeyJsonValueFromContainer(&document->root, key.data, key.len,
										  &member) ||
			member.type == jbvNull)
			vector_set_null(&call->result, row);
		else if (member.type == jbvString)
			call->result.texts[row] = arena_copy_text(
				&program->values,
				span_make(member.val.string.val, member.val.string.len));
		else
			call_for_kernel(call, args, row);
		program_end_row(program);
		if (!program_has_room(program, 0))
			return false;
	}
	return true;
}

const Kernel jsonb_kernels[] = {
	{F_JSONB_OBJECT_FIELD_TEXT, jsonb_member_text},
	{0},
};
