/*
 * guess_type.h
 *		Finds the narrowest type that holds a sample of values without loss.
 */
#ifndef HIVEFDW_VALUE_GUESS_TYPE_H
#define HIVEFDW_VALUE_GUESS_TYPE_H

#include "table/table.h"

typedef struct TypeGuess TypeGuess;

/* "column" says how numbers and dates are spelled; its type is not used. */
extern TypeGuess *type_guess_create(const TableDesc *table,
									const ColumnDesc *column);

extern void type_guess_add(TypeGuess *guess, Span text);

/* The result is text if there is any doubt, or if there was no value. */
extern Oid type_guess_result(const TypeGuess *guess);

#endif /* HIVEFDW_VALUE_GUESS_TYPE_H */
