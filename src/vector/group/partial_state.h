/*
 * partial_state.h
 *		Transition states in the form that a Finalize Aggregate takes.
 */
#ifndef HIVEFDW_VECTOR_GROUP_PARTIAL_STATE_H
#define HIVEFDW_VECTOR_GROUP_PARTIAL_STATE_H

/* For avg and the variances of floats. */
extern Datum moments_state(double count, double sum, double squares);

/* For avg of smallint and integer. */
extern Datum small_average_state(int64 count, int64 sum);

/* For sum and avg of bigint or numeric.  "sum" is a numeric in both cases. */
extern Datum serialized_sum_state(Oid typid, int64 count, Datum sum);

#endif /* HIVEFDW_VECTOR_GROUP_PARTIAL_STATE_H */
