/*
 * rows.c
 *		Between Datums and the forms of a Vector.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"

#include "compat.h"
#include "vector/rows.h"
#include "vector/kernels/wide.h"

Datum
row_datum(const Vector *vector, int row, Oid typid)
{
	if (vector->form == FORM_WIDE)
		return wide_datum(wide_at(vector, row), vector->scale,
						  vector_dscale(vector, row));
	return vector_datum(vector, row, typid);
}

VectorForm
form_of_type(Oid typid)
{
	switch (typid)
	{
		case BOOLOID:
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case DATEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return FORM_INT;
		case FLOAT4OID:
		case FLOAT8OID:
			return FORM_FLOAT;
		case NUMERICOID:
			return FORM_DECIMAL;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
			return FORM_TEXT;
		default:
			return FORM_DATUM;
	}
}

int64
datum_int(Datum datum, Oid typid)
{
	switch (typid)
	{
		case BOOLOID:
			return DatumGetBool(datum);
		case INT2OID:
			return DatumGetInt16(datum);
		case INT4OID:
		case DATEOID:
			return DatumGetInt32(datum);
		default:
			return DatumGetInt64(datum);
	}
}

double
datum_float(Datum datum, Oid typid)
{
	return typid == FLOAT4OID ? DatumGetFloat4(datum) : DatumGetFloat8(datum);
}
