/*
 * options.h
 *		Reading the value of an option.
 *
 * Each function takes a list of DefElems and an option's name, and raises an
 * error if the value is not one of its kind.
 */
#ifndef HIVEFDW_OPTIONS_H
#define HIVEFDW_OPTIONS_H

#include "nodes/pg_list.h"

#include "text/span.h"

/* All the validator's checks, for an object of the given catalog. */
extern void validate_options(List *options, Oid catalog);

/* As given; NULL if it is not. */
extern char *option_string(List *options, const char *name);

/* False if not given. */
extern bool option_bool(List *options, const char *name);

/* A count from 0 to "max". */
extern int64 option_count(List *options, const char *name, int64 max,
						  int64 otherwise);

/* An index into "choices", which ends with NULL; 0 if not given. */
extern int option_choice(List *options, const char *name,
						 const char *const *choices);

/* The items between commas, without the spaces round them. */
extern List *option_list(List *options, const char *name);

/* In UTF-8; data is NULL if not given. */
extern Span option_text(List *options, const char *name);

/*
 * The same with \t, \ooo, \xHH, \uXXXX and \\ decoded.  Any other backslash
 * stands for itself.  "encoding" is that of the files, as in TableDesc.
 */
extern Span option_bytes(List *options, const char *name,
						 const char *encoding);

/* The reverse: text that option_bytes() reads as these bytes. */
extern char *option_spell_bytes(Span bytes);

/* iconv's name for the encoding; NULL for UTF-8, or if not given. */
extern char *option_encoding(List *options, const char *name);

extern List *option_append(List *options, const char *name, const char *value);

/* Replaces the option of that name.  A NULL value removes it. */
extern List *option_set(List *options, const char *name, const char *value);

/* Does not return.  "hint" is a sentence, or NULL. */
extern void option_invalid(List *options, const char *name, const char *hint);

#endif /* HIVEFDW_OPTIONS_H */
