/*
 * feed.c
 *		Supplies a plan node with a table's batches, alone or in parallel.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "access/table.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat.h"
#include "format/describe.h"
#include "exec/feed.h"
#include "exec/prune.h"
#include "format/settings.h"

struct Feed
{
	ForeignScanState *node;
	Relation relation;
	const TableDesc *table;
	Oid userid;
	Bitmapset *columns;
	List *prune_conditions;
	Bitmapset *prune_params;

	Store *store;
	FileScan *scan;
	bool started;
	bool shared;

	Listing *listing;
	MemoryContext listing_memory; /* if it is pruned */
	bool listing_is_stale;
	ExprContext *prune_econtext;
};

/*
 * A query lists a whole table once, so that the two sides of a self-join see
 * the same files.  An entry lives in its query's memory.
 */
typedef struct QueryListing
{
	dlist_node link;
	EState *estate;
	Oid relid;
	Listing *listing;
	MemoryContextCallback cleanup;
} QueryListing;

static dlist_head query_listings = DLIST_STATIC_INIT(query_listings);

Feed *
feed_begin(ForeignScanState *node, Oid relid, Oid userid, List *attnums,
		   List *prune_conditions)
{
	ListCell *cell;
	Feed *feed = palloc0(sizeof(Feed));

	foreach(cell, attnums)
		feed->columns = bms_add_member(feed->columns, lfirst_int(cell));
	feed->node = node;
	feed->relation = table_open(relid, AccessShareLock);
	feed->table = describe_table(feed->relation);
	feed->userid = OidIsValid(userid) ? userid : GetUserId();
	feed->prune_conditions = prune_conditions;
	feed->prune_params = executor_params((Node *) feed->prune_conditions);
	return feed;
}

const TableDesc *
feed_table(const Feed *feed)
{
	return feed->table;
}

static EState *
feed_estate(const Feed *feed)
{
	return feed->node->ss.ps.state;
}

static Store *
feed_store(Feed *feed)
{
	const TableDesc *table = feed->table;
	MemoryContext outer =
		MemoryContextSwitchTo(feed_estate(feed)->es_query_cxt);

	if (feed->store == NULL)
		feed->store =
			store_open(table->location, table->serverid, feed->userid);
	MemoryContextSwitchTo(outer);
	return feed->store;
}

static FileScan *
feed_scan(Feed *feed)
{
	MemoryContext outer =
		MemoryContextSwitchTo(feed_estate(feed)->es_query_cxt);

	if (feed->scan == NULL)
		feed->scan = scan_begin(feed->table, feed_store(feed), feed->columns);
	MemoryContextSwitchTo(outer);
	return feed->scan;
}

static void
forget_query_listing(void *arg)
{
	dlist_delete(&((QueryListing *) arg)->link);
}

static Listing *
list_whole_table(Feed *feed)
{
	EState *estate = feed_estate(feed);
	QueryListing *entry;
	dlist_iter iter;

	dlist_foreach(iter, &query_listings)
	{
		entry = dlist_container(QueryListing, link, iter.cur);
		if (entry->estate == estate && entry->relid == feed->table->relid)
			return entry->listing;
	}

	entry = palloc(sizeof(QueryListing));
	entry->estate = estate;
	entry->relid = feed->table->relid;
	entry->listing = list_table(feed->table, feed_store(feed), NULL, NULL);
	entry->cleanup = (MemoryContextCallback){forget_query_listing, entry};
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &entry->cleanup);
	dlist_push_head(&query_listings, &entry->link);
	return entry->listing;
}

