/*
 * vector.c
 *		Selections of rows, and from the forms of a vector back to Datums.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "column/vector.h"
#include "column/decimal.h"

void
select_first(Selection *rows, int count)
{
	uint16 row = 0;

	for (int i = 0; i < count; i++)
		rows->rows[i] = row++;
	rows->count = count;
}

bool
selection_is_subset(const Selection *part, const Selection *whole)
{
	bool is_member[BATCH_ROWS];
	bool all = true;

	if (part->count >= whole->count)
		return part->count == whole->count &&
			   memcmp(part->rows, whole->rows, part->count * sizeof(uint16)) ==
				   0;

	/* The usual way to fail: a batch is being gone through in slices. */
	if (part->count > 0 && part->rows[0] > whole->rows[whole->count - 1])
		return false;

	/* Merging the two would take a branch that cannot be predicted. */
	for (int i = 0; i < part->count; i++)
		is_member[part->rows[i]] = false;
	for (int i = 0; i < whole->count; i++)
		is_member[whole->rows[i]] = true;
	for (int i = 0; i < part->count; i++)
		all &= is_member[part->rows[i]];
	return all;
}

Datum
decimal_datum(int64 value, int scale, int dscale)
{
	char *result = palloc(DECIMAL_DATUM_SIZE);

	build_numeric(result, value, scale, dscale);
	return PointerGetDatum(result);
}

Datum
vector_datum(const Vector *vector, int row, Oid base_typid)
{
	switch (vector->form)
	{
		case FORM_INT:
			if (base_typid == INT8OID || base_typid == TIMESTAMPOID ||
				base_typid == TIMESTAMPTZOID)
				return Int64GetDatum(vector->ints[row]);
			return Int32GetDatum((int32) vector->ints[row]);
		case FORM_FLOAT:
			if (base_typid == FLOAT4OID)
				return Float4GetDatum((float4) vector->floats[row]);
			return Float8GetDatum(vector->floats[row]);
		case FORM_DECIMAL:
			return decimal_datum(vector->ints[row], vector->scale,
								 vector_dscale(vector, row));
		case FORM_TEXT:
			return PointerGetDatum(cstring_to_text_with_len(
				vector->texts[row].data, vector->texts[row].len));
		case FORM_DATUM:
			break;
	}
	return vector->datums[row];
}
