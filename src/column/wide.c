/*
 * wide.c
 *		Decimals that need more than 64 bits, as nearly all quotients do.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "column/wide.h"

Datum
wide_datum(Wide value, int scale, int dscale)
{
	char digits[WIDE_DIGITS + 2];
	char *first = digits + sizeof(digits) - 1;
	Datum exact;

	if (value == (int64) value && scale <= DECIMAL_DIGITS)
		return decimal_datum((int64) value, scale, dscale);

	*first = '\0';
	for (WideMagnitude rest = wide_magnitude(value); rest > 0; rest /= 10)
		*--first = (char) ('0' + rest % 10);
	exact = DirectFunctionCall3(
		numeric_in,
		CStringGetDatum(
			psprintf("%s0%se-%d", value < 0 ? "-" : "", first, scale)),
		ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	return DirectFunctionCall2(numeric_round, exact, Int32GetDatum(dscale));
}
