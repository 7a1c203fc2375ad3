/*
 * preference.c
 *		Decides whether PCRE2 would choose the match that PostgreSQL chooses.
 *
 * The engines agree on whether a text matches, and on where the first match
 * begins.  From there, PostgreSQL takes the longest match, and PCRE2 takes the
 * first that it finds by backtracking.
 *
 * A pattern is deterministic if the next character always decides which part
 * of it comes next.  There is then only one path through a text.  If repeats
 * are greedy and no alternative can be empty, PCRE2 stops on that path only
 * when it cannot go on, so it tries the possible ends from the longest down.
 * That remains so if single characters and anchors follow.  We call such a
 * sequence "longest first".
 */
#include "postgres.h"

#include "vector/regex/syntax.h"

static bool is_deterministic(const RegexNode *node, CharSet follow);

static bool
charsets_overlap(CharSet a, CharSet b)
{
	return (a.ascii[0] & b.ascii[0]) != 0 || (a.ascii[1] & b.ascii[1]) != 0 ||
		   (a.others && b.others);
}

/* "follow" has the characters that can come after parts "start" to "end". */
static bool
parts_are_deterministic(List *parts, int start, int end, CharSet follow)
{
	for (int i = end - 1; i >= start; i--)
	{
		const RegexNode *part = list_nth(parts, i);

		if (!is_deterministic(part, follow))
			return false;
		follow = part->can_be_empty ? charset_union(follow, part->first) :
									  part->first;
	}
	return true;
}

static bool
is_deterministic(const RegexNode *node, CharSet follow)
{
	CharSet taken = {0};
	ListCell *cell;

	if (node->kind == REGEX_SEQUENCE)
		return parts_are_deterministic(node->parts, 0,
									   list_length(node->parts), follow);
	if (node->kind == REGEX_REPEAT)
	{
		if (node->min < node->max && charsets_overlap(node->first, follow))
			return false;
		if (node->max > 1)
			follow = charset_union(follow, node->first);
	}
	foreach(cell, node->parts)
	{
		const RegexNode *part = lfirst(cell);

		if ((part->can_be_empty && list_length(node->parts) > 1) ||
			charsets_overlap(taken, part->first) ||
			!is_deterministic(part, follow))
			return false;
		taken = charset_union(taken, part->first);
	}
	return true;
}

/* Returns the parts of a choice that has only one alternative, or NIL. */
static List *
only_sequence(const RegexNode *node)
{
	if (node->kind != REGEX_CHOICE || list_length(node->parts) != 1)
		return NIL;
	return ((RegexNode *) linitial(node->parts))->parts;
}

static bool
is_longest_first(List *parts, int start, int end)
{
	while (end > start &&
		   ((RegexNode *) list_nth(parts, end - 1))->parts == NIL)
		end--;
	if (end == start + 1 && only_sequence(list_nth(parts, start)) != NIL)
	{
		parts = only_sequence(list_nth(parts, start));
		return is_longest_first(parts, 0, list_length(parts));
	}
	return parts_are_deterministic(parts, start, end, (CharSet){0});
}

/* Does it end in $ or .*, so that both engines take the rest of the text? */
static bool
takes_the_rest(const RegexNode *node)
{
	if (only_sequence(node) != NIL)
		return takes_the_rest(llast(only_sequence(node)));
	if (node->kind == REGEX_ANCHOR)
		return strcmp(node->anchor, ANCHOR_AT_END) == 0;
	return node->kind == REGEX_REPEAT && node->max == REPEAT_UNBOUNDED &&
		   ((RegexNode *) linitial(node->parts))->kind == REGEX_CHARACTER &&
		   ((RegexNode *) linitial(node->parts))->literal.len == 0 &&
		   charset_is_full(node->first);
}

bool
regex_has_same_extent(const RegexTree *tree)
{
	return !tree->has_lazy_repeat &&
		   (takes_the_rest(tree->root) ||
			is_longest_first(list_make1(tree->root), 0, 1));
}

/* Is it (x) or (x)?, with no other group inside? */
static bool
is_plain_group(const RegexNode *node)
{
	if (node->kind == REGEX_REPEAT && node->min == 0 && node->max == 1)
		node = linitial(node->parts);
	return node->captures && node->ngroups == 1;
}

/*
 * PostgreSQL cuts the match into the groups and the stretches between them,
 * and makes each as long as it can, from left to right.  PCRE2 does the same
 * if each of them is longest first.  The last stretch has no choice.
 */
bool
regex_has_same_groups(const RegexTree *tree)
{
	List *parts = only_sequence(tree->root);
	int start = 0;

	if (!regex_has_same_extent(tree) ||
		(parts == NIL && tree->root->ngroups > 0))
		return false;
	for (int i = 0; i < list_length(parts); i++)
	{
		const RegexNode *part = list_nth(parts, i);

		if (part->ngroups == 0)
			continue;
		if (!is_plain_group(part) || !is_longest_first(parts, start, i) ||
			!is_longest_first(parts, i, i + 1))
			return false;
		start = i + 1;
	}
	return true;
}
