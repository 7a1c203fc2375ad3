/*
 * split.c
 *		Cuts files into pieces, and deals them out to processes.
 *
 * Splits are numbered through all the files, and claimed from one counter.  A
 * plan is laid out as its header, the files, a quote state for each split if
 * quotes are counted, and the files' strings.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "port/atomics.h"
#include "storage/shmem.h"

#include "format/delimited/options.h"
#include "format/settings.h"
#include "scan/split.h"

#define LOCAL_SPLIT_SIZE (2 * 1024 * 1024)
#define REMOTE_SPLIT_SIZE (64 * 1024 * 1024)

/* One whose quotes are counted is read at once, and should stay in cache. */
#define QUOTED_SPLIT_SIZE (256 * 1024)

#define LOCAL_SAMPLE_SIZE (16 * 1024)
#define REMOTE_SAMPLE_SIZE (256 * 1024)

typedef struct PlannedFile
{
	int64 first_split;
	int64 size;
	TimestampTz modified;
	Codec codec;

	/* Offsets from the start of the plan; 0 for NULL. */
	Size name;
	Size stored_path;
	Size version;
	Size path;
	Size partition;
} PlannedFile;

struct SplitPlan
{
	Tally tally;
	pg_atomic_uint64 next_split;
	SplitRules rules;
	int64 nsplits;

	/* A sample takes only splits phase, phase + stride, and so on. */
	int64 stride;
	int64 phase;

	int nfiles;
	PlannedFile files[FLEXIBLE_ARRAY_MEMBER];
};

SplitRules
split_rules(const TableDesc *table, const Store *store, SplitPurpose purpose)
{
	const DelimitedOptions *options = delimited_options(table);
	const SplitRules whole = {WHOLE_FILE, false};
	bool local = store_is_local(store);
	bool quoted = options->kind == FORMAT_CSV && options->quote != NO_BYTE;

	/* A sample can put up with a wrong guess at where a record starts. */
	if (purpose == SPLIT_FOR_SAMPLING)
		return (SplitRules){local ? LOCAL_SAMPLE_SIZE : REMOTE_SAMPLE_SIZE,
							false, true};

	if (purpose == SPLIT_FOR_ONE_PROCESS && scan_split_size == 0)
		return whole;

	/* Offsets in the text are not offsets in the file. */
	if (table->encoding != NULL)
		return whole;

	/* The footer may begin in any split. */
	if (options->footer_lines > 0)
		return whole;

	/* Counting quotes would not tell what is quoted. */
	if (quoted &&
		(options->comment.len > 0 ||
		 (options->escape != NO_BYTE && options->escape != options->quote)))
		return whole;

	if (scan_split_size > 0)
		return (SplitRules){scan_split_size, quoted};

	/* Counting may fetch a split twice, and one process outruns a network. */
	if (!local)
		return quoted ? whole : (SplitRules){REMOTE_SPLIT_SIZE, false};

	return (SplitRules){quoted ? QUOTED_SPLIT_SIZE : LOCAL_SPLIT_SIZE, quoted};
}

static int64
count_splits(SplitRules rules, Codec codec, int64 size)
{
	if (size == 0)
		return 0;
	return codec != CODEC_NONE ? 1 : (size - 1) / rules.size + 1;
}

static Size
strings_start(SplitRules rules, int nfiles, int64 nsplits)
{
	Size size = offsetof(SplitPlan, files) + nfiles * sizeof(PlannedFile);

	if (rules.counts_quotes)
		size = add_size(size, mul_size(nsplits, sizeof(pg_atomic_uint32)));
	return size;
}

static pg_atomic_uint32 *
quote_states(SplitPlan *plan)
{
	return (pg_atomic_uint32 *) &plan->files[plan->nfiles];
}

/* With no plan, only counts the room that the string needs. */
static Size
add_string(SplitPlan *plan, Size *used, const char *string)
{
	Size offset = *used;
	Size size;

	if (string == NULL)
		return 0;
	size = strlen(string) + 1;
	if (plan != NULL)
		memcpy((char *) plan + offset, string, size);
	*used += size;
	return offset;
}

static Size
lay_out(SplitPlan *plan, SplitRules rules, List *files)
{
	int64 nsplits = 0;
	ListCell *cell;
	Size used;

	foreach(cell, files)
	{
		const TableFile *file = lfirst(cell);

		if (plan != NULL)
			plan->files[foreach_current_index(cell)].first_split = nsplits;
		nsplits += count_splits(rules, file->codec, file->entry.size);
	}
	if (plan != NULL)
		plan->nsplits = nsplits;

	used = strings_start(rules, list_length(files), nsplits);
	foreach(cell, files)
	{
		const TableFile *file = lfirst(cell);
		PlannedFile unused;
		PlannedFile *planned =
			plan != NULL ? &plan->files[foreach_current_index(cell)] : &unused;

		planned->size = file->entry.size;
		planned->modified = file->entry.modified;
		planned->codec = file->codec;
		planned->name = add_string(plan, &used, file->entry.name);
		planned->version = add_string(plan, &used, file->entry.version);
		planned->partition = add_string(plan, &used, file->partition);
		planned->path = add_string(plan, &used, file->path);
		planned->stored_path = file->entry.path == file->path ?
								   planned->path :
								   add_string(plan, &used, file->entry.path);
	}
	return used;
}

