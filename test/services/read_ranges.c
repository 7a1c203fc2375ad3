/*
 * read_ranges.c
 *		Makes store_read_ranges() callable from SQL, for t/ranges.pl.
 */
#include "postgres.h"

#include "foreign/foreign.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "storage/store.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(read_ranges);

/*
 * read_ranges(path text, ranges bigint[]) returns bytea
 *
 * The array holds an offset and a size for each range.  The result is their
 * bytes, joined in the order given.
 */
Datum
read_ranges(PG_FUNCTION_ARGS)
{
	char *path = text_to_cstring(PG_GETARG_TEXT_PP(0));
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(1);
	const int64 *numbers = (const int64 *) ARR_DATA_PTR(array);
	int nranges = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) / 2;
	StoreRange *ranges = palloc(nranges * sizeof(StoreRange));
	Store *store =
		store_open(path, get_foreign_server_oid("hive", false), GetUserId());
	size_t total = 0;
	bytea *result;
	char *next;

	for (int i = 0; i < nranges; i++, numbers += 2)
	{
		ranges[i].offset = numbers[0];
		ranges[i].size = numbers[1];
		total += ranges[i].size;
	}
	result = palloc0(VARHDRSZ + total);
	SET_VARSIZE(result, VARHDRSZ + total);
	next = VARDATA(result);
	for (int i = 0; i < nranges; i++)
	{
		ranges[i].buffer = next;
		next += ranges[i].size;
	}

	store_read_ranges(store, store_stat(store, path), ranges, nranges);
	PG_RETURN_BYTEA_P(result);
}
