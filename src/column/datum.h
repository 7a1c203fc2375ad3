/*
 * datum.h
 *		Reading the Datums that PostgreSQL hands to us.
 *
 * A varlena from a heap table, a parameter or a function may be compressed,
 * stored out of line or expanded.  We call it "flat" if it is none of these:
 * its bytes are then all that there is to it, so it can be copied, measured,
 * written to a file and shared by several readers.  A flat varlena may still
 * have a short header, so equal values need not have equal bytes.
 */
#ifndef HIVEFDW_COLUMN_DATUM_H
#define HIVEFDW_COLUMN_DATUM_H

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/datum.h"

#include "text/span.h"

static inline bool
varlena_is_flat(Datum value)
{
	return !VARATT_IS_COMPRESSED(DatumGetPointer(value)) &&
		   !VARATT_IS_EXTERNAL(DatumGetPointer(value));
}

/* Returns the value itself if it is flat, and otherwise a palloc'd copy. */
static inline Datum
varlena_flatten(Datum value)
{
	if (likely(varlena_is_flat(value)))
		return value;
	return PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
}

/* Returns the contents of any varlena.  They do not obey the padding rule. */
static inline Span
varlena_span(Datum value)
{
	const char *flat = DatumGetPointer(varlena_flatten(value));

	return span_make(VARDATA_ANY(flat), (int) VARSIZE_ANY_EXHDR(flat));
}

/* Returns the size of a flat value that is passed by reference. */
static inline Size
datum_size(Datum value, int16 typlen)
{
	if (typlen != -1)
		return datumGetSize(value, false, typlen);
	Assert(varlena_is_flat(value));
	return VARSIZE_ANY(DatumGetPointer(value));
}

/* Widen a value of a base type that vectors hold in FORM_INT. */
static inline int64
datum_int(Datum value, Oid typid)
{
	switch (typid)
	{
		case BOOLOID:
			return DatumGetBool(value);
		case INT2OID:
			return DatumGetInt16(value);
		case INT4OID:
		case DATEOID:
			return DatumGetInt32(value);
		default:
			return DatumGetInt64(value);
	}
}

/* Widen a value of a base type that vectors hold in FORM_FLOAT. */
static inline double
datum_float(Datum value, Oid typid)
{
	return typid == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
}

#endif /* HIVEFDW_COLUMN_DATUM_H */
