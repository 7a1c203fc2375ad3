/*
 * rank.h
 *		Integers that sort as values do, if less finely.
 *
 * A greater value never has a lower rank, whatever form either comes in.  So
 * only values of equal rank need to be compared in full.
 */
#ifndef HIVEFDW_RANK_H
#define HIVEFDW_RANK_H

#include "column/vector.h"

/* For rows that are not NULL.  Texts are ranked by their bytes. */
extern void rank_values(const Vector *vector, Oid typid, const Selection *rows,
						int64 *ranks);
extern int64 rank_numeric(const Vector *vector, int row);

#endif /* HIVEFDW_RANK_H */
