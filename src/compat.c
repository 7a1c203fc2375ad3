/*
 * compat.c
 *		Lets a library that was built with the headers of one minor release
 *		load into the server of an earlier one.
 *
 * Debian offers the headers of its latest minor releases only, so they are
 * often newer than the server that is installed.  The members of structs that
 * we use keep their places within a major version.  But a minor release may
 * make a macro or an inline function call something that earlier servers lack,
 * and the library would then fail to load.
 *
 * This file defines each such function.  The library does not export it, so
 * our own calls arrive here and dlsym() still finds the server's, if there is
 * one.  If there is none, we do what the earlier headers did.  The Makefile
 * loads the library into the server's program after linking it, which shows
 * any function that is missing here.
 */
#include "postgres.h"

#include <dlfcn.h>

#include "access/htup_details.h"
#include "fmgr.h"

#define NOT_EXPORTED __attribute__((visibility("hidden")))

/*
 * In 15.20, though not in 15.18, a composite value carries the version of its
 * type.
 */
#ifdef HEAP_IS_DATUM

NOT_EXPORTED HeapTupleHeader
DatumGetHeapTupleHeader(Datum t)
{
	static bool looked_up = false;
	static HeapTupleHeader (*in_server)(Datum);

	if (!looked_up)
	{
		in_server = dlsym(RTLD_DEFAULT, "DatumGetHeapTupleHeader");
		looked_up = true;
	}
	if (in_server != NULL)
		return in_server(t);
	return (HeapTupleHeader) PG_DETOAST_DATUM(t);
}

/* heap_getattr() calls this for a value that carries a version. */
NOT_EXPORTED void
heap_datum_check(HeapTupleHeader tup, TupleDesc tupleDesc)
{
	static bool looked_up = false;
	static void (*in_server)(HeapTupleHeader, TupleDesc);

	if (!looked_up)
	{
		in_server = dlsym(RTLD_DEFAULT, "heap_datum_check");
		looked_up = true;
	}
	if (in_server != NULL)
		in_server(tup, tupleDesc);
}

#endif /* HEAP_IS_DATUM */
