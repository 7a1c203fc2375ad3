/*
 * print.h
 *		Prints numbers, dates and times so that PostgreSQL and Hive read them.
 *
 * Each function writes at "out", adds no NUL, and returns the end of the text.
 * It may scribble on bytes beyond that end, within the room stated.
 */
#ifndef HIVEFDW_PRINT_H
#define HIVEFDW_PRINT_H

#include <stdbool.h>
#include <stdint.h>

/* This much room is enough for any value but a decimal. */
#define PRINT_ROOM 40

/* We print dates in the years 1 to 9999.  These count days from 2000-01-01. */
#define PRINT_FIRST_DAY (-730119)
#define PRINT_LAST_DAY 2921939

#define PRINT_DAY_USECS INT64_C(86400000000)

/* This describes a decimal number as PostgreSQL's numeric stores it. */
typedef struct NumericDigits
{
	bool negative;
	int weight; /* the first digit counts 10000^weight */
	int scale;	/* decimal digits to show after the point */
	int ndigits;
	const char *digits; /* 16 bits each, base 10000, not aligned */
} NumericDigits;

extern char *print_integer(char *out, int64_t value);
extern char *print_decimal(char *out, const NumericDigits *decimal);

/*
 * The value must lie in the years above.  A fraction gets no trailing zeros.
 */
extern char *print_date(char *out, int32_t days);
extern char *print_timestamp(char *out, int64_t microseconds);

/* The time may be 24:00:00 at most. */
extern char *print_time(char *out, uint64_t microseconds);

extern char *print_uuid(char *out, const unsigned char bytes[16]);

static inline int
print_decimal_room(const NumericDigits *decimal)
{
	return PRINT_ROOM + decimal->scale +
		   (decimal->weight > 0 ? 4 * decimal->weight : 0);
}

static inline bool
print_takes_date(int32_t days)
{
	return days >= PRINT_FIRST_DAY && days <= PRINT_LAST_DAY;
}

static inline bool
print_takes_timestamp(int64_t microseconds)
{
	return microseconds >= PRINT_FIRST_DAY * PRINT_DAY_USECS &&
		   microseconds < (PRINT_LAST_DAY + 1) * PRINT_DAY_USECS;
}

#endif /* HIVEFDW_PRINT_H */
