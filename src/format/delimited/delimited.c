/*
 * delimited.c
 *		The formats text, csv and opencsv.
 */
#include "postgres.h"

#include "format/delimited/options.h"
#include "format/format.h"

static bool
delimited_binds_by_name(const TableDesc *table)
{
	return delimited_options(table)->header_match;
}

const FormatRoutine delimited_format = {
	.names = delimited_format_names,
	.options = delimited_valid_options,
	.parse_options = delimited_parse_options,
	.binds_by_name = delimited_binds_by_name,
};
