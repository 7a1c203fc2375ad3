/*
 * moment.h
 *		The syntax of dates and times, in every spelling that we read.
 *
 * We cannot use PostgreSQL's own parsers.  They guess when given 01/02/03,
 * "today" or a template that only partly fits, and before version 16 they can
 * report bad input only by raising an error.
 */
#ifndef HIVEFDW_MOMENT_H
#define HIVEFDW_MOMENT_H

#include <stdint.h>

#include "text/span.h"

#define NANOS_PER_SECOND INT64_C(1000000000)

/* A Moment is a local date and time, with a time zone if the text had one. */
typedef struct Moment
{
	int64_t day;   /* from 2000-01-01 */
	int64_t nanos; /* from midnight */
	bool has_offset;
	int offset; /* seconds east of Greenwich */
	Span zone;	/* a name in place of an offset; or empty */
} Moment;

typedef enum MomentStatus
{
	MOMENT_OK,
	MOMENT_BAD_SYNTAX,
	MOMENT_OUT_OF_RANGE,
	MOMENT_AMBIGUOUS /* which number is the day, or which is the century? */
} MomentStatus;

/*
 * Parse a date that starts with its year or names its month.  A time may
 * follow.
 */
extern MomentStatus moment_parse(Span text, Moment *moment);

/* Parse a count of seconds or milliseconds since 1970, up to the year 9999. */
extern MomentStatus moment_parse_epoch(Span text, bool milliseconds,
									   Moment *moment);

/*
 * These parse as Hive 4 does.  Hive ignores any text after a date, so that
 * text is returned in *rest.
 */
extern MomentStatus moment_parse_hive_date(Span text, Moment *moment,
										   Span *rest);
extern MomentStatus moment_parse_hive_timestamp(Span text, Moment *moment);

/* A MomentPattern is the compiled form of a pattern that the user gave. */
typedef struct MomentPattern MomentPattern;

typedef enum PatternSyntax
{
	PATTERN_POSTGRES, /* a template of to_timestamp */
	PATTERN_JAVA	  /* a pattern of java.time, as in timestamp.formats */
} PatternSyntax;

/* Returns the number of bytes that the compiled form of this text needs. */
extern size_t moment_pattern_size(Span text);

/* Returns NULL, or a sentence on what is wrong with the text. */
extern const char *moment_pattern_compile(Span text, PatternSyntax syntax,
										  MomentPattern *pattern);

extern MomentStatus
moment_parse_pattern(Span text, const MomentPattern *pattern, Moment *moment);

#endif /* HIVEFDW_MOMENT_H */