Size
split_plan_size(SplitRules rules, List *files)
{
	return lay_out(NULL, rules, files);
}

SplitPlan *
split_plan_init(void *memory, SplitRules rules, List *files)
{
	SplitPlan *plan = memory;

	tally_init(&plan->tally);
	pg_atomic_init_u64(&plan->next_split, 0);
	plan->rules = rules;
	plan->stride = 1;
	plan->phase = 0;
	plan->nfiles = list_length(files);
	lay_out(plan, rules, files);

	for (int64 i = 0; rules.counts_quotes && i < plan->nsplits; i++)
		pg_atomic_init_u32(&quote_states(plan)[i], QUOTE_STATE_UNKNOWN);
	return plan;
}

static int
file_of_split(const SplitPlan *plan, int64 number)
{
	int low = 0;
	int high = plan->nfiles - 1;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;

		if (plan->files[middle].first_split <= number)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

/*
 * Except in a sample, reading begins one byte before a split.  That byte is to
 * be at a round offset, as servers fetch and verify whole blocks.
 */
static int64
split_boundary(SplitRules rules, int64 nth)
{
	return nth * rules.size + !rules.is_sample;
}

static Split
split_by_number(const SplitPlan *plan, int64 number)
{
	Split split = {number, file_of_split(plan, number), 0, WHOLE_FILE};
	const PlannedFile *file = &plan->files[split.file_number];
	int64 nsplits = count_splits(plan->rules, file->codec, file->size);
	int64 nth = number - file->first_split;

	if (nth > 0)
		split.start = split_boundary(plan->rules, nth);
	if (nth < nsplits - 1)
		split.stop = split_boundary(plan->rules, nth + 1);
	return split;
}

double
split_plan_thin(SplitPlan *plan, int64 bytes)
{
	int64 total = 0;
	int64 kept = 0;

	for (int i = 0; i < plan->nfiles; i++)
		total += plan->files[i].size;
	if (total <= bytes)
		return 1;

	plan->stride = Min(total / bytes, plan->nsplits);
	plan->phase = (int64) pg_prng_uint64_range(&pg_global_prng_state, 0,
											   plan->stride - 1);
	for (int64 number = plan->phase; number < plan->nsplits;
		 number += plan->stride)
	{
		Split split = split_by_number(plan, number);

		kept +=
			Min(split.stop, plan->files[split.file_number].size) - split.start;
	}
	return (double) kept / (double) total;
}

Tally *
split_plan_tally(SplitPlan *plan)
{
	return &plan->tally;
}

bool
split_plan_counts_quotes(const SplitPlan *plan)
{
	return plan->rules.counts_quotes;
}

static char *
plan_string(const SplitPlan *plan, Size offset)
{
	return offset == 0 ? NULL : (char *) plan + offset;
}

TableFile
split_plan_file(const SplitPlan *plan, int file_number)
{
	const PlannedFile *file = &plan->files[file_number];

	return (TableFile){
		.entry.name = plan_string(plan, file->name),
		.entry.path = plan_string(plan, file->stored_path),
		.entry.size = file->size,
		.entry.modified = file->modified,
		.entry.version = plan_string(plan, file->version),
		.path = plan_string(plan, file->path),
		.partition = plan_string(plan, file->partition),
		.codec = file->codec,
	};
}

bool
split_claim(SplitPlan *plan, Split *split)
{
	int64 number = plan->phase + (int64) pg_atomic_fetch_add_u64(
									 &plan->next_split, plan->stride);

	if (number >= plan->nsplits)
		return false;
	*split = split_by_number(plan, number);
	return true;
}

Split
split_previous(const SplitPlan *plan, Split split)
{
	Assert(split.start > 0);
	return split_by_number(plan, split.number - 1);
}

QuoteState
split_quote_state(SplitPlan *plan, Split split)
{
	return (QuoteState) pg_atomic_read_u32(&quote_states(plan)[split.number]);
}

void
split_set_quote_state(SplitPlan *plan, Split split, bool inside)
{
	pg_atomic_write_u32(&quote_states(plan)[split.number],
						inside ? QUOTE_STATE_INSIDE : QUOTE_STATE_OUTSIDE);
}
