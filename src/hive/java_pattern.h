/*
 * java_pattern.h
 *		Rewrites one of Java's regular expressions for PCRE2.
 */
#ifndef HIVEFDW_HIVE_JAVA_PATTERN_H
#define HIVEFDW_HIVE_JAVA_PATTERN_H

#include "text/span.h"

/* Raises an error for a construct that would mean something else. */
extern Span java_pattern_to_pcre(Span pattern);

#endif /* HIVEFDW_HIVE_JAVA_PATTERN_H */
