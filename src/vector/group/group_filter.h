/*
 * group_filter.h
 *		Applies HAVING and top-N to finished groups, a batch at a time.
 *
 * This is only a filter.  The executor tests HAVING again on the groups that
 * pass, and the Sort and the Limit above the scan do the rest.
 */
#ifndef HIVEFDW_VECTOR_GROUP_GROUP_FILTER_H
#define HIVEFDW_VECTOR_GROUP_GROUP_FILTER_H

#include "vector/group/aggregate.h"

typedef struct GroupFilter GroupFilter;

/*
 * In all expressions, the keys and then the aggregates are the columns of
 * INNER_VAR.  None may have effects.
 */
typedef struct GroupFilterSpec
{
	TupleDesc columns;
	List *having;
	List *sort_keys;	/* NIL if there is no top-N */
	List *sort_clauses; /* a SortGroupClause for each key */
	bool with_ties;
	List *checked; /* computed even for dropped groups, for their errors */
} GroupFilterSpec;

/* The filter needs a Program of its own. */
extern GroupFilter *group_filter_create(Program *program,
										Aggregation *aggregation,
										const GroupFilterSpec *spec);

/* Start, or start again.  "limit" is as for topn_start(). */
extern void group_filter_start(GroupFilter *filter, int64 limit);

/* Returns the next group that may be needed, or NULL at the end. */
extern const char *group_filter_next(GroupFilter *filter);

#endif /* HIVEFDW_VECTOR_GROUP_GROUP_FILTER_H */
