/*
 * parse.c
 *		Parses the common part of PostgreSQL's regular expressions.
 *
 * PostgreSQL compiles the pattern first, so we need not look for mistakes.  We
 * also ask its engine which ASCII characters each class, bracket or caseless
 * letter matches, and so follow the collation without knowing its rules.
 *
 * Back references, lookaround, embedded options, collating elements, numeric
 * escapes and repeats of what can be empty are not accepted.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "regex/regex.h"

#include "vector/regex/syntax.h"

/* This also bounds the depth of the tree. */
#define MAX_PATTERN_BYTES 1000

typedef struct Parser
{
	const char *next; /* the pattern ends with a zero byte */
	int flags;
	Oid collation;
	RegexTree *tree;
	bool declined;
} Parser;

static RegexNode *parse_choice(Parser *parser, bool captures);

static bool
compile_in_postgres(const Parser *parser, const char *pattern, regex_t *regex)
{
	pg_wchar *wide = palloc((strlen(pattern) + 1) * sizeof(pg_wchar));
	int length = pg_mb2wchar(pattern, wide);

	return pg_regcomp(regex, wide, length, parser->flags, parser->collation) ==
		   REG_OKAY;
}

/* Returns the ASCII characters that an atom of one character matches. */
static CharSet
ascii_members(Parser *parser, Span atom)
{
	CharSet set = {0};
	pg_wchar alphabet[128];
	regmatch_t run = {0, 1};
	regex_t regex;
	int status;

	if (!compile_in_postgres(parser, psprintf("%.*s+", atom.len, atom.data),
							 &regex))
	{
		parser->declined = true;
		return set;
	}
	for (int c = 0; c < 128; c++)
		alphabet[c] = c;
	while ((status = pg_regexec(&regex, alphabet, 128, run.rm_eo, NULL, 1,
								&run, 0)) == REG_OKAY)
	{
		for (regoff_t c = run.rm_so; c < run.rm_eo; c++)
			set.ascii[c / 64] |= UINT64CONST(1) << (c % 64);
	}
	pg_regfree(&regex);
	parser->declined |= status != REG_NOMATCH;
	return set;
}

static RegexNode *
make_node(RegexKind kind)
{
	RegexNode *node = palloc0(sizeof(RegexNode));

	node->kind = kind;
	node->can_be_empty = kind == REGEX_ANCHOR || kind == REGEX_SEQUENCE;
	return node;
}

static bool
take(Parser *parser, const char *text)
{
	if (strncmp(parser->next, text, strlen(text)) != 0)
		return false;
	parser->next += strlen(text);
	return true;
}

static bool
is_one_of(char c, const char *choices)
{
	return c != '\0' && strchr(choices, c) != NULL;
}

/* Pass over what follows a backslash, if it stands for one character. */
static void
skip_escape(Parser *parser)
{
	char c = *parser->next;

	if (is_one_of(c, "dDsSwW"))
		parser->tree->is_for_ascii = true;
	else if (!is_one_of(c, "tnr !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"))
	{
		parser->declined = true;
		return;
	}
	parser->next++;
}

/*
 * Pass over what follows an opening bracket.  Returns true if it is negated.
 */
static bool
skip_bracket(Parser *parser)
{
	bool negated = take(parser, "^");

	(void) take(parser, "]");
	while (!parser->declined && !take(parser, "]"))
	{
		if (take(parser, "[:"))
		{
			parser->next += strspn(parser->next, "abcdefghiklmnoprstuwx");
			parser->declined |= !take(parser, ":]");
			parser->tree->is_for_ascii = true;
		}
		else if (take(parser, "[.") || take(parser, "[=") ||
				 *parser->next == '\0')
			parser->declined = true;
		else if (take(parser, "\\"))
			skip_escape(parser);
		else if (IS_HIGHBIT_SET(*parser->next++))
			parser->tree->is_for_ascii = true;
	}
	return negated;
}

