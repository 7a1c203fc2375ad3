/*
 * printable.h
 *		Makes bytes from a file or a directory fit to send to a client.
 */
#ifndef HIVEFDW_VALUE_PRINTABLE_H
#define HIVEFDW_VALUE_PRINTABLE_H

#include "text/span.h"

/* Invalid bytes and control characters become \xNN; "..." marks a cut. */
extern char *printable_text(Span text, int limit);

/* The same for a path, which is left alone if it is valid text. */
extern const char *printable_path(const char *path);

#endif /* HIVEFDW_VALUE_PRINTABLE_H */
