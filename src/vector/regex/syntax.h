/*
 * syntax.h
 *		The regular expressions that PCRE2 can match in PostgreSQL's place.
 */
#ifndef HIVEFDW_VECTOR_REGEX_SYNTAX_H
#define HIVEFDW_VECTOR_REGEX_SYNTAX_H

#include "nodes/pg_list.h"

#include "text/span.h"

/* There is a bit for each ASCII character, and one for all the others. */
typedef struct CharSet
{
	uint64 ascii[2];
	bool others;
} CharSet;

typedef enum RegexKind
{
	REGEX_CHARACTER,
	REGEX_ANCHOR,
	REGEX_SEQUENCE,
	REGEX_CHOICE, /* a pair of parentheses, or the whole pattern */
	REGEX_REPEAT
} RegexKind;

#define REPEAT_UNBOUNDED PG_INT32_MAX

typedef struct RegexNode
{
	RegexKind kind;
	List *parts;   /* a choice has sequences, and a repeat has one part */
	CharSet first; /* the characters with which a match can begin */
	bool can_be_empty;
	int ngroups; /* how many capturing groups it has, itself included */

	Span literal;		/* the character, if it is a single one beyond ASCII */
	const char *anchor; /* in PCRE2's syntax */
	bool captures;
	int min;
	int max;
} RegexNode;

typedef struct RegexTree
{
	RegexNode *root;
	bool has_lazy_repeat; /* the tree shows it as a greedy one */
	bool is_for_ascii;	  /* the tree is right only for subjects in ASCII */
} RegexTree;

#define ANCHOR_AT_END "\\z"

static inline bool
charset_has(const CharSet *set, int c)
{
	return (set->ascii[c / 64] >> (c % 64)) & 1;
}

static inline CharSet
charset_union(CharSet a, CharSet b)
{
	return (CharSet){{a.ascii[0] | b.ascii[0], a.ascii[1] | b.ascii[1]},
					 a.others || b.others};
}

static inline bool
charset_is_full(CharSet set)
{
	return set.others && (set.ascii[0] & set.ascii[1]) == PG_UINT64_MAX;
}

/*
 * parse.c.  Returns NULL if the pattern is invalid or uses something that we
 * leave to PostgreSQL.  The collation must be deterministic.
 */
extern RegexTree *regex_parse(Span pattern, bool any_case, Oid collation);

/*
 * preference.c.  Do both engines choose the same match, and the same groups?
 */
extern bool regex_has_same_extent(const RegexTree *tree);
extern bool regex_has_same_groups(const RegexTree *tree);

#endif /* HIVEFDW_VECTOR_REGEX_SYNTAX_H */
