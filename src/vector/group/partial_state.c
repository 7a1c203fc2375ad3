/*
 * partial_state.c
 *		Transition states in the form that a Finalize Aggregate takes.
 *
 * The state of count, min, max and the other sums is simply their result.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "libpq/pqformat.h"
#include "utils/array.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "vector/group/partial_state.h"

/* These are the signs that numeric_send() gives to special values. */
#define SIGN_NAN 0xC000
#define SIGN_INFINITY 0xD000
#define SIGN_MINUS_INFINITY 0xF000

static Datum
array_of(Datum *elements, int count, Oid typid)
{
	return PointerGetDatum(construct_array(elements, count, typid, 8,
										   FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

Datum
moments_state(double count, double sum, double squares)
{
	Datum elements[] = {Float8GetDatum(count), Float8GetDatum(sum),
						Float8GetDatum(squares)};

	return array_of(elements, lengthof(elements), FLOAT8OID);
}

Datum
small_average_state(int64 count, int64 sum)
{
	Datum elements[] = {Int64GetDatum(count), Int64GetDatum(sum)};

	return array_of(elements, lengthof(elements), INT8OID);
}

/*
 * This writes what int8_avg_serialize() and numeric_avg_serialize() write.
 * They have the sum as numeric_send() does, but with a header of wider fields.
 */
Datum
serialized_sum_state(Oid typid, int64 count, Datum sum)
{
	bytea *sent = DatumGetByteaP(DirectFunctionCall1(numeric_send, sum));
	StringInfoData in = {.data = VARDATA(sent),
						 .len = (int) (VARSIZE(sent) - VARHDRSZ)};
	int ndigits = (int) pq_getmsgint(&in, 2);
	int weight = (int16) pq_getmsgint(&in, 2);
	int sign = (int) pq_getmsgint(&in, 2);
	int dscale = (int) pq_getmsgint(&in, 2);
	bool is_finite = sign < SIGN_NAN;
	StringInfoData out;

	/* Special values are only counted, and one outweighs all the others. */
	if (!is_finite)
		count = weight = dscale = 0;

	pq_begintypsend(&out);
	pq_sendint64(&out, count);
	pq_sendint32(&out, ndigits);
	pq_sendint32(&out, weight);
	pq_sendint32(&out, is_finite ? sign : 0);
	pq_sendint32(&out, dscale);
	pq_sendbytes(&out, in.data + in.cursor, in.len - in.cursor);
	if (typid == NUMERICOID)
	{
		/* The greatest scale and its count matter only in a moving window. */
		pq_sendint32(&out, dscale);
		pq_sendint64(&out, count);
		pq_sendint64(&out, sign == SIGN_NAN);
		pq_sendint64(&out, sign == SIGN_INFINITY);
		pq_sendint64(&out, sign == SIGN_MINUS_INFINITY);
	}
	return PointerGetDatum(pq_endtypsend(&out));
}
