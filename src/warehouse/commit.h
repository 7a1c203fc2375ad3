/*
 * commit.h
 *		Ties the changes to files to the end of the transaction.
 */
#ifndef HIVEFDW_COMMIT_H
#define HIVEFDW_COMMIT_H

/* Registers the callbacks that publish after a commit and undo on rollback. */
extern void commit_init(void);

/*
 * commands/ calls one of these just before the transaction commits or is
 * prepared, once it has made its own last change to a directory.
 */
extern void commit_record_changes(void);
extern void commit_refuse_prepare(void);

#endif /* HIVEFDW_COMMIT_H */
