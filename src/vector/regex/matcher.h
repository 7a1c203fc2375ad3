/*
 * matcher.h
 *		Finds what PostgreSQL's regular expressions find, but with PCRE2's JIT.
 */
#ifndef HIVEFDW_VECTOR_REGEX_MATCHER_H
#define HIVEFDW_VECTOR_REGEX_MATCHER_H

#include "text/span.h"

/* A longer subject is always left to PostgreSQL. */
#define MAX_SUBJECT_BYTES 16384

typedef struct Matcher Matcher;

/* What the caller needs to know of a match. */
typedef enum MatchDetail
{
	MATCH_EXISTENCE,
	MATCH_EXTENT,
	MATCH_GROUPS
} MatchDetail;

typedef enum MatchOutcome
{
	MATCH_NONE,
	MATCH_FOUND,
	MATCH_UNKNOWN /* the caller must ask PostgreSQL about this subject */
} MatchOutcome;

/*
 * Returns NULL unless the answers are sure to be PostgreSQL's.  The collation
 * must be deterministic.  The matcher lasts until "memory" is reset, and the
 * current context is left with garbage.
 */
extern Matcher *matcher_create(Span pattern, bool any_case, Oid collation,
							   MatchDetail detail, MemoryContext memory);

extern int matcher_group_count(const Matcher *matcher);

/* Find the first match in a valid text, from the byte at "start" on. */
extern MatchOutcome matcher_search(Matcher *matcher, Span subject,
								   bool is_ascii, int start);

/*
 * Returns a group of the last match, or all of it for 0.  The data is NULL if
 * the group took no part.
 */
extern Span matcher_group(const Matcher *matcher, Span subject, int group);

#endif /* HIVEFDW_VECTOR_REGEX_MATCHER_H */
