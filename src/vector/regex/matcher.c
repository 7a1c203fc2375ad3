/*
 * matcher.c
 *		Finds what PostgreSQL's regular expressions find, but with PCRE2's JIT.
 *
 * PCRE2 never sees the user's pattern.  We write it one from the parsed tree,
 * in which every character is a number and every class is spelled out.
 *
 * PCRE2 backtracks and cannot be interrupted, so each search gets a small
 * budget.  A subject that exceeds it goes to PostgreSQL's engine.
 */
#include "postgres.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "vector/regex/matcher.h"
#include "vector/regex/syntax.h"

/*
 * PCRE2 counts its steps afresh at each starting place, and a step can pass
 * over the whole subject.  So the limit falls with the square of the length.
 */
#define MAX_STEPS 4096
#define MAX_BYTES_VISITED (1 << 30)

struct Matcher
{
	pcre2_code *ascii_code;
	pcre2_code *utf8_code; /* NULL if other subjects go to PostgreSQL */
	pcre2_match_context *limits;
	pcre2_match_data *match;
	const PCRE2_SIZE *offsets;
	int ngroups;
	int nset; /* groups from this number on took no part in the last match */
	int step_limit;
	MemoryContextCallback release;
};

/* In the pattern for ASCII subjects, the byte FF stands for "never". */
static void
write_character(StringInfo out, const RegexNode *node, bool utf8)
{
	const CharSet *set = &node->first;

	if (node->literal.len > 0 && utf8)
		appendBinaryStringInfo(out, node->literal.data, node->literal.len);
	else if ((set->ascii[0] | set->ascii[1]) == 0)
		appendStringInfoString(out, "\\xff");
	else if (charset_is_full(*set))
		appendStringInfoChar(out, '.');
	else
	{
		appendStringInfoString(out, set->others ? "[^" : "[");
		for (int c = 0; c < 128; c++)
		{
			if (charset_has(set, c) != set->others)
				appendStringInfo(out, "\\x%02x", c);
		}
		appendStringInfoChar(out, ']');
	}
}

static void
write_node(StringInfo out, const RegexNode *node, bool utf8, bool captures)
{
	ListCell *cell;

	if (node->kind == REGEX_CHARACTER)
		write_character(out, node, utf8);
	else if (node->kind == REGEX_ANCHOR)
		appendStringInfoString(out, node->anchor);
	else if (node->kind == REGEX_CHOICE)
		appendStringInfoString(out, node->captures && captures ? "(" : "(?:");

	foreach(cell, node->parts)
	{
		if (node->kind == REGEX_CHOICE && foreach_current_index(cell) > 0)
			appendStringInfoChar(out, '|');
		write_node(out, lfirst(cell), utf8, captures);
	}

	if (node->kind == REGEX_CHOICE)
		appendStringInfoChar(out, ')');
	else if (node->kind == REGEX_REPEAT && node->max == REPEAT_UNBOUNDED)
		appendStringInfo(out, "{%d,}", node->min);
	else if (node->kind == REGEX_REPEAT)
		appendStringInfo(out, "{%d,%d}", node->min, node->max);
}

/* Returns NULL if it is too large, or the system allows no machine code. */
static pcre2_code *
compile_tree(const RegexTree *tree, bool utf8, bool captures)
{
	StringInfoData source;
	pcre2_code *code;
	PCRE2_SIZE offset;
	int error;

	initStringInfo(&source);
	write_node(&source, tree->root, utf8, captures);
	code = pcre2_compile((PCRE2_SPTR) source.data, source.len,
						 PCRE2_DOTALL | (utf8 ? PCRE2_UTF : 0), &error,
						 &offset, NULL);
	if (code == NULL || pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0)
		return code;
	pcre2_code_free(code);
	return NULL;
}

static void
release_matcher(void *arg)
{
	Matcher *matcher = arg;

	pcre2_code_free(matcher->ascii_code);
	pcre2_code_free(matcher->utf8_code);
	pcre2_match_context_free(matcher->limits);
	pcre2_match_data_free(matcher->match);
}

Matcher *
matcher_create(Span pattern, bool any_case, Oid collation, MatchDetail detail,
			   MemoryContext memory)
{
	const RegexTree *tree = regex_parse(pattern, any_case, collation);
	bool captures = detail == MATCH_GROUPS;
	Matcher *matcher;

	if (tree == NULL ||
		(detail == MATCH_EXTENT && !regex_has_same_extent(tree)) ||
		(detail == MATCH_GROUPS && !regex_has_same_groups(tree)))
		return NULL;

	matcher = MemoryContextAllocZero(memory, sizeof(Matcher));
	matcher->release.func = release_matcher;
	matcher->release.arg = matcher;
	MemoryContextRegisterResetCallback(memory, &matcher->release);

	matcher->ngroups = captures ? tree->root->ngroups : 0;
	matcher->ascii_code = compile_tree(tree, false, captures);
	if (!tree->is_for_ascii)
		matcher->utf8_code = compile_tree(tree, true, captures);
	matcher->limits = pcre2_match_context_create(NULL);
	matcher->match = pcre2_match_data_create(matcher->ngroups + 1, NULL);
	if (!matcher->ascii_code || !matcher->limits || !matcher->match)
		return NULL;
	matcher->offsets = pcre2_get_ovector_pointer(matcher->match);
	return matcher;
}

int
matcher_group_count(const Matcher *matcher)
{
	return matcher->ngroups;
}

MatchOutcome
matcher_search(Matcher *matcher, Span subject, bool is_ascii, int start)
{
	const pcre2_code *code =
		is_ascii ? matcher->ascii_code : matcher->utf8_code;
	int64 square = (int64) subject.len * subject.len;
	int step_limit = square * MAX_STEPS <= MAX_BYTES_VISITED ?
						 MAX_STEPS :
						 (int) (MAX_BYTES_VISITED / square);

	if (code == NULL || subject.len > MAX_SUBJECT_BYTES)
		return MATCH_UNKNOWN;
	if (step_limit != matcher->step_limit)
		pcre2_set_match_limit(matcher->limits, step_limit);
	matcher->step_limit = step_limit;

	matcher->nset =
		pcre2_jit_match(code, (PCRE2_SPTR) subject.data, subject.len, start, 0,
						matcher->match, matcher->limits);
	if (matcher->nset == PCRE2_ERROR_NOMATCH)
		return MATCH_NONE;
	return matcher->nset > 0 ? MATCH_FOUND : MATCH_UNKNOWN;
}

Span
matcher_group(const Matcher *matcher, Span subject, int group)
{
	const PCRE2_SIZE *bounds;

	if (group >= matcher->nset)
		return (Span){0};
	bounds = matcher->offsets + 2 * (Size) group;
	if (bounds[0] == PCRE2_UNSET)
		return (Span){0};
	return span_make(subject.data + bounds[0], (int) (bounds[1] - bounds[0]));
}
