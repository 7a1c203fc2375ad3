/*
 * rewrite.c
 *		Replaces files by copies that lack some of their rows.
 *
 * The rows that stay are copied as they stand, and never converted to values.
 * So they keep their spelling, their bad values and their extra fields.
 *
 * Records that are bad as a whole stay too, even those that on_error hides.
 * But a file's first record can decide what a good row looks like.  So if a
 * bad record would come first, a second pass puts all of them at the end.
 */
#include "postgres.h"

#include "listing/redact.h"
#include "scan/scan.h"
#include "write/rewrite.h"

typedef struct FileRewrite
{
	const TableDesc *table;
	FileScan *scan;
	RowMap *map;
	FormatWriter *format_writer;
	MappedFile *mapped;
	Output *output;

	bool takes_new_rows; /* would its format let the copy take them? */
	bool has_good_rows;	 /* these two tell what the copy has so far */
	bool has_bad_records;
	bool defers_bad_records;
} FileRewrite;

static const char *
shown_file(const FileRewrite *rewrite)
{
	return shown_path(hidden_directory(rewrite->table),
					  rewrite->mapped->file->path);
}

/* Is this row to be copied in this pass? */
static bool
is_due(FileRewrite *rewrite, bool is_bad, bool second_pass)
{
	if (second_pass)
		return is_bad;
	if (!is_bad)
		rewrite->has_good_rows = true;
	else if (!rewrite->has_good_rows)
		rewrite->defers_bad_records = true;
	else if (!rewrite->defers_bad_records)
		rewrite->has_bad_records = true;
	return !is_bad || !rewrite->defers_bad_records;
}

static void
copy_batch(FileRewrite *rewrite, const Selection *rows)
{
	const FormatRoutine *format = rewrite->table->format;
	FormatReader *reader = scan_format_reader(rewrite->scan);

	if (format->measure_rows(rewrite->format_writer, reader, rows) < 0)
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("cannot change rows of file \"%s\"", shown_file(rewrite)),
			errdetail("Another of its rows cannot be copied unchanged."),
			errhint(
				"hivefdw.errors() lists the bad rows.  Delete them in the same statement, or use hivefdw.remove_file()."));
	rewrite->takes_new_rows =
		format->can_add_to_copies != NULL &&
		format->can_add_to_copies(rewrite->format_writer, reader);
	output_copy_rows(rewrite->output, reader, rows);
}

static void
copy_unmarked_rows(FileRewrite *rewrite, bool second_pass)
{
	OnError on_error = rewrite->table->on_error;

	/* The scan that numbered the rows saw bad records only in these modes. */
	bool counts_bad =
		on_error == ON_ERROR_SET_NULL || on_error == ON_ERROR_HIVE;
	List *files = list_make1(unconstify(TableFile *, rewrite->mapped->file));
	int64 number = 0;
	int64 nremoved = 0;
	Selection rows;
	Batch *batch;

	scan_start(rewrite->scan, files);
	while ((batch = scan_next(rewrite->scan, &rows)) != NULL)
	{
		rows.count = 0;
		for (int row = 0; row < batch->nrows; row++)
		{
			ItemPointerData id;

			if (counts_bad || !batch->is_bad[row])
			{
				row_map_make_id(rewrite->map, rewrite->mapped, number++, &id);
				if (row_map_is_marked(rewrite->map, &id))
				{
					nremoved++;
					continue;
				}
			}
			if (is_due(rewrite, batch->is_bad[row], second_pass))
				rows.rows[rows.count++] = (uint16) row;
		}
		copy_batch(rewrite, &rows);
	}

	if (nremoved != rewrite->mapped->nmarked)
		ereport(ERROR, errcode(ERRCODE_OBJECT_IN_USE),
				errmsg("file \"%s\" changed while it was being replaced",
					   shown_file(rewrite)));
}

/* With no header and no good row above them, bad records would become rows. */
static void
check_bad_records_stay_hidden(const FileRewrite *rewrite)
{
	const TableDesc *table = rewrite->table;

	if (!rewrite->has_good_rows && table->on_error == ON_ERROR_IGNORE &&
		!table->format->binds_by_name(table))
		ereport(
			ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("cannot remove the last good row of file \"%s\"",
				   shown_file(rewrite)),
			errdetail("Its uneven rows would then be taken for good ones."),
			errhint(
				"hivefdw.errors() lists those rows, and hivefdw.remove_file() removes the whole file."));
}

static void
rewrite_file(FileRewrite *rewrite, Writer *writer)
{
	const TableFile *file = rewrite->mapped->file;
	const char *directory = copy_directory(rewrite->table, file);

	rewrite->output =
		output_begin(writer_encoder(writer), writer_operation(writer),
					 directory, copy_codec(rewrite->table, file));
	output_keep_together(rewrite->output);
	copy_unmarked_rows(rewrite, false);

	/* A bad record could have left a quote open, and swallow a new row. */
	if (rewrite->takes_new_rows && !rewrite->has_bad_records &&
		writer_move_rows(writer, directory, rewrite->output))
		rewrite->has_good_rows = true;

	if (rewrite->defers_bad_records)
	{
		check_bad_records_stay_hidden(rewrite);
		copy_unmarked_rows(rewrite, true);
	}
	output_end(rewrite->output);
	stage_remove_file(writer_operation(writer), &file->entry);
}

void
remove_marked_rows(const TableDesc *table, Store *store, RowMap *map,
				   Writer *writer)
{
	FileScan *scan = scan_begin(table, store, NULL);
	ListCell *cell;

	scan_keep_bad_records(scan);
	foreach(cell, row_map_files(map))
	{
		FileRewrite rewrite = {table, scan, map,
							   writer_encoder(writer)->writer, lfirst(cell)};

		if (rewrite.mapped->nmarked > 0)
			rewrite_file(&rewrite, writer);
	}
	scan_end(scan);
}
