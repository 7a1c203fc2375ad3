/*
 * vector.h
 *		One column of a batch of rows, in a form that is quick to compute on.
 */
#ifndef HIVEFDW_COLUMN_VECTOR_H
#define HIVEFDW_COLUMN_VECTOR_H

#include "text/span.h"

#define BATCH_ROWS 1024

/* Row numbers within a batch, in ascending order. */
typedef struct Selection
{
	int count;
	uint16 rows[BATCH_ROWS];
} Selection;

extern void select_first(Selection *rows, int count);
extern bool selection_is_subset(const Selection *part, const Selection *whole);

/*
 * The form follows from the type (a domain's base type), except that a numeric
 * column comes as FORM_DATUM for any batch in which a value is not finite or
 * does not fit.
 */
typedef enum VectorForm
{
	FORM_INT,	  /* boolean, integers, date, timestamp, timestamptz */
	FORM_FLOAT,	  /* double precision; real, widened */
	FORM_DECIMAL, /* numeric, as ints[row] / 10^scale */
	FORM_TEXT,	  /* text, varchar, char (padded); valid, server encoding */
	FORM_DATUM	  /* everything else */
} VectorForm;

/* A FORM_DECIMAL value read from a file is below 10^18, as is 10^scale. */
#define DECIMAL_DIGITS 18

/*
 * The arrays are indexed by row number, and hold something only at the rows
 * that were asked for.  A NULL row holds zero, or an empty string.  Text obeys
 * the padding rule.
 */
typedef struct Vector
{
	VectorForm form;
	bool has_nulls; /* if not, "nulls" need not be filled in */
	bool uniform;	/* all rows are known to hold the same value */
	bool *nulls;
	union
	{
		int64 *ints;
		double *floats;
		Span *texts;
		Datum *datums;
	};

	/*
	 * FORM_DECIMAL.  PostgreSQL keeps with each numeric the number of digits
	 * to show after the point.  That is "dscale", unless it varies by row and
	 * "dscales" is set.  It may be more or less than "scale".
	 */
	int scale;
	int dscale;
	uint8 *dscales;
} Vector;

static inline int
vector_dscale(const Vector *vector, int row)
{
	return vector->dscales != NULL ? vector->dscales[row] : vector->dscale;
}

/* A row that is not NULL, as a Datum of the given base type. */
extern Datum vector_datum(const Vector *vector, int row, Oid base_typid);

/* value / 10^scale as a numeric that shows "dscale" digits after the point. */
extern Datum decimal_datum(int64 value, int scale, int dscale);

#endif /* HIVEFDW_COLUMN_VECTOR_H */
