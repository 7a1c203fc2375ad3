/*
 * sniff.h
 *		Works out a file's delimiter and quoting from its first lines.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_SNIFF_H
#define HIVEFDW_FORMAT_DELIMITED_SNIFF_H

#include "format/delimited/layout.h"

typedef struct SampleRow
{
	int record; /* its number in the window */
	int line;	/* counts records but not comments, as option header does */
	int nfields;
	Span *fields; /* trimmed and unquoted */
} SampleRow;

/* This is the result of splitting the first lines in one way. */
typedef struct DialectTrial
{
	const TableDesc *table;
	const DelimitedOptions *options;
	List *added;	 /* the options to add for this way */
	SampleRow *rows; /* without blank lines and comments */
	int nrows;
	int nfields; /* the commonest width */
	int votes;	 /* how many rows have it */
	int score;

	bool is_accidental;	  /* the delimiter stands only within quotes */
	bool has_quoted;	  /* a field starts and ends with a quote */
	bool has_stray_quote; /* one has a quote, but is not quoted */
	bool has_quote_fault; /* one is neither quoted nor bare */
	bool has_hive_null;
	bool has_bare_empty;
	bool has_quoted_empty;
	bool has_spaced;   /* a space follows a delimiter */
	bool has_unspaced; /* anything else does, but a quote */
} DialectTrial;

/*
 * Returns the best trial for a window that is open at the start of a file.  If
 * two are equally good, it raises an error that names the option to set.
 */
extern DialectTrial *sniff_dialect(Window *window);

/* Raise an error that says "cannot tell <question> in file ...". */
extern void refuse_to_guess(const TableFile *file, const char *question,
							const char *hint);

#endif /* HIVEFDW_FORMAT_DELIMITED_SNIFF_H */