static RegexNode *
parse_character(Parser *parser)
{
	RegexNode *node = make_node(REGEX_CHARACTER);
	const char *start = parser->next;
	bool others = false;
	Span atom;

	if (take(parser, "."))
	{
		node->first = (CharSet){{PG_UINT64_MAX, PG_UINT64_MAX}, true};
		return node;
	}
	if (take(parser, "["))
		others = skip_bracket(parser);
	else if (take(parser, "\\"))
		skip_escape(parser);
	else if (is_one_of(*start, "*+?{"))
		parser->declined = true;
	else
		parser->next += pg_encoding_mblen(GetDatabaseEncoding(), start);
	if (parser->declined)
		return node;

	atom = span_make(start, (int) (parser->next - start));
	if (IS_HIGHBIT_SET(*start) && !(parser->flags & REG_ICASE))
	{
		node->literal = atom;
		others = true;
	}
	else if (atom.len == 1 && !(parser->flags & REG_ICASE))
		node->first.ascii[*start / 64] = UINT64CONST(1) << (*start % 64);
	else
		node->first = ascii_members(parser, atom);

	/* No text has a zero byte, so it may go where the set is the simplest. */
	node->first.others = others;
	node->first.ascii[0] |= others && node->literal.len == 0;
	return node;
}

static RegexNode *
parse_atom(Parser *parser)
{
	RegexNode *node;

	if (take(parser, "("))
	{
		node = parse_choice(parser, !take(parser, "?:"));
		parser->declined |= !take(parser, ")");
		return node;
	}
	node = make_node(REGEX_ANCHOR);
	if (take(parser, "^") || take(parser, "\\A"))
		node->anchor = "\\A";
	else if (take(parser, "$") || take(parser, "\\Z"))
		node->anchor = ANCHOR_AT_END;
	else
		return parse_character(parser);
	return node;
}

/* PostgreSQL has checked that a number here is at most 255. */
static int
parse_count(Parser *parser, int if_absent)
{
	char *end;
	int count;

	if (!is_one_of(*parser->next, "0123456789"))
		return if_absent;
	count = (int) strtol(parser->next, &end, 10);
	parser->next = end;
	return count;
}

/* Parse an atom, and its quantifier if it has one. */
static RegexNode *
parse_piece(Parser *parser)
{
	RegexNode *atom = parse_atom(parser);
	RegexNode *node;
	char quantifier = *parser->next;

	if (!is_one_of(quantifier, "*+?{"))
		return atom;
	parser->next++;

	node = make_node(REGEX_REPEAT);
	node->min = quantifier == '+';
	node->max = quantifier == '?' ? 1 : REPEAT_UNBOUNDED;
	if (quantifier == '{')
	{
		node->min = node->max = parse_count(parser, -1);
		if (take(parser, ","))
			node->max = parse_count(parser, REPEAT_UNBOUNDED);
		parser->declined |= !take(parser, "}");
	}
	parser->tree->has_lazy_repeat |= take(parser, "?");
	parser->declined |= node->min < 0 || node->max < 1 || atom->can_be_empty;

	node->parts = list_make1(atom);
	node->first = atom->first;
	node->can_be_empty = node->min == 0;
	node->ngroups = atom->ngroups;
	return node;
}

static RegexNode *
parse_sequence(Parser *parser)
{
	RegexNode *node = make_node(REGEX_SEQUENCE);

	while (!parser->declined && *parser->next != '\0' &&
		   !is_one_of(*parser->next, "|)"))
	{
		RegexNode *part = parse_piece(parser);

		node->parts = lappend(node->parts, part);
		if (node->can_be_empty)
			node->first = charset_union(node->first, part->first);
		node->can_be_empty &= part->can_be_empty;
		node->ngroups += part->ngroups;
	}
	return node;
}

static RegexNode *
parse_choice(Parser *parser, bool captures)
{
	RegexNode *node = make_node(REGEX_CHOICE);

	check_stack_depth();
	node->captures = captures;
	node->ngroups = captures;
	do
	{
		RegexNode *part = parse_sequence(parser);

		node->parts = lappend(node->parts, part);
		node->first = charset_union(node->first, part->first);
		node->can_be_empty |= part->can_be_empty;
		node->ngroups += part->ngroups;
	} while (take(parser, "|"));
	return node;
}

RegexTree *
regex_parse(Span pattern, bool any_case, Oid collation)
{
	Parser parser = {.flags = REG_ADVANCED | (any_case ? REG_ICASE : 0),
					 .collation = collation};
	regex_t regex;

	if (pattern.len > MAX_PATTERN_BYTES)
		return NULL;
	parser.next = pnstrdup(pattern.data, pattern.len);
	if (!compile_in_postgres(&parser, parser.next, &regex))
		return NULL;
	pg_regfree(&regex);

	parser.tree = palloc0(sizeof(RegexTree));
	parser.tree->is_for_ascii = any_case || GetDatabaseEncoding() != PG_UTF8;
	parser.tree->root = parse_choice(&parser, false);
	return parser.declined || *parser.next != '\0' ? NULL : parser.tree;
}
