/*
 * view.h
 *		A table's directory as the current transaction should see it.
 *
 * Opening a view checks the directory's table_id, finishes work that others
 * committed but did not publish, and keeps commits on the table out until the
 * view is closed.  Never used in a parallel worker.
 */
#ifndef HIVEFDW_VIEW_H
#define HIVEFDW_VIEW_H

#include "table/table.h"
#include "warehouse/spellings.h"

typedef struct DirectoryView DirectoryView;

extern DirectoryView *view_open(const TableDesc *table, Store *store);

/*
 * The StoreEntries that the location names: one directory, one file, or the
 * matches of a glob.  It is an error if there are none.
 */
extern List *view_roots(DirectoryView *view);

/*
 * The StoreEntries of such a directory or one below it, without hidden
 * names, with this transaction's own additions and removals applied.  The path
 * of a file that is still staged is where it lies now; its name is the one
 * that it will be published under.
 */
extern List *view_list(DirectoryView *view, const char *directory);

/*
 * The names of the subdirectories that may be spellings of "usual"; the caller
 * checks each.  If "respelling" is NULL, that is all of them.  Otherwise the
 * directory is not listed each time, and one that another program has made
 * under an unusual name is missed until the transaction next lists it.
 */
extern List *view_find(DirectoryView *view, const char *directory,
					   const Respelling *respelling, const char *usual);

/* Says which directories, as paths, are going to be listed next, in order. */
extern void view_prefetch(DirectoryView *view, List *directories);

/*
 * The view of a table that we write to holds its listing lock.  A caller that
 * can do with a part of a commit may let go of it early and go on listing.
 */
extern bool view_is_locked(const DirectoryView *view);
extern void view_unlock(DirectoryView *view);

extern void view_close(DirectoryView *view);

/* False also if the location is missing. */
extern bool table_has_files(const TableDesc *table, Store *store);

#endif /* HIVEFDW_VIEW_H */
