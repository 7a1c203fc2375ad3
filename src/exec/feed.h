/*
 * feed.h
 *		Supplies a plan node with a table's batches, alone or in parallel.
 *
 * Nothing is listed or opened before the first batch is asked for, as the node
 * may never run and its parameters may have no values yet.
 */
#ifndef HIVEFDW_EXEC_FEED_H
#define HIVEFDW_EXEC_FEED_H

#include "commands/explain.h"
#include "nodes/execnodes.h"

#include "compat.h"
#include "scan/scan.h"

typedef struct Feed Feed;

/* Its part of a node's dynamic shared memory. */
typedef struct FeedShared
{
	dsa_pointer scan;
} FeedShared;

extern Feed *feed_begin(ForeignScanState *node, Oid relid, Oid userid,
						List *attnums, List *prune_conditions);
extern const TableDesc *feed_table(const Feed *feed);

/* As scan_next(). */
extern Batch *feed_next(Feed *feed, Selection *rows);
extern void feed_rescan(Feed *feed);
extern void feed_end(Feed *feed);
extern void feed_explain(Feed *feed, ExplainState *es);

/* In the leader, before each launch of workers. */
extern void feed_share(Feed *feed, FeedShared *shared);
extern void feed_join(Feed *feed, const FeedShared *shared);
extern void feed_shutdown(Feed *feed);

#endif /* HIVEFDW_EXEC_FEED_H */
