/*
 * spill.c
 *		Groups that have left their hash table, sorted into partitions.
 *
 * Each writer has a bucket for each partition.  A full bucket is appended to
 * that writer's temporary file for the partition, as a length and that many
 * bytes.  Whatever is left in the buckets at the end is read from there, so a
 * modest number of groups passes between workers without any file.
 *
 * A group is written as it is, followed by the Datums that it owns.  Those are
 * flat, so their bytes mean the same in every process.
 */
#include "postgres.h"

#include <fcntl.h>

#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/buffile.h"
#include "utils/memutils.h"

#include "vector/group/spill.h"

#define PARTITION_BITS 5
#define MAX_PARTITIONS (1 << PARTITION_BITS)

/* A group takes at least one word, so a bucket holds no more than a batch. */
#define BUCKET_WORDS BATCH_ROWS
#define BUCKET_BYTES (BUCKET_WORDS * sizeof(uint64))

#define WORD_ALIGN(size) TYPEALIGN(sizeof(uint64), size)

typedef struct Bucket
{
	bool has_file;
	Size used;
	uint64 data[BUCKET_WORDS];
} Bucket;

struct SharedSpill
{
	int id;
	int nwriters;
	int npartitions;
	pg_atomic_uint32 next_partition;
	Bucket buckets[FLEXIBLE_ARRAY_MEMBER]; /* by writer, then partition */
};

struct Spill
{
	const GroupLayout *layout;
	MemoryContext memory;
	int depth;
	SharedSpill *shared; /* in private memory unless there is a fileset */
	FileSet *fileset;
	int writer;
	BufFile *files[MAX_PARTITIONS];
	int64 bytes_written;
};

static int
count_partitions(const GroupLayout *layout)
{
	return layout->nkeys > 0 ? MAX_PARTITIONS : 1;
}

Size
shared_spill_size(const GroupLayout *layout, int nwriters)
{
	return MAXALIGN(offsetof(SharedSpill, buckets) +
					sizeof(Bucket) * nwriters * count_partitions(layout));
}

void
shared_spill_init(SharedSpill *shared, const GroupLayout *layout, int nwriters,
				  int id)
{
	shared->id = id;
	shared->nwriters = nwriters;
	shared->npartitions = count_partitions(layout);
	pg_atomic_init_u32(&shared->next_partition, 0);
	for (int i = 0; i < nwriters * shared->npartitions; i++)
	{
		shared->buckets[i].has_file = false;
		shared->buckets[i].used = 0;
	}
}

Spill *
spill_attach(const GroupLayout *layout, SharedSpill *shared, FileSet *files,
			 int writer)
{
	Spill *spill = palloc0(sizeof(Spill));

	spill->layout = layout;
	spill->memory = CurrentMemoryContext;
	spill->shared = shared;
	spill->fileset = files;
	spill->writer = writer;
	return spill;
}

Spill *
spill_create(const GroupLayout *layout, int depth)
{
	Spill *spill =
		spill_attach(layout, palloc(shared_spill_size(layout, 1)), NULL, 0);

	shared_spill_init(spill->shared, layout, 1, 0);
	Assert(depth < MAX_SPILL_DEPTH);
	spill->depth = depth;
	return spill;
}

int
spill_depth(const Spill *spill)
{
	return spill->depth;
}

static Bucket *
get_bucket(const Spill *spill, int writer, int partition)
{
	return &spill->shared
				->buckets[writer * spill->shared->npartitions + partition];
}

static char *
file_name(const Spill *spill, int writer, int partition)
{
	return psprintf("groups%d.%d.%d", spill->shared->id, writer, partition);
}

static void
write_chunk(Spill *spill, int partition, void *data, Size size)
{
	BufFile **file = &spill->files[partition];

	if (*file == NULL)
	{
		MemoryContext previous = MemoryContextSwitchTo(spill->memory);

		*file = spill->fileset ?
					BufFileCreateFileSet(
						spill->fileset,
						file_name(spill, spill->writer, partition)) :
					BufFileCreateTemp(false);
		MemoryContextSwitchTo(previous);
		get_bucket(spill, spill->writer, partition)->has_file = true;
	}
	BufFileWrite(*file, &size, sizeof(size));
	BufFileWrite(*file, data, size);
	spill->bytes_written += (int64) (sizeof(size) + size);
}

static inline Size
owned_size(const OwnedDatum *owned, char *group)
{
	const Datum *datum = owned_datum(owned, group);

	return datum ? datum_size(*datum, owned->typlen) : 0;
}

