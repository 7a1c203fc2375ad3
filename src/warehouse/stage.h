/*
 * stage.h
 *		Changes to a table's files that take effect if the transaction commits.
 *
 * An operation is one statement's work on one table.  Its own transaction sees
 * the files that it wrote from stage_end() on, and its other changes at once;
 * a rollback to an earlier savepoint undoes them.  Nothing is flushed until
 * commit, so operations are cheap.  An error needs no cleanup from the caller.
 *
 * A partition is a relative path as it is spelled on disk, such as "a=1/b=2",
 * or "" for the location itself.
 */
#ifndef HIVEFDW_STAGE_H
#define HIVEFDW_STAGE_H

#include "table/table.h"

typedef struct StageOperation StageOperation;

/*
 * Begins an operation.  This refuses an external table that is not writable,
 * and a managed one that does not own its directory.  With "removes" it
 * refuses every external table, and the caller must hold AccessExclusiveLock.
 * "userid" chooses the user mapping.
 */
extern StageOperation *stage_begin(const TableDesc *table, Oid userid,
								   bool removes);

/* This removes, and also accepts an external table with writable 'overwrite'.
 */
extern StageOperation *stage_begin_overwrite(const TableDesc *table,
											 Oid userid);

/*
 * Begins a new file, to be published under a unique name that starts with
 * WRITTEN_FILE_PREFIX and ends with "extension" (".csv.gz", or "").  Names
 * sort in the order in which they were made.  The writer lives in the current
 * memory context, and the caller must end it before stage_end().
 */
extern StoreWriter *stage_add_file(StageOperation *operation,
								   const char *partition,
								   const char *extension);

/*
 * Takes in an existing file under its own name, or with Hive's _copy_N if that
 * is taken.  With "move", the source is removed at commit.  Its store must
 * come from pending_store().
 */
extern void stage_load_file(StageOperation *operation, const char *partition,
							Store *source_store, const StoreEntry *source,
							bool move, CopyProgress progress);

/* Is this file to be moved by a load earlier in the transaction? */
extern bool stage_has_moved(const char *path);

/* Makes sure that the partition exists, even if it gets no file. */
extern void stage_add_partition(StageOperation *operation,
								const char *partition);

/* Removes a file that view_list() returned, staged or not. */
extern void stage_remove_file(StageOperation *operation,
							  const StoreEntry *file);

/*
 * Removes a file whose rows this operation has copied to a new file in the
 * same directory.  If the file changes before the commit is published, all
 * files that were merged there stay after all, and the new ones go.
 */
extern void stage_merge_file(StageOperation *operation,
							 const StoreEntry *file);

/* Has this transaction removed a file since view_list() returned it? */
extern bool stage_has_removed(const StageOperation *operation,
							  const StoreEntry *file);

/*
 * Removes a partition and all that is visible in it, except what this
 * operation is writing.  With "" this is TRUNCATE.  Returns false if there is
 * no such partition.
 */
extern bool stage_remove_partition(StageOperation *operation,
								   const char *partition);

/* Does the same, but leaves the partition, with its hidden files. */
extern void stage_empty_partition(StageOperation *operation,
								  const char *partition);

extern void stage_end(StageOperation *operation);

#endif /* HIVEFDW_STAGE_H */
