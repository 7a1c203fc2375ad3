/*
 * partition.c
 *		Makes a join whose build side does not fit in memory, part by part.
 *
 * This is a Grace hash join.  Both sides are written to temporary files,
 * partitioned by some bits of the hash of their keys, so that rows can match
 * only within a partition.  Each partition is then joined in memory.  One that
 * still does not fit is partitioned again, by the next bits.
 *
 * That cannot help if all its build rows have the same hash, as happens with
 * many duplicates of a key.  They are then loaded in as many parts as it
 *takes, and the probe rows are read once for each part.  A further file
 *remembers which of those have found a match.
 *
 * Every process of a parallel plan has the whole build side and its own share
 * of the probe rows, so each does all this by itself.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "vector/group/group_table.h"
#include "vector/join/partition.h"
#include "vector/join/row_file.h"

/* Each open file has a buffer of BLCKSZ bytes. */
#define PARTITION_BITS 5
#define FANOUT (1 << PARTITION_BITS)

typedef struct JoinPartition
{
	RowFile build;
	RowFile probe;
} JoinPartition;

/* The parts of one partition, or of the whole join. */
typedef struct PartitionSet
{
	int shift; /* counts the bits of the hash that its ancestors used */
	JoinPartition partitions[FANOUT];
} PartitionSet;

/* An operator's two hash functions agree on values that it calls equal. */
typedef struct KeyHasher
{
	FmgrInfo probe_function;
	FmgrInfo build_function;
	Oid collation;
	Oid probe_typid;
	int build_column;
} KeyHasher;

struct PartitionedJoin
{
	Program *program;
	const JoinSpec *spec;
	HashedJoin *hashed;
	MemoryContext memory;	  /* holds this struct and all that it has */
	MemoryContext row_memory; /* is reset after each row that is written */

	int nkeys;
	KeyHasher keys[MAX_GROUP_KEYS];
	PartitionSet *top;
	int64 disk_bytes;

	/* A probe tuple has the columns in spec->probe_attnums, in that order. */
	TupleTableSlot *new_probe_slot; /* is virtual, for writing */
	TupleTableSlot *probe_slot;		/* these two are for reading */
	TupleTableSlot *build_slot;

	/* Probe rows that are read back become a batch again. */
	Batch *batch;
	int *positions; /* in a probe tuple, by attnum - 1 */
	ColumnBuffer *batch_rows;
};

static PartitionSet *
create_set(PartitionedJoin *join, int shift)
{
	PartitionSet *set =
		MemoryContextAllocZero(join->memory, sizeof(PartitionSet));

	Assert(shift < 32);
	set->shift = shift;
	for (int i = 0; i < FANOUT; i++)
		set->partitions[i].build.memory = set->partitions[i].probe.memory =
			join->memory;
	return set;
}

static JoinPartition *
find_partition(PartitionSet *set, uint32 hash)
{
	return &set->partitions[(hash >> set->shift) % FANOUT];
}

/* Once the build rows are written: must a probe row be written too? */
static bool
probe_row_matters(const PartitionedJoin *join, const JoinPartition *partition,
				  uint32 hash)
{
	const RowFile *build = &partition->build;

	return join_keeps_unmatched(join->spec) ||
		   (build->nrows > 0 && hash >= build->min_hash &&
			hash <= build->max_hash);
}

static void
prepare_keys(PartitionedJoin *join)
{
	ListCell *cell;

	foreach(cell, join->spec->hash_clauses)
	{
		OpExpr *clause = lfirst_node(OpExpr, cell);
		KeyHasher *key = &join->keys[join->nkeys++];
		Oid probe_function;
		Oid build_function;

		if (!get_op_hash_functions(clause->opno, &probe_function,
								   &build_function))
			elog(ERROR, "could not find hash function for hash operator %u",
				 clause->opno);
		fmgr_info(probe_function, &key->probe_function);
		fmgr_info(build_function, &key->build_function);
		key->collation = clause->inputcollid;
		key->probe_typid = getBaseType(exprType(linitial(clause->args)));
		key->build_column = build_key_column(clause);
	}
}

