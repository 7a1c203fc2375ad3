/*
 * routines.h
 *		Declares the FormatRoutine of each format.
 */
#ifndef HIVEFDW_FORMAT_ROUTINES_H
#define HIVEFDW_FORMAT_ROUTINES_H

#include "format/format.h"

#define FORMAT(routine) extern const FormatRoutine routine;
#include "format/format_list.h"
#undef FORMAT

#endif /* HIVEFDW_FORMAT_ROUTINES_H */
