/*
 * lifecycle.h
 *		Gives a managed table its directory, and takes it away again.
 *
 * The caller must check privileges.  A function that returns a string returns
 * the location that the table must store, which can differ from the one that
 * it asked for.
 */
#ifndef HIVEFDW_LIFECYCLE_H
#define HIVEFDW_LIFECYCLE_H

#include "table/table.h"
#include "warehouse/note.h"

/*
 * Makes a directory in the warehouse.  "table_id" is NULL for an external
 * table.
 */
extern char *lifecycle_create(const TableDesc *table, const char *table_id);

/* Takes over the directory at the table's location, making it if need be. */
extern char *lifecycle_claim(const TableDesc *table, const char *table_id);

/* Finds the directory of a new table that came with a table_id. */
extern char *lifecycle_restore(const TableDesc *table);

/* Makes the table its directory's owner, whoever that was before. */
extern char *lifecycle_adopt(const TableDesc *table);

/* Makes an external table's directory.  Returns false if it was there. */
extern bool lifecycle_make_location(const TableDesc *table);

/* Gives up the directory of a managed table that becomes external. */
extern void lifecycle_release(const TableDesc *table);

/*
 * Arranges for the directory to go at commit, or warns and returns false.  The
 * caller has filled in the note's names, owner and SQL.
 */
extern bool lifecycle_drop(const TableDesc *table, TrashNote *note);

#endif /* HIVEFDW_LIFECYCLE_H */
