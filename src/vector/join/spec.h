/*
 * spec.h
 *		The description of a join of batches with the rows of a plan.
 *
 * The plan is the build side, whose rows go into a hash table.  The batches
 * are the probe side, and the left side of the join.  Expressions name a
 * column of the build side as INNER_VAR, by its place in the plan's output.
 */
#ifndef HIVEFDW_VECTOR_JOIN_SPEC_H
#define HIVEFDW_VECTOR_JOIN_SPEC_H

#include "nodes/execnodes.h"

#include "column/selection.h"

/* Takes joined rows.  While it runs, expressions can read both sides. */
typedef void (*JoinConsumer)(void *arg, const Selection *rows);

typedef struct JoinSpec
{
	JoinType type; /* inner, left, semi or anti */

	PlanState *build_plan;

	/* The join and its consumer read these columns.  They are sorted. */
	List *probe_attnums;

	/*
	 * Each hash clause is an OpExpr that passes join_can_hash().  Its first
	 * argument reads the probe side.  Its second is a column of the build
	 * side.
	 */
	List *hash_clauses;
	List *join_quals; /* rows match only if they pass these too */
	List *filter;	  /* is applied to the result of the join */

	JoinConsumer consumer;
	void *consumer_arg;
} JoinSpec;

/* Is a probe row that matches nothing a part of the result? */
static inline bool
join_keeps_unmatched(const JoinSpec *spec)
{
	return spec->type == JOIN_LEFT || spec->type == JOIN_ANTI;
}

/* The position, from 0, of the build side's column in a hash clause. */
static inline int
build_key_column(const OpExpr *clause)
{
	return lsecond_node(Var, clause->args)->varattno - 1;
}

#endif /* HIVEFDW_VECTOR_JOIN_SPEC_H */
