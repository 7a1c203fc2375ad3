/*
 * compact.c
 *		Merging a table's small files.
 *
 * Records are copied as they stand, never converted to values.  So bad values,
 * fields that the table has no column for and the spelling of each number all
 * survive, for errors() and for other tables on the same directory.
 *
 * What a record means also depends on the file around it.  A first pass
 * therefore finds the files that are alike in that, and those with a bad row,
 * which are left alone: a bad row could make good ones bad, if it came first
 * in a merged file or left a quote open.
 */
#include "postgres.h"

#include "commands/progress.h"
#include "utils/backend_progress.h"

#include "scan/scan.h"
#include "storage/path.h"
#include "table/options.h"
#include "write/compact.h"
#include "format/delimited/print_field.h"
#include "write/output.h"

/* A file with more text than this gains nothing from a merger. */
#define SMALL_FILE_SIZE ((int64) 64 * 1024 * 1024)

typedef struct Candidate
{
	TableFile *file;
	int number; /* in the listing */
	int64 rows;
	int64 text_size;
	bool is_faulty;

	/* Files can be merged if they agree on these. */
	const char *directory; /* relative to the location */
	Codec codec;		   /* in which it is to be written */
	int nfields;
	Span header;
} Candidate;

typedef struct Compaction
{
	const TableDesc *table;
	Store *store;
	StageOperation *operation;
	List *candidates;
	Candidate *current; /* in the first pass */
	int64 bytes_done;
	int64 rows_done;
} Compaction;

/* Scans and outputs go by a table's description, so give them our own. */
static TableDesc *
vary_table(const TableDesc *table)
{
	TableDesc *copy = palloc(sizeof(TableDesc));

	/* A row with a bad value must not be skipped. */
	*copy = *table;
	if (copy->on_error == ON_ERROR_IGNORE)
		copy->on_error = ON_ERROR_SET_NULL;
	copy->reject_limit = -1;
	return copy;
}

static void
report_file_done(Compaction *compaction, const Candidate *candidate)
{
	compaction->bytes_done += candidate->file->entry.size;
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED,
								 compaction->bytes_done);
}

/* The total counts every file twice, once for each pass. */
static void
find_candidates(Compaction *compaction)
{
	const TableDesc *table = compaction->table;
	bool codec_is_set = option_string(table->options, "compression") != NULL;
	int64 bytes = 0;
	ListCell *cell;

	foreach(cell, list_table(table, compaction->store, NULL, NULL)->files)
	{
		TableFile *file = lfirst(cell);
		Candidate *candidate;
		const char *directory;

		if (file->entry.size >= SMALL_FILE_SIZE || file->entry.is_link)
			continue;
		directory = path_below(path_parent(file->path), table->location);

		candidate = palloc0(sizeof(Candidate));
		candidate->file = file;
		candidate->number = foreach_current_index(cell);
		candidate->directory = directory ? directory : file->partition;
		candidate->codec = codec_is_set ? table->compression : file->codec;
		compaction->candidates = lappend(compaction->candidates, candidate);
		bytes += file->entry.size;
	}
	pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, 2 * bytes);
}

static void
note_bad_input(void *arg, const BadInput *bad)
{
	((Compaction *) arg)->current->is_faulty = true;
}

static void
survey_file(Scan *scan, EncodingCheck *encoding, Candidate *candidate)
{
	const Batch *batch;
	Selection rows;

	scan_start(scan, list_make1(candidate->file));
	while ((batch = scan_next(scan, &rows)) != NULL)
	{
		if (candidate->rows == 0)
		{
			Span header = batch_header(batch);

			candidate->nfields = batch_field_count(batch);
			candidate->header =
				span_make(memcpy(palloc(header.len), header.data, header.len),
						  header.len);
		}
		candidate->rows += rows.count;
		for (int i = 0; i < rows.count; i++)
		{
			Span record = batch_record(batch, rows.rows[i]);

			/* Bytes that were invalid in the encoding cannot be put back. */
			candidate->text_size += record.len + 1;
			if (encoding != NULL && !encoding_can_hold(encoding, record))
				candidate->is_faulty = true;
		}
	}
}

/* The first pass.  Keeps only the candidates that can be merged. */
static void
survey_candidates(Compaction *compaction)
{
	const TableDesc *table = compaction->table;
	Scan *scan = scan_begin(vary_table(table), compaction->store);
	EncodingCheck *encoding =
		table->encoding ? encoding_check_create(table->encoding) : NULL;
	List *kept = NIL;
	List *faulty = NIL;
	ListCell *cell;

	scan_divert_bad_input(scan, note_bad_input, compaction);
	foreach(cell, compaction->candidates)
	{
		Candidate *candidate = compaction->current = lfirst(cell);

		survey_file(scan, encoding, candidate);
		report_file_done(compaction, candidate);
		if (delimited_options(table)->last_column_takes_rest)
			candidate->nfields = Min(candidate->nfields, table->ndata);

		if (candidate->is_faulty)
			faulty = lappend(faulty, candidate->file->path);
		if (candidate->is_faulty || candidate->text_size >= SMALL_FILE_SIZE)
			report_file_done(compaction, candidate);
		else
			kept = lappend(kept, candidate);
	}
	scan_end(scan);
	compaction->candidates = kept;

	if (faulty != NIL)
		ereport(
			NOTICE,
			errmsg_plural(
				"%d file of table \"%s\" has bad rows and was left as it is",
				"%d files of table \"%s\" have bad rows and were left as they are",
				list_length(faulty), list_length(faulty), table->name),
			errdetail("The first is \"%s\".", (char *) linitial(faulty)),
			errhint("hivefdw.errors() lists the rows."));
}

