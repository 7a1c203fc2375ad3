/*
 * jsonb_string.h
 *		Wraps text as a string for jsonb.
 */
#ifndef HIVEFDW_VALUE_JSONB_STRING_H
#define HIVEFDW_VALUE_JSONB_STRING_H

#include "utils/jsonb.h"

#include "text/span.h"

/* The text must be in the server's encoding.  It is not copied. */
static inline JsonbValue
jsonb_string(Span text)
{
	return (JsonbValue){
		.type = jbvString,
		.val.string = {.len = text.len, .val = unconstify(char *, text.data)}};
}

#endif /* HIVEFDW_VALUE_JSONB_STRING_H */
