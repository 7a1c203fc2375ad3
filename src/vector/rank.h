/*
 * rank.h
 *		Integers that sort as values do, though they tell fewer of them apart.
 *
 * A greater value never has a lower rank, whatever form either comes in.  So
 * only values of equal rank need to be compared in full.
 */
#ifndef HIVEFDW_VECTOR_RANK_H
#define HIVEFDW_VECTOR_RANK_H

#include "column/vector.h"

/*
 * Set ranks[row] for rows that are not NULL.  Texts are ranked by their first
 * bytes, which agrees only with the C collation.  Without a valid type, every
 * rank is 0.
 */
extern void rank_values(const Vector *vector, Oid typid, const Selection *rows,
						int64 *ranks);
extern int64 rank_numeric(const Vector *vector, int row);

#endif /* HIVEFDW_VECTOR_RANK_H */
