/*
 * total.c
 *		Looks for a total at the end of a file.
 *
 * A total that is read as a row doubles every sum.  It is the last row that
 * has a number, since notes may follow it.  Some labels say plainly that a row
 * is a total.  With others, its numbers must also add up.
 */
#include "postgres.h"

#include <math.h>

#include "format/delimited/check.h"
#include "format/delimited/total.h"
#include "text/cursor.h"
#include "value/names.h"

/* We look past this many blank lines and notes. */
#define MAX_LINES_BELOW 8

/* Fewer rows than this add up to the next one too often by chance. */
#define MIN_ROWS_SUMMED 3

#define SUM_TOLERANCE 1e-9

/* These are the labels that spreadsheets give a total. */
static const char *const total_labels[] = {
	"total",  "totals",		   "grand total",	"subtotal",
	"sum",	  "total general", "total général", "total geral",
	"totale", "totaal",		   "gesamt",		"gesamtergebnis",
	"summe",  "итого",		   "合计",			"合計"};

/* A remark in brackets is not part of the label. */
static bool
is_total_label(Span label)
{
	const char *remark = memchr(label.data, '(', label.len);

	if (remark != NULL)
		label.len = (int) (remark - label.data);
	for (size_t i = 0; i < lengthof(total_labels); i++)
	{
		if (names_match(label, span_from_string(total_labels[i])))
			return true;
	}
	return false;
}

/* "Total sales" may be a total, and "Total Recall" a film. */
static bool
may_be_total_label(Span label)
{
	return span_is_word(label, "all") || cursor_take_word(&label, "total");
}

static Span
field_text(const FileLayout *layout, const Window *window, int record,
		   int field)
{
	if (field >= window_field_count(window, record))
		return span_make("", 0);
	return plain_field(window, &layout->dialect, record, field);
}

static bool
has_number(const FileLayout *layout, const Window *window, int record)
{
	if (is_skipped_line(layout, window, window_record(window, record)))
		return false;
	for (int i = 1; i < window_field_count(window, record); i++)
	{
		if (starts_with_digit(field_text(layout, window, record, i)))
			return true;
	}
	return starts_with_digit(field_text(layout, window, record, 0)) &&
		   window_field_count(window, record) == layout->nfields;
}

static double
field_number(const FileLayout *layout, const Window *window, int record,
			 int field)
{
	Span text = field_text(layout, window, record, field);

	return strtod(pnstrdup(text.data, text.len), NULL);
}

/*
 * Is each number of the record the sum of those above it?  We can tell only if
 * the window holds all of the file's rows.
 */
static bool
adds_up(const FileLayout *layout, const Window *window, int record)
{
	if (window_record_offset(window, 0) > layout->data_start)
		return false;
	for (int field = 0; field < window_field_count(window, record); field++)
	{
		double sum = 0;
		int nsummed = 0;

		if (!starts_with_digit(field_text(layout, window, record, field)))
			continue;
		for (int above = 0; above < record; above++)
		{
			double number = field_number(layout, window, above, field);

			sum += number;
			nsummed += number != 0;
		}
		if (nsummed < MIN_ROWS_SUMMED ||
			!(fabs(field_number(layout, window, record, field) - sum) <=
			  fabs(sum) * SUM_TOLERANCE))
			return false;
	}
	return true;
}

static bool
is_total(const FileLayout *layout, const Window *window, int record)
{
	Span label = field_text(layout, window, record, 0);
	int field = 0;

	while (label.len == 0 && field < window_field_count(window, record))
		label = field_text(layout, window, record, ++field);

	if (starts_with_digit(label))
		return field > 0 && adds_up(layout, window, record);
	return is_total_label(label) ||
		   (may_be_total_label(label) && adds_up(layout, window, record));
}

void
check_for_total(const FileLayout *layout, const Window *window)
{
	const DelimitedOptions *options = delimited_options(window->table);
	int nrecords = window->index.nrecords;
	int first = Max(nrecords - 1 - MAX_LINES_BELOW, 0);
	int record = nrecords - 1;
	Fault fault;

	if (window->is_own_file || options->kind == FORMAT_COPY ||
		(options->lines.footer_is_set && options->lines.footer_lines == 0))
		return;

	while (record >= first && !has_number(layout, window, record))
		record--;
	if (record < first || !is_total(layout, window, record))
		return;

	fault = record_fault(
		window, record, "last row looks like a total",
		psprintf(
			"If every file ends like this one, set option \"footer\" to %d.  If only some do, set option \"comment\" to the start of this line.  If it is a row, set option \"footer\" to 0.",
			nrecords - record + options->lines.footer_lines));
	report_mismatch(window->reporter, MISMATCH_TOTAL, true, &fault);
}