static inline void
pack_group(const GroupLayout *layout, char *group, char *to)
{
	ListCell *cell;

	memcpy(to, group, layout->width);
	to += layout->width;
	foreach(cell, layout->owned)
	{
		const OwnedDatum *owned = lfirst(cell);
		Size size = owned_size(owned, group);

		if (size == 0)
			continue;
		memset(to + WORD_ALIGN(size) - sizeof(uint64), 0, sizeof(uint64));
		memcpy(to, DatumGetPointer(*owned_datum(owned, group)), size);
		to += WORD_ALIGN(size);
	}
}

void
spill_write(Spill *spill, char *group)
{
	const GroupLayout *layout = spill->layout;
	int shift = 64 - PARTITION_BITS * (spill->depth + 1);
	int partition = (int) (group_hash(layout, group) >> shift) &
					(spill->shared->npartitions - 1);
	Bucket *bucket = get_bucket(spill, spill->writer, partition);
	Size size = layout->width;
	ListCell *cell;

	foreach(cell, layout->owned)
		size += WORD_ALIGN(owned_size(lfirst(cell), group));

	if (bucket->used + size > BUCKET_BYTES && bucket->used > 0)
	{
		write_chunk(spill, partition, bucket->data, bucket->used);
		bucket->used = 0;
	}
	if (size > BUCKET_BYTES)
	{
		char *chunk = palloc_extended(size, MCXT_ALLOC_HUGE);

		pack_group(layout, group, chunk);
		write_chunk(spill, partition, chunk, size);
		pfree(chunk);
		return;
	}
	pack_group(layout, group, (char *) bucket->data + bucket->used);
	bucket->used += size;
}

static void
close_files(Spill *spill)
{
	for (int i = 0; i < MAX_PARTITIONS; i++)
	{
		if (spill->files[i])
			BufFileClose(spill->files[i]);
		spill->files[i] = NULL;
	}
}

int64
spill_end_writing(Spill *spill)
{
	/* A private file would vanish on being closed. */
	if (spill->fileset)
		close_files(spill);
	return spill->bytes_written;
}

/*
 * Point the groups of a chunk at their Datums again, and pass them to the
 * reader.
 */
static void
unpack_chunk(const GroupLayout *layout, char *next, Size size,
			 SpillReader reader, void *arg)
{
	const char *end = next + size;
	char *partials[BATCH_ROWS];
	Selection rows;
	int count = 0;

	CHECK_FOR_INTERRUPTS();
	while (next < end)
	{
		char *group = partials[count++] = next;
		ListCell *cell;

		next += layout->width;
		foreach(cell, layout->owned)
		{
			const OwnedDatum *owned = lfirst(cell);
			Datum *datum = owned_datum(owned, group);

			if (datum)
				*datum = PointerGetDatum(next);
			next += WORD_ALIGN(owned_size(owned, group));
		}
	}
	Assert(next == end);
	select_first(&rows, count);
	if (count > 0)
		reader(arg, partials, &rows);
}

static void
read_file(Spill *spill, BufFile *file, SpillReader reader, void *arg)
{
	Size size;

	if (BufFileSeek(file, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not rewind temporary file of groups")));
	while (BufFileRead(file, &size, sizeof(size)) == sizeof(size))
	{
		char *chunk = MemoryContextAllocHuge(spill->memory, size);

		if (BufFileRead(file, chunk, size) != size)
			ereport(ERROR,
					(errcode(ERRCODE_DATA_CORRUPTED),
					 errmsg("temporary file of groups ends unexpectedly")));
		unpack_chunk(spill->layout, chunk, size, reader, arg);
		pfree(chunk);
	}
	BufFileClose(file);
}

bool
spill_read_partition(Spill *spill, SpillReader reader, void *arg)
{
	SharedSpill *shared = spill->shared;
	int partition = (int) pg_atomic_fetch_add_u32(&shared->next_partition, 1);

	if (partition >= shared->npartitions)
		return false;
	for (int writer = 0; writer < shared->nwriters; writer++)
	{
		Bucket *bucket = get_bucket(spill, writer, partition);

		if (bucket->has_file && spill->fileset)
		{
			MemoryContext previous = MemoryContextSwitchTo(spill->memory);
			char *name = file_name(spill, writer, partition);
			BufFile *file =
				BufFileOpenFileSet(spill->fileset, name, O_RDONLY, false);

			MemoryContextSwitchTo(previous);
			read_file(spill, file, reader, arg);
			BufFileDeleteFileSet(spill->fileset, name, false);
		}
		else if (bucket->has_file)
		{
			BufFile *file = spill->files[partition];

			spill->files[partition] = NULL;
			read_file(spill, file, reader, arg);
		}
		unpack_chunk(spill->layout, (char *) bucket->data, bucket->used,
					 reader, arg);
	}
	return true;
}

void
spill_free(Spill *spill)
{
	close_files(spill);
	if (!spill->fileset)
		pfree(spill->shared);
	pfree(spill);
}
