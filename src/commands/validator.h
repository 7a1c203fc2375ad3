/*
 * validator.h
 *		Checks the names and values of options.
 */
#ifndef HIVEFDW_COMMANDS_VALIDATOR_H
#define HIVEFDW_COMMANDS_VALIDATOR_H

#include "nodes/pg_list.h"

/* Check the options of an object that lives in the given catalog. */
extern void validate_options(List *options, Oid catalog);

#endif /* HIVEFDW_COMMANDS_VALIDATOR_H */
