/*
 * rows.h
 *		Small helpers for working on the selected rows of a Vector.
 */
#ifndef HIVEFDW_ROWS_H
#define HIVEFDW_ROWS_H

#include "utils/datum.h"

#include "compat.h"
#include "column/vector.h"
#include "text/fast_number.h"

/* A form that no column has: FORM_DECIMAL with the integers of wide.h. */
#define FORM_WIDE ((VectorForm) (FORM_DATUM + 1))

/* Sets the int "row" to each selected row in turn. */
#define foreach_row(row, selection)                                           \
	for (const uint16 *next_ = (selection)->rows,                             \
					  *end_ = next_ + (selection)->count;                     \
		 next_ < end_ && ((row) = *next_, true); next_++)

static inline void
select_one(Selection *rows, int row)
{
	rows->count = 1;
	rows->rows[0] = (uint16) row;
}

static inline void
selection_copy(Selection *to, const Selection *from)
{
	to->count = from->count;
	memcpy(to->rows, from->rows, from->count * sizeof(uint16));
}

static inline bool
vector_is_null(const Vector *vector, int row)
{
	return vector->has_nulls && vector->nulls[row];
}

/*
 * The rows at which "vector" is not NULL: "rows" itself if that is all of
 * them, else "space", which may be the same.
 */
static inline const Selection *
select_not_null(const Vector *vector, const Selection *rows, Selection *space)
{
	const bool *nulls = vector->nulls;
	int count = 0;
	int row;

	if (!vector->has_nulls)
		return rows;
	foreach_row(row, rows)
	{
		space->rows[count] = (uint16) row;
		count += !nulls[row];
	}
	space->count = count;
	return space;
}

/* A padded text of under eight bytes, filled up with zeros. */
static inline uint64
load_short_text(Span text)
{
	return load_word(text.data) & ((UINT64CONST(1) << (8 * text.len)) - 1);
}

/* A value of type character(n), without the spaces that do not count. */
static inline Span
strip_padding(Span text)
{
	while (text.len >= 4 && memcmp(text.data + text.len - 4, "    ", 4) == 0)
		text.len -= 4;
	while (text.len > 0 && text.data[text.len - 1] == ' ')
		text.len--;
	return text;
}

/* As vector_datum(), but for FORM_WIDE too. */
extern Datum row_datum(const Vector *vector, int row, Oid typid);

/* The form in which values of a base type normally come. */
extern VectorForm form_of_type(Oid typid);

/* The bytes of a text Datum, not padded. */
static inline Span
datum_text(Datum datum)
{
	text *value = (text *) DatumGetPointer(datum);

	if (VARATT_IS_EXTENDED(value))
		value = DatumGetTextPP(datum);
	return span_make(VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value));
}

/* Of one that is passed by reference. */
static inline Size
datum_size(Datum datum, int16 typlen)
{
	return typlen == -1 ? VARSIZE_ANY(DatumGetPointer(datum)) :
						  datumGetSize(datum, false, typlen);
}

/* A Datum of a type that comes as FORM_INT or FORM_FLOAT, in that form. */
extern int64 datum_int(Datum datum, Oid typid);
extern double datum_float(Datum datum, Oid typid);

#endif /* HIVEFDW_ROWS_H */
