/*
 * store.h
 *		Bytes and directories, on local disk, HDFS or S3.
 *
 * A path is always whole and literal, never URL-encoded, with no trailing
 * slash: "/a/b", "hdfs://host:8020/a/b" or "s3://bucket/a/b".
 *
 * Whatever holds a descriptor, a connection or malloc'd memory lets go of it
 * when the memory context in which it was opened is reset, so an error needs
 * no cleanup from the caller.
 */
#ifndef HIVEFDW_STORE_H
#define HIVEFDW_STORE_H

#include "datatype/timestamp.h"
#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

typedef struct Store Store;
typedef struct StoreReader StoreReader;
typedef struct StoreWriter StoreWriter;

typedef struct StoreEntry
{
	char *name; /* last component of the path */
	char *path;
	bool is_directory;

	/* Set for files only, so that listing directories costs no stat(). */
	int64 size;
	TimestampTz modified;
	char *version; /* differs once the file is replaced; or NULL */

	/* Local disk only.  The fields above describe what a link leads to. */
	bool is_link;
	const char *problem; /* a sentence on why it cannot be read; or NULL */
} StoreEntry;

/* The store that holds "path", with the role's user mapping for the server. */
extern Store *store_open(const char *path, Oid serverid, Oid userid);
extern bool store_is_local(const Store *store);

/* NULL if nothing is there; an error if it is neither file nor directory. */
extern StoreEntry *store_stat(Store *store, const char *path);

/* Raises the entry's problem, if it has one. */
extern void store_check_entry(const StoreEntry *entry);

/* The StoreEntries of one directory, hidden ones too, in no order. */
extern List *store_list(Store *store, const char *directory);

/*
 * The listings of several directories, in the same order, if the store can get
 * them faster together than one at a time.  Else, or on any failure, NIL.
 */
extern List *store_list_many(Store *store, List *directories);

/*
 * Reading is sequential, from "offset" up to the size that was listed.  A file
 * that has vanished, shrunk or been replaced is an error.  "expected" is how
 * many bytes the caller is sure to want: a remote store starts to fetch them
 * at once, without blocking, and fetches any others on demand.  store_read()
 * comes back short only at the end of the file.
 */
extern StoreReader *store_begin_read(Store *store, const StoreEntry *file,
									 int64 offset, int64 expected);
extern size_t store_read(StoreReader *reader, char *buffer, size_t size);
extern void store_end_read(StoreReader *reader);

/*
 * Is it worth beginning another read before those now open are consumed?
 * Never for local files; a remote store says so until its requests in flight
 * or its buffers are used up.
 */
extern bool store_wants_more_reads(const Store *store);

/* A part of a file, and where to put it. */
typedef struct StoreRange
{
	int64 offset;
	size_t size;
	char *buffer;
} StoreRange;

/*
 * Fills the buffers of several ranges of one file, which may come in any order
 * and may overlap.  A remote store fetches neighboring ranges in one request,
 * and the others side by side.  A range that reaches outside the file is an
 * error, so offsets that were read from the file need no other check.
 */
extern void store_read_ranges(Store *store, const StoreEntry *file,
							  const StoreRange *ranges, int nranges);

/*
 * Writes a new file in a directory that exists.  Writes are not buffered, so
 * make them large.  What is left of a file that was not ended is undefined.
 */
extern StoreWriter *store_begin_write(Store *store, const char *path);
extern void store_write(StoreWriter *writer, const char *data, size_t size);
extern void store_end_write(StoreWriter *writer);

/*
 * Copies a file, inside the store where that is possible.  Otherwise it calls
 * "progress", unless that is NULL, with the bytes copied so far.
 */
typedef void (*CopyProgress)(int64 copied);

extern void store_copy(Store *from, const StoreEntry *file, Store *to,
					   const char *path, CopyProgress progress);

/*
 * The functions from here on serve warehouse/, which also calls them once a
 * transaction has committed, when an error would be a PANIC.  So they raise
 * none, though they answer a cancel unless interrupts are held.  After any
 * status but STORE_OK, store_report() says what went wrong.
 */
