/*
 * flat_files.h
 *		A list of TableFiles in a form that can be in shared memory.
 */
#ifndef HIVEFDW_SCAN_FLAT_FILES_H
#define HIVEFDW_SCAN_FLAT_FILES_H

#include "listing/listing.h"

extern Size files_serialized_size(List *files);
extern void files_serialize(List *files, char *memory);
extern List *files_restore(char *memory);

#endif /* HIVEFDW_SCAN_FLAT_FILES_H */
