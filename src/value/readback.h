/*
 * readback.h
 *		Refusing what would not be read back as it was written.
 */
#ifndef HIVEFDW_VALUE_READBACK_H
#define HIVEFDW_VALUE_READBACK_H

#include "value/read.h"
#include "value/print.h"

/* "why" completes "The value ..."; "hint" is a sentence. */
extern void refuse_value(Speller *speller, Datum value, bool isnull,
						 const char *why, const char *hint);

/* Gives "text" to the reader, and refuses the value unless it comes back. */
extern void check_read_back(Speller *speller, ValueReader *reader, Span text,
							bool quoted, Datum value, bool isnull);

#endif /* HIVEFDW_VALUE_READBACK_H */
