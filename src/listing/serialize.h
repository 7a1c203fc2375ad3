/*
 * serialize.h
 *		A flat form of a listing, in which the leader hands it to workers.
 */
#ifndef HIVEFDW_LISTING_SERIALIZE_H
#define HIVEFDW_LISTING_SERIALIZE_H

#include "listing/table_file.h"

/* "files" is a List of TableFiles.  The space needs no alignment. */
extern Size listing_serialized_size(const List *files);
extern void listing_serialize(const List *files, char *space);

/*
 * Returns the TableFiles in the same order.  Their strings stay in "space",
 * which must therefore outlive them.
 */
extern List *listing_restore(const TableDesc *table, char *space);

#endif /* HIVEFDW_LISTING_SERIALIZE_H */