typedef enum StoreStatus
{
	STORE_OK,
	STORE_MISSING, /* the source, or the only path, is not there */
	STORE_EXISTS,  /* the target is there, or the directory is not empty */
	STORE_CHANGED, /* the file is not the version that was named */
	STORE_FAILED
} StoreStatus;

extern void store_report(const Store *store, int elevel);
extern const char *store_error_message(const Store *store);
extern int store_error_code(const Store *store);

/* Records a failure for store_report(), and returns "status". */
extern StoreStatus store_fail(Store *store, StoreStatus status, int sqlstate,
							  const char *format, ...)
	pg_attribute_printf(4, 5);

extern StoreStatus store_try_stat(Store *store, const char *path,
								  StoreEntry **entry);
extern StoreStatus store_try_list(Store *store, const char *directory,
								  List **entries);

/*
 * Small files, whole.  With "replace", a reader sees the old or the new
 * content and never a part, also after a crash.
 */
extern StoreStatus store_get(Store *store, const char *path,
							 StringInfo content);
extern StoreStatus store_put(Store *store, const char *path,
							 const StringInfoData *content, bool replace);

/* One level, with the group and permissions of its parent. */
extern StoreStatus store_make_directory(Store *store, const char *path);

/*
 * The same with any missing parents, so never STORE_MISSING.  Unless "made" is
 * NULL, those that were made are appended to it, outermost first.
 */
extern StoreStatus store_make_directories(Store *store, const char *path,
										  List **made);

/*
 * Moves a file into a directory that exists, replacing nothing.  If an attempt
 * is interrupted, the next one finishes it.
 *
 * Until then a store that has to copy may hold the file in both places.  That
 * is so if store_find_copy() gives STORE_OK; STORE_EXISTS means another file.
 */
extern StoreStatus store_move(Store *store, const char *from, const char *to);
extern StoreStatus store_find_copy(Store *store, const StoreEntry *file,
								   const char *to);

/*
 * Where store_has_rename(), this is one step and "to" must not exist.
 * Elsewhere files go one at a time over whatever is at "to", in order of name
 * but with hidden top-level names last, and the call can be repeated.
 */
extern bool store_has_rename(const Store *store);
extern StoreStatus store_move_directory(Store *store, const char *from,
										const char *to);

/* With a "version", only if the file is still that one.  Follows no link. */
extern StoreStatus store_remove_file(Store *store, const char *path,
									 const char *version);

/* Only if it is empty. */
extern StoreStatus store_remove_directory(Store *store, const char *path);

/* Follows no link and crosses no mount.  Hidden top-level names go last. */
extern StoreStatus store_remove_tree(Store *store, const char *path);

/* A call of one of the functions above, as data. */
typedef enum StoreStepKind
{
	STEP_REMOVE_FILE,
	STEP_REMOVE_DIRECTORY,
	STEP_MAKE_DIRECTORY,
	STEP_MOVE
} StoreStepKind;

typedef struct StoreStep
{
	StoreStepKind kind;
	const char *path;
	const char *version; /* of a file to remove, or NULL */
	const char *from;	 /* of a move */
	char *ticket;		 /* likewise, or NULL */
	bool is_done;
} StoreStep;

/*
 * Where each call would cost a round trip, takes those StoreSteps that go
 * smoothly side by side, kind after kind.  Unless that fails, the caller must
 * then take the others.
 */
extern StoreStatus store_take_steps(Store *store, const List *steps);

/*
 * A store that moves by copying can do that beforehand, out of sight.  It
 * gives each step a ticket, with which store_take_steps() needs one quick
 * request.  A move without a ticket always works.  A ticket must be used or
 * cancelled; the last function cancels those that this process got for a
 * directory.
 */
extern StoreStatus store_prepare_moves(Store *store, const List *steps);
extern void store_cancel_move(Store *store, const char *to,
							  const char *ticket);
extern void store_cancel_moves_below(Store *store, const char *directory);

/* Makes the contents of these files and directories survive a power loss. */
extern StoreStatus store_sync(Store *store, const List *paths);

#endif /* HIVEFDW_STORE_H */