static Listing *
list_pruned_table(Feed *feed, KnownParams known)
{
	Pruner *pruner;

	if (feed->listing_memory == NULL)
	{
		feed->listing_memory = AllocSetContextCreate(
			CurrentMemoryContext, "hivefdw listing", ALLOCSET_DEFAULT_SIZES);
		feed->prune_econtext = CreateExprContext(feed_estate(feed));
	}
	if (feed->scan != NULL)
		scan_stop(feed->scan);
	MemoryContextReset(feed->listing_memory);
	MemoryContextSwitchTo(feed->listing_memory);

	pruner =
		pruner_create(feed->table, RelationGetDescr(feed->relation),
					  feed->prune_conditions, known, feed->prune_econtext);
	return list_table(feed->table, feed_store(feed),
					  pruner ? pruner_accepts : NULL, pruner);
}

static Listing *
feed_listing(Feed *feed, KnownParams known)
{
	MemoryContext outer;

	if (feed->listing != NULL && !feed->listing_is_stale)
		return feed->listing;

	/* A worker would not know of the files that this transaction staged. */
	if (IsParallelWorker())
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_TRANSACTION_STATE),
			 errmsg(
				 "cannot start a scan of foreign table \"%s\" in a parallel worker",
				 feed->table->name),
			 errhint("Mark the function that reads it PARALLEL RESTRICTED.")));

	outer = MemoryContextSwitchTo(feed_estate(feed)->es_query_cxt);
	feed->listing = feed->prune_conditions == NIL ?
						list_whole_table(feed) :
						list_pruned_table(feed, known);
	feed->listing_is_stale = false;
	MemoryContextSwitchTo(outer);
	return feed->listing;
}

Batch *
feed_next(Feed *feed, Selection *rows)
{
	if (!feed->started)
	{
		scan_start(feed_scan(feed), feed_listing(feed, PARAMS_ALL)->files);
		feed->started = true;
	}
	return scan_next(feed->scan, rows);
}

static bool
prune_params_changed(const Feed *feed)
{
	return bms_overlap(feed->node->ss.ps.chgParam, feed->prune_params);
}

/* A shared scan is restarted by feed_share(), before or after this. */
void
feed_rescan(Feed *feed)
{
	if (feed->shared)
		return;
	feed->listing_is_stale |= prune_params_changed(feed);
	feed->started = false;
}

void
feed_share(Feed *feed, FeedShared *shared)
{
	dsa_area *area = feed_estate(feed)->es_query_dsa;

	/* With no shared memory to be had there will be no workers. */
	if (area == NULL)
		return;

	/* The news of changed parameters may not have reached this node yet. */
	feed->listing_is_stale |= feed->prune_params != NULL;
	shared->scan = scan_start_shared(
		feed_scan(feed), feed_listing(feed, PARAMS_ALL)->files, area);
	feed->shared = feed->started = true;
}

void
feed_join(Feed *feed, const FeedShared *shared)
{
	scan_join_shared(feed_scan(feed), feed_estate(feed)->es_query_dsa,
					 shared->scan);
	feed->shared = feed->started = true;
}

void
feed_shutdown(Feed *feed)
{
	if (feed->shared)
		scan_leave_shared(feed->scan);
}

void
feed_end(Feed *feed)
{
	if (feed->scan != NULL)
		scan_end(feed->scan);
	table_close(feed->relation, NoLock);
}

void
feed_explain(Feed *feed, ExplainState *es)
{
	const TableDesc *table = feed->table;
	const Listing *listing = feed->listing;

	ExplainPropertyText("Mode", table->managed ? "managed" : "external", es);
	ExplainPropertyText("Location", table->location, es);

	if (!es->analyze)
		listing =
			feed_listing(feed, feed_estate(feed)->es_param_list_info != NULL ?
								   PARAMS_EXTERNAL :
								   PARAMS_NONE);
	if (listing != NULL)
	{
		if (table->npartitions > 0)
			ExplainPropertyInteger("Partitions", NULL,
								   list_length(listing->partitions), es);
		ExplainPropertyInteger("Files", NULL, list_length(listing->files), es);
		ExplainPropertyInteger("Bytes", NULL, listing->bytes, es);
	}
	ExplainPropertyText("Kernel", simd_level_name(scan_simd_level()), es);
}
