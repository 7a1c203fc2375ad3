/*
 * pipeline.h
 *		The description of all that one of our plan nodes does.
 *
 * A pipeline reads batches from one table and filters them.  It may then join
 * them to other tables, and it returns either rows or groups:
 *
 *		scan -> join -> ... -> join -> rows or groups
 *				 ^				^
 *			   build		  build			(child plans of the node)
 *
 * The planner fills in a Pipeline and the executor follows it.  In between it
 * travels inside a ForeignScan, whose layout only pipeline.c knows.
 *
 * Unless a comment says otherwise, each List holds expressions, whose Vars
 * name the columns of the scanned table and of the joined tables directly.
 */
#ifndef HIVEFDW_EXEC_PIPELINE_H
#define HIVEFDW_EXEC_PIPELINE_H

#include "nodes/plannodes.h"

typedef struct PipelineScan
{
	Oid relid;
	Oid userid;				/* InvalidOid stands for the current role */
	List *attnums;			/* all the columns that the pipeline reads */
	List *conditions;		/* in the order in which they are tested */
	List *prune_conditions; /* those that can also be tested on a path */

	/*
	 * A repeated scan fills a cache once it has read this many times
	 * ROWS_PER_PASS rows, or never if this is zero.  See repeat.c.
	 */
	int cache_after;
	int npolicies; /* the first so many conditions enforce row security */
} PipelineScan;

/*
 * The batches are the left side of the join, and probe a hash table of the
 * rows of a build plan.  That plan returns "build_vars", and after them any
 * keys that have to be computed.
 */
typedef struct PipelineJoin
{
	JoinType type;		/* inner, left, semi or anti */
	List *hash_clauses; /* the equalities that the hash table tests */
	List *join_quals;	/* the rest of ON */
	List *filter;		/* the part of WHERE that follows an outer join */

	List *build_vars;
	List *build_keys; /* each hash clause's column in the build plan, from 1 */
	List *probe_attnums; /* the scanned columns that are read from here on */
} PipelineJoin;

/*
 * The query's LIMIT and ORDER BY.  The Limit and the Sort stay in the plan, so
 * the scan only has to keep at least the rows that they would keep.
 */
typedef struct PipelineLimit
{
	List *counts; /* LIMIT, then OFFSET if any; NIL if there is no limit */
	List *sort_keys;
	List *sort_clauses; /* a SortGroupClause for each key */
	bool with_ties;
	List *checked; /* computed even for dropped rows, for their errors */
} PipelineLimit;

typedef struct PipelineRows
{
	List *attnums; /* the columns that the returned rows must have */
	PipelineLimit limit;
	bool has_ids; /* do they need a ctid? */

	/* Unless this is LCS_NONE, the scan locks them.  See row_lock.c. */
	LockClauseStrength lock_strength;
	LockWaitPolicy wait_policy;
} PipelineRows;

/* Each group is returned as a tuple of its keys and then its aggregates. */
typedef struct PipelineGroups
{
	List *keys;
	List *equalities; /* the OID of each key's equality operator */
	List *aggrefs;
	PipelineLimit limit; /* is used only if it has sort keys */
} PipelineGroups;

typedef enum PipelineOutput
{
	OUTPUT_ROWS,
	OUTPUT_GROUPS
} PipelineOutput;

typedef struct Pipeline
{
	PipelineScan scan;

	/*
	 * These are PipelineJoins, in the order in which a batch meets them.  A
	 * ForeignScan has room for one child plan, and so for one join.
	 */
	List *joins;

	PipelineOutput output; /* which of the next two applies */
	PipelineRows rows;
	PipelineGroups groups;
} Pipeline;

/* Store a pipeline in a plan node whose private fields are still empty. */
extern void pipeline_pack(const Pipeline *pipeline, ForeignScan *plan);

/* Get it back from a finished plan, or from any copy of one. */
extern Pipeline *pipeline_unpack(const ForeignScan *plan);

#endif /* HIVEFDW_EXEC_PIPELINE_H */