PartitionedJoin *
partitioned_join_begin(Program *program, const JoinSpec *spec,
					   HashedJoin *hashed)
{
	MemoryContext memory = AllocSetContextCreate(GetMemoryChunkContext(hashed),
												 "hivefdw join partitions",
												 ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	PartitionedJoin *join = palloc0(sizeof(PartitionedJoin));
	const ColumnBuffer *rows = hash_join_rows(hashed);

	/* A slot need not be dropped if its descriptor is a private copy. */
	TupleDesc build_desc = CreateTupleDescCopy(rows->desc);
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(build_desc, &TTSOpsVirtual);

	join->program = program;
	join->spec = spec;
	join->hashed = hashed;
	join->memory = memory;
	join->row_memory = AllocSetContextCreate(memory, "hivefdw join row",
											 ALLOCSET_DEFAULT_SIZES);
	join->top = create_set(join, 0);
	join->build_slot =
		MakeSingleTupleTableSlot(build_desc, &TTSOpsMinimalTuple);
	prepare_keys(join);

	MemoryContextSwitchTo(join->row_memory);
	for (int row = 0; row < rows->nrows; row++)
	{
		CHECK_FOR_INTERRUPTS();
		column_buffer_fetch(rows, row, slot);
		partitioned_join_add_build(join, slot);
	}
	hash_join_clear(hashed);
	MemoryContextSwitchTo(outer);
	return join;
}

static uint32
add_to_hash(uint32 hash, FmgrInfo *function, Oid collation, Datum value)
{
	return murmurhash32(hash_combine(
		hash, DatumGetUInt32(FunctionCall1Coll(function, collation, value))));
}

void
partitioned_join_add_build(PartitionedJoin *join, TupleTableSlot *slot)
{
	MemoryContext outer = MemoryContextSwitchTo(join->row_memory);
	uint32 hash = 0;
	bool isnull = false;

	for (int i = 0; i < join->nkeys && !isnull; i++)
	{
		KeyHasher *key = &join->keys[i];
		Datum value = slot_getattr(slot, key->build_column + 1, &isnull);

		if (!isnull)
			hash =
				add_to_hash(hash, &key->build_function, key->collation, value);
	}

	/* A build row with a NULL key matches nothing, so it plays no part. */
	if (!isnull)
		row_file_write(&find_partition(join->top, hash)->build, hash, slot);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(join->row_memory);
}

/* Set hashes[row].  It is left as it is if one of the row's keys is NULL. */
static void
hash_probe_rows(PartitionedJoin *join, const Selection *rows, uint32 *hashes)
{
	const Selection *slice;

	foreach_slice(slice, join->program, rows)
	{
		const Vector *keys[MAX_GROUP_KEYS];
		Selection keyed;
		int row;

		selection_copy(&keyed, slice);
		hash_join_eval_keys(join->hashed, &keyed, keys);
		if (slice_overflowed(join->program))
			continue;

		foreach_row(row, &keyed)
		{
			hashes[row] = 0;
			for (int i = 0; i < join->nkeys; i++)
			{
				KeyHasher *key = &join->keys[i];

				hashes[row] = add_to_hash(
					hashes[row], &key->probe_function, key->collation,
					vector_datum(keys[i], row, key->probe_typid));
			}
		}
	}
}

/* This is the ColumnLoader of join->batch. */
static const Vector *
load_probe_column(void *arg, AttrNumber attnum, const Selection *rows,
				  bool tentative)
{
	PartitionedJoin *join = arg;

	Assert(list_member_int(join->spec->probe_attnums, attnum));
	return &join->batch_rows->columns[join->positions[attnum - 1]];
}

/* Describe the probe tuples and their batch, given a batch from the table. */
static void
prepare_probe_side(PartitionedJoin *join, const Batch *model)
{
	MemoryContext outer = MemoryContextSwitchTo(join->memory);
	List *attnums = join->spec->probe_attnums;
	int ncolumns = attnums != NIL ? llast_int(attnums) : 0;
	Oid *types = memcpy(palloc(ncolumns * sizeof(Oid)), model->types,
						ncolumns * sizeof(Oid));
	TupleDesc desc = CreateTemplateTupleDesc(list_length(attnums));
	ListCell *cell;

	join->positions = palloc0(ncolumns * sizeof(int));
	foreach(cell, attnums)
	{
		int index = lfirst_int(cell) - 1;
		int position = foreach_current_index(cell);

		Assert(index < ncolumns);
		join->positions[index] = position;
		TupleDescInitEntry(desc, (AttrNumber) (position + 1), NULL,
						   types[index], -1, 0);
	}
	join->new_probe_slot = MakeSingleTupleTableSlot(desc, &TTSOpsVirtual);
	join->probe_slot = MakeSingleTupleTableSlot(desc, &TTSOpsMinimalTuple);
	join->batch =
		batch_create(ncolumns, types, model->simd, load_probe_column, join);
	MemoryContextSwitchTo(outer);
}

static void
write_probe_row(PartitionedJoin *join, const Vector **columns, int row,
				uint32 hash)
{
	TupleTableSlot *slot = join->new_probe_slot;
	TupleDesc desc = slot->tts_tupleDescriptor;
	MemoryContext outer = MemoryContextSwitchTo(join->row_memory);

	ExecClearTuple(slot);
	for (int i = 0; i < desc->natts; i++)
		slot_set_from_vector(slot, i, columns[i], row,
							 TupleDescAttr(desc, i)->atttypid);
	row_file_write(&find_partition(join->top, hash)->probe, hash,
				   ExecStoreVirtualTuple(slot));
	MemoryContextSwitchTo(outer);
	MemoryContextReset(join->row_memory);
}

void
partitioned_join_add_probe(PartitionedJoin *join, Batch *batch,
						   const Selection *rows)
{
	List *attnums = join->spec->probe_attnums;
	const Vector **columns = palloc(list_length(attnums) * sizeof(Vector *));
	Selection kept = {0};
	ListCell *cell;
	int row;

	/* A row with a NULL key will match nothing, whatever its partition. */
	uint32 hashes[BATCH_ROWS] = {0};

	if (join->batch == NULL)
		prepare_probe_side(join, batch);

	hash_probe_rows(join, rows, hashes);
	foreach_row(row, rows)
	{
		if (probe_row_matters(join, find_partition(join->top, hashes[row]),
							  hashes[row]))
			kept.rows[kept.count++] = (uint16) row;
	}

	foreach(cell, attnums)
		columns[foreach_current_index(cell)] =
			batch_column(batch, (AttrNumber) lfirst_int(cell), &kept);
	foreach_row(row, &kept)
		write_probe_row(join, columns, row, hashes[row]);
}

/* Load build rows until the hash table is full or the file ends. */
static void
load_build_rows(PartitionedJoin *join, RowFile *file)
{
	bool has_room = true;

	hash_join_clear(join->hashed);
	while (has_room && file->unread > 0)
	{
		row_file_read(file, join->build_slot);
		has_room = hash_join_add(join->hashed, join->build_slot);
	}
}

/* Make the next probe rows the Program's batch, and work in its memory. */
static void
load_probe_rows(PartitionedJoin *join, RowFile *file)
{
	Batch *batch = join->batch;
	ColumnBuffer *rows;

	batch_reset(batch);
	MemoryContextSwitchTo(batch_memory(batch));
	rows = column_buffer_create(join->probe_slot->tts_tupleDescriptor);
	while (file->unread > 0 && rows->nrows < BATCH_ROWS &&
		   arena_used(&rows->arena) < (Size) work_mem * 1024)
	{
		row_file_read(file, join->probe_slot);
		column_buffer_append(rows, join->probe_slot);
	}
	column_buffer_finish(rows);

	join->batch_rows = rows;
	batch->nrows = rows->nrows;
	program_set_batch(join->program, batch);
	program_expect_size(join->program, rows->longest);
}

/*
 * Join all of a partition's probe rows with the build rows that are loaded.
 *
 * "old_matches" is NULL, or has a bool for each probe row that tells whether
 * it matched an earlier part of the build side.  Returns the same for the next
 * part, or NULL if that is not needed.
 */
static BufFile *
probe_loaded_rows(PartitionedJoin *join, RowFile *probe, BufFile *old_matches,
				  bool is_last_part)
{
	MemoryContext outer = CurrentMemoryContext;
	BufFile *new_matches = NULL;

	if (!is_last_part && join->spec->type != JOIN_INNER)
		new_matches = BufFileCreateTemp(false);

	hash_join_index(join->hashed);
	row_file_rewind(probe);
	while (probe->unread > 0)
	{
		bool matched[BATCH_ROWS] = {0};
		Selection rows;

		load_probe_rows(join, probe);
		select_first(&rows, join->batch->nrows);
		if (old_matches)
			temp_file_read(old_matches, matched, rows.count * sizeof(bool));
		hash_join_probe(join->hashed, join->batch, &rows, matched,
						is_last_part);
		if (new_matches)
			BufFileWrite(new_matches, matched, rows.count * sizeof(bool));
		MemoryContextSwitchTo(outer);
	}

	if (old_matches)
		BufFileClose(old_matches);
	if (new_matches)
		temp_file_rewind(new_matches);
	return new_matches;
}

/* Distribute a partition's rows by the next bits of their hashes. */
static PartitionSet *
split_partition(PartitionedJoin *join, JoinPartition *partition, int shift)
{
	PartitionSet *set = create_set(join, shift);

	row_file_rewind(&partition->build);
	while (partition->build.unread > 0)
	{
		uint32 hash = row_file_read(&partition->build, join->build_slot);

		row_file_write(&find_partition(set, hash)->build, hash,
					   join->build_slot);
	}

	row_file_rewind(&partition->probe);
	while (partition->probe.unread > 0)
	{
		uint32 hash = row_file_read(&partition->probe, join->probe_slot);
		JoinPartition *child = find_partition(set, hash);

		if (probe_row_matters(join, child, hash))
			row_file_write(&child->probe, hash, join->probe_slot);
	}
	return set;
}

/* Join a partition and return NULL, or else split it and return its parts. */
static PartitionSet *
join_or_split(PartitionedJoin *join, JoinPartition *partition, int shift)
{
	RowFile *build = &partition->build;
	BufFile *matches = NULL;

	if (partition->probe.nrows == 0)
		return NULL;

	row_file_rewind(build);
	load_build_rows(join, build);

	/* Hashes that differ do so in a bit that has not been used yet. */
	if (build->unread > 0 && build->min_hash != build->max_hash)
		return split_partition(join, partition, shift + PARTITION_BITS);

	while (build->unread > 0)
	{
		matches = probe_loaded_rows(join, &partition->probe, matches, false);
		load_build_rows(join, build);
	}
	probe_loaded_rows(join, &partition->probe, matches, true);
	return NULL;
}

static void
join_partitions(PartitionedJoin *join, PartitionSet *set)
{
	for (int i = 0; i < FANOUT; i++)
	{
		JoinPartition *partition = &set->partitions[i];
		PartitionSet *parts = join_or_split(join, partition, set->shift);

		join->disk_bytes += partition->build.bytes + partition->probe.bytes;
		row_file_close(&partition->build);
		row_file_close(&partition->probe);
		if (parts != NULL)
			join_partitions(join, parts);
	}
	pfree(set);
}

int64
partitioned_join_finish(PartitionedJoin *join)
{
	MemoryContext outer = MemoryContextSwitchTo(join->memory);
	int64 disk_bytes;

	join_partitions(join, join->top);
	disk_bytes = join->disk_bytes;

	program_set_batch(join->program, NULL);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(join->memory);
	return disk_bytes;
}
