/*
 * string.c
 *		Kernels for functions of text.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "vector/kernels/kernel.h"
#include "vector/kernels/search.h"

/* Returns how many bytes the first "count" characters take. */
static inline int
prefix_bytes(Span text, int64 count)
{
	Span prefix = span_make(text.data, (int) Min(count, text.len));

	if (text_is_ascii(prefix))
		return prefix.len;
	return pg_mbcharcliplen(text.data, text.len, prefix.len);
}

static bool
text_length(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int row;

	foreach_row(row, rows)
	{
		Span text = args[0]->texts[row];

		call->result.ints[row] = text_is_ascii(text) ?
									 text.len :
									 pg_mbstrlen_with_len(text.data, text.len);
	}
	return true;
}

static bool
text_left_part(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int row;

	foreach_row(row, rows)
	{
		Span text = args[0]->texts[row];

		if (args[1]->ints[row] < 0)
			return false;
		text.len = prefix_bytes(text, args[1]->ints[row]);
		call->result.texts[row] = text;
	}
	return true;
}

static bool
text_middle_part(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int row;

	foreach_row(row, rows)
	{
		Span text = args[0]->texts[row];
		int64 start = args[1]->ints[row];
		int skipped;

		if (start < 1 || (call->nargs > 2 && args[2]->ints[row] < 0))
			return false;
		skipped = prefix_bytes(text, start - 1);
		text = span_make(text.data + skipped, text.len - skipped);
		if (call->nargs > 2)
			text.len = prefix_bytes(text, args[2]->ints[row]);
		call->result.texts[row] = text;
	}
	return true;
}

static bool
text_split_part(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Span separator = args[1]->texts[0];
	int64 wanted = args[2]->ints[0];
	int row;

	if (!call->bytewise || !can_search_bytes() || separator.len == 0 ||
		wanted < 1)
		return false;
	foreach_row(row, rows)
	{
		Span text = args[0]->texts[row];
		int end = search_text(text, separator);
		int64 field = 1;

		for (; field < wanted && end >= 0; field++)
		{
			end += separator.len;
			text = span_make(text.data + end, text.len - end);
			end = search_text(text, separator);
		}
		if (field < wanted)
			text.len = 0;
		else if (end >= 0)
			text.len = end;
		call->result.texts[row] = text;
	}
	return true;
}

static bool
text_has_prefix(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int row;

	if (!call->bytewise)
		return false;
	foreach_row(row, rows)
		call->result.ints[row] =
			span_starts_with(args[0]->texts[row], args[1]->texts[row]);
	return true;
}

static bool
char_to_text(VectorExpr *call, const Vector **args, const Selection *rows)
{
	int row;

	foreach_row(row, rows)
		call->result.texts[row] = trim_bpchar(args[0]->texts[row]);
	return true;
}

/* Does the collation pair A to Z with a to z?  A Turkish one does not. */
bool
has_plain_ascii_case(Oid collation)
{
	const char *small = "abcdefghijklmnopqrstuvwxyz";
	const char *capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	Datum lowered;
	Datum raised;

	if (!OidIsValid(collation))
		return false;
	lowered = DirectFunctionCall1Coll(lower, collation,
									  CStringGetTextDatum(capital));
	raised =
		DirectFunctionCall1Coll(upper, collation, CStringGetTextDatum(small));
	return span_equal(varlena_span(lowered), span_from_string(small)) &&
		   span_equal(varlena_span(raised), span_from_string(capital));
}

/* Let the collation change the case of a text, and return a padded copy. */
static Span
change_case_slowly(VectorExpr *call, Span text, bool to_upper)
{
	Program *program = call->program;
	MemoryContext previous = MemoryContextSwitchTo(program->row_memory);
	Datum changed = DirectFunctionCall1Coll(
		to_upper ? upper : lower, call->fcinfo->fncollation,
		PointerGetDatum(cstring_to_text_with_len(text.data, text.len)));

	text = arena_copy_text(&program->values, varlena_span(changed));
	MemoryContextSwitchTo(previous);
	program_end_row(program);
	return text;
}

/* Flip the case of the 26 letters from "first" on, in eight ASCII bytes. */
static inline uint64
flip_case(uint64 word, char first)
{
	uint64 letters = (word + EACH_BYTE(0x80 - first)) &
					 ~(word + EACH_BYTE(0x80 - first - 26)) & EACH_BYTE(0x80);

	return word ^ letters >> 2;
}

/*
 * Replace padded texts with copies in lower or upper case.  The collation of
 * the call must have plain ASCII case.  Returns false if the slice overflows.
 */
bool
change_case(VectorExpr *call, Span *texts, const Selection *rows,
			bool to_upper)
{
	Selection ascii;
	Size size = 0;
	char *start;
	char *end;
	int row;

	ascii.count = 0;
	foreach_row(row, rows)
	{
		if (text_is_ascii(texts[row]))
		{
			ascii.rows[ascii.count++] = (uint16) row;
			size += texts[row].len;
			continue;
		}
		texts[row] = change_case_slowly(call, texts[row], to_upper);
		if (!program_has_room(call->program, 0))
			return false;
	}
	if (!program_has_room(call->program, size))
		return false;

	/* The ASCII texts are laid end to end, and changed in one pass. */
	start = end = arena_alloc(&call->program->values, size + sizeof(uint64));
	foreach_row(row, &ascii)
	{
		texts[row].data = memcpy(end, texts[row].data, texts[row].len);
		end += texts[row].len;
	}
	memset(end, 0, sizeof(uint64));
	for (uint64 *word = (uint64 *) start; (char *) word < end; word++)
		*word = flip_case(*word, to_upper ? 'a' : 'A');
	return true;
}

/* The variant is true for upper(). */
static bool
text_change_case(VectorExpr *call, const Vector **args, const Selection *rows)
{
	Oid collation = call->fcinfo->fncollation;
	bool *plain = call->state;
	int row;

	if (plain == NULL)
	{
		plain = expr_make_state(call, sizeof(bool));
		*plain = has_plain_ascii_case(collation);
	}
	if (!*plain)
		return false;
	foreach_row(row, rows)
		call->result.texts[row] = args[0]->texts[row];
	return change_case(call, call->result.texts, rows, call->kernel->variant);
}

const Kernel string_kernels[] = {
	{F_LENGTH_TEXT, text_length},
	{F_CHAR_LENGTH_TEXT, text_length},
	{F_LEFT, text_left_part},
	{F_SUBSTR_TEXT_INT4, text_middle_part},
	{F_SUBSTR_TEXT_INT4_INT4, text_middle_part},
	{F_SUBSTRING_TEXT_INT4, text_middle_part},
	{F_SUBSTRING_TEXT_INT4_INT4, text_middle_part},
	{F_SPLIT_PART, text_split_part, 0, 1 << 1 | 1 << 2},
	{F_STARTS_WITH, text_has_prefix},
	{F_TEXT_BPCHAR, char_to_text},
	{F_LOWER_TEXT, text_change_case, false},
	{F_UPPER_TEXT, text_change_case, true},
	{0},
};