static int
compare_kinds(const Candidate *a, const Candidate *b)
{
	int order = strcmp(a->directory, b->directory);

	if (order != 0)
		return order;
	if (a->codec != b->codec)
		return (int) a->codec - (int) b->codec;
	if (a->nfields != b->nfields)
		return a->nfields - b->nfields;
	if (a->header.len != b->header.len || a->header.len == 0)
		return a->header.len - b->header.len;
	return memcmp(a->header.data, b->header.data, a->header.len);
}

static int
compare_candidates(const ListCell *left, const ListCell *right)
{
	const Candidate *a = lfirst(left);
	const Candidate *b = lfirst(right);
	int order = compare_kinds(a, b);

	return order != 0 ? order : a->number - b->number;
}

static void
copy_records(Compaction *compaction, Scan *scan, const Candidate *candidate,
			 StringInfo records, Output *output)
{
	int64 rows_before = compaction->rows_done;
	const Batch *batch;
	Selection rows;

	scan_start(scan, list_make1(candidate->file));
	while ((batch = scan_next(scan, &rows)) != NULL)
	{
		for (int i = 0; i < rows.count; i++)
		{
			Span record = batch_record(batch, rows.rows[i]);

			appendBinaryStringInfo(records, record.data, record.len);
			appendStringInfoCharMacro(records, '\n');
		}
		if (records->len >= OUTPUT_PIECE_SIZE)
		{
			output_write(output, span_make(records->data, records->len));
			resetStringInfo(records);
		}
		compaction->rows_done += rows.count;
		pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
									 compaction->rows_done);
	}

	if (compaction->rows_done - rows_before != candidate->rows)
		ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
				errmsg("file \"%s\" changed while it was being compacted",
					   candidate->file->path));
}

/*
 * The second pass, for files that are alike.  Its scan is an ordinary one, so
 * that a file which the table's options do not fit raises the error that it
 * would in a query, and is not hidden inside one that is trusted as ours.
 */
static void
merge_files(Compaction *compaction, Scan *scan, List *group)
{
	const Candidate *first = linitial(group);
	TableDesc *table = vary_table(compaction->table);
	StringInfoData records;
	Output *output;
	ListCell *cell;

	table->compression = first->codec;
	output = output_begin(table, compaction->operation, first->directory,
						  delimited_options(table)->header_match ?
							  first->header :
							  header_record(table));
	initStringInfo(&records);
	foreach(cell, group)
	{
		const Candidate *candidate = lfirst(cell);

		copy_records(compaction, scan, candidate, &records, output);
		stage_remove_file(compaction->operation, &candidate->file->entry);
		report_file_done(compaction, candidate);
	}
	output_write(output, span_make(records.data, records.len));
	output_end(output);
	pfree(records.data);
}

int64
compact_table(const TableDesc *table, Oid userid)
{
	Compaction compaction = {.table = table};
	List *group = NIL;
	int64 merged = 0;
	ListCell *cell;
	Scan *scan;

	compaction.operation = stage_begin(table, userid, true);
	compaction.store = store_open(table->location, table->serverid, userid);
	pgstat_progress_start_command(PROGRESS_COMMAND_COPY, table->relid);
	pgstat_progress_update_param(PROGRESS_COPY_COMMAND,
								 PROGRESS_COPY_COMMAND_FROM);
	pgstat_progress_update_param(PROGRESS_COPY_TYPE, PROGRESS_COPY_TYPE_FILE);

	find_candidates(&compaction);
	survey_candidates(&compaction);
	list_sort(compaction.candidates, compare_candidates);

	scan = scan_begin(vary_table(table), compaction.store);
	foreach(cell, compaction.candidates)
	{
		const ListCell *next = lnext(compaction.candidates, cell);

		group = lappend(group, lfirst(cell));
		if (next != NULL && compare_kinds(lfirst(cell), lfirst(next)) == 0)
			continue;

		if (list_length(group) > 1)
		{
			merge_files(&compaction, scan, group);
			merged += list_length(group);
		}
		else
			report_file_done(&compaction, linitial(group));
		list_free(group);
		group = NIL;
	}
	scan_end(scan);

	stage_end(compaction.operation);
	pgstat_progress_end_command();
	return merged;
}
