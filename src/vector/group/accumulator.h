/*
 * accumulator.h
 *		The running states behind aggregate functions.
 *
 * Several aggregates may draw on one accumulator, as sum(x) and avg(x) do.
 */
#ifndef HIVEFDW_VECTOR_GROUP_ACCUMULATOR_H
#define HIVEFDW_VECTOR_GROUP_ACCUMULATOR_H

#include "vector/expr/expr.h"
#include "vector/group/grouping.h"

typedef struct Accumulator Accumulator;

/* Rows on their way into the states of groups[row]. */
typedef struct AccumulatorInput
{
	GroupTable *table;
	char **groups;
	bool one_group;		   /* all rows are known to have the same */
	const Selection *rows; /* at least one, and none is NULL */
} AccumulatorInput;

typedef struct AccumulatorKind
{
	int state_size;

	/* May be NULL. */
	void (*setup)(Accumulator *accumulator, GroupLayout *layout);

	void (*add)(Accumulator *accumulator, const AccumulatorInput *input,
				const Vector *values);
	void (*merge)(Accumulator *accumulator, const AccumulatorInput *input,
				  char **sources);

	/* The result of the aggregate "aggfnoid". */
	Datum (*finish)(const Accumulator *accumulator, const char *group,
					Oid aggfnoid, bool *isnull);
} AccumulatorKind;

struct Accumulator
{
	const AccumulatorKind *kind;
	VectorExpr *arg;		   /* NULL for count(*) */
	VectorExpr *filter;		   /* or NULL */
	Oid distinct;			   /* the equality operator, for DISTINCT */
	Grouping *distinct_values; /* which collects them for DISTINCT */
	Oid collation;
	Oid typid;	/* of the argument */
	int offset; /* of its state in a group */

	/* For min and max. */
	Oid aggfnoid;
	bool is_max;
	FmgrInfo choose;
	int16 typlen;
	bool typbyval;
};

extern bool accumulator_is_supported(const Aggref *aggref);

/* It is for the caller to give it an offset, and then to call "setup". */
extern Accumulator *accumulator_create(Program *program, const Aggref *aggref);

/* Would the two always be in the same state? */
extern bool accumulators_are_same(const Accumulator *a, const Accumulator *b);

/* sum.c */
extern const AccumulatorKind count_accumulator;
extern const AccumulatorKind float_sum_accumulator;
extern const AccumulatorKind moments_accumulator;

/* exact_sum.c */
extern const AccumulatorKind exact_sum_accumulator;

/* extreme.c */
extern const AccumulatorKind *extreme_accumulator(Oid typid);

#endif /* HIVEFDW_VECTOR_GROUP_ACCUMULATOR_H */
