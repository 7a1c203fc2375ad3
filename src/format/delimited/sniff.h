/*
 * sniff.h
 *		Works out from a file's first lines the options that were not given.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_SNIFF_H
#define HIVEFDW_FORMAT_DELIMITED_SNIFF_H

#include "listing/listing.h"

typedef struct Sniffed
{
	List *options; /* DefElems to add; without "header" */
	int nfields;

	/* The header's fields in UTF-8, some perhaps empty; or NULL. */
	Span *names;
	int header_lines; /* the header's, and those above it */
} Sniffed;

/*
 * Returns NULL for a file with nothing in it.  Where the file can be read in
 * two ways, raises an error that names the option to set.
 */
extern Sniffed *sniff_file(const TableDesc *table, Store *store,
						   const TableFile *file);

#endif /* HIVEFDW_FORMAT_DELIMITED_SNIFF_H */
