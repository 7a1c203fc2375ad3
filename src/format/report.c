/*
 * report.c
 *		Says what is wrong with the input, and where.
 *
 * A scan does not count lines, and a worker that starts in the middle of a
 * file could not.  A fault is therefore known by its offset, and its line is
 * found by reading the file again, only when a message needs it.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "format/lines.h"
#include "value/printable.h"
#include "format/report.h"

#define SHOWN_IN_MESSAGE 200
#define SHOWN_IN_LISTING 8192

struct Reporter
{
	const TableDesc *table;
	LineCounter *lines;
	int file_number;

	Tally *tally;
	int64 flushed; /* the tally's count when we last looked */
	int64 unflushed;
	bool has_first; /* has this process offered its first fault? */

	bool diverted;
	BadInputCallback callback;
	void *callback_arg;
	List *pending; /* Faults, in the batch's memory */
};

Reporter *
reporter_create(const TableDesc *table, Store *store)
{
	Reporter *reporter = palloc0(sizeof(Reporter));

	reporter->table = table;
	reporter->lines = line_counter_create(table, store);
	return reporter;
}

void
reporter_divert(Reporter *reporter, BadInputCallback callback, void *arg)
{
	reporter->diverted = true;
	reporter->callback = callback;
	reporter->callback_arg = arg;
}

bool
reporter_is_diverted(const Reporter *reporter)
{
	return reporter->diverted;
}

bool
reporter_stops(const Reporter *reporter)
{
	return reporter->table->on_error == ON_ERROR_STOP && !reporter->diverted;
}

void
tally_init(Tally *tally)
{
	memset(tally, 0, sizeof(Tally));
	SpinLockInit(&tally->mutex);
	tally->first_file = PG_INT32_MAX;
}

void
reporter_use_tally(Reporter *reporter, Tally *tally)
{
	reporter->tally = tally;
	reporter->flushed = 0;
	reporter->unflushed = 0;
	reporter->has_first = false;
}

void
reporter_enter_file(Reporter *reporter, int number)
{
	reporter->file_number = number;
}

/*
 * A role that reaches the table only through a view or a parent may be meant
 * to see just some of its rows, and a bad row cannot be tested for that.
 */
static bool
may_see(const Reporter *reporter, const Fault *fault)
{
	Oid relid = reporter->table->relid;

	if (!OidIsValid(relid) ||
		pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return true;
	return fault->column != NULL &&
		   pg_attribute_aclcheck(relid, fault->column->attnum, GetUserId(),
								 ACL_SELECT) == ACLCHECK_OK;
}

static char *
shown_text(const Reporter *reporter, const Fault *fault, int limit)
{
	if (fault->text.data == NULL || !may_see(reporter, fault))
		return NULL;
	return printable_text(fault->text, limit);
}

/* All that follows the line number. */
static char *
describe_fault(const Reporter *reporter, const Fault *fault)
{
	const char *shown = shown_text(reporter, fault, SHOWN_IN_MESSAGE);
	StringInfoData text;

	initStringInfo(&text);
	if (fault->column != NULL)
		appendStringInfo(&text, ", column \"%s\"", fault->column->name);
	if (fault->problem.reason != NULL)
		appendStringInfo(&text, ": %s", fault->problem.reason);
	if (shown != NULL)
		appendStringInfo(&text, ": \"%s\"", shown);
	return text.data;
}

static char *
place_and(Reporter *reporter, const TableFile *file, int64 offset,
		  const char *description)
{
	return psprintf("file \"%s\", line %lld%s", printable_path(file->path),
					(long long) line_at(reporter->lines, file, offset),
					description);
}

static char *
fault_message(Reporter *reporter, const Fault *fault)
{
	return place_and(reporter, fault->file, fault->offset,
					 describe_fault(reporter, fault));
}

static void
emit_fault(Reporter *reporter, int elevel, const Fault *fault)
{
	const char *message = fault_message(reporter, fault);
	const char *hint = fault->problem.hint;

	if (hint == NULL)
		hint =
			"Option \"on_error\" can skip such input or read it as NULL, and hivefdw.errors() lists all of it.";
	ereport(elevel, (errcode(fault->problem.sqlstate),
					 errmsg_internal("%s", message), errhint("%s", hint)));
}

void
raise_fault(Reporter *reporter, const Fault *fault)
{
	emit_fault(reporter, ERROR, fault);
}

void
fault_context(Reporter *reporter, const Fault *fault)
{
	const char *message = fault_message(reporter, fault);

	errcontext("%s", message);
}

static void
check_reject_limit(Reporter *reporter, const Fault *fault)
{
	int64 limit = reporter->table->reject_limit;
	const char *message;

	if (limit < 0 || reporter->flushed + reporter->unflushed <= limit)
		return;
	message = fault != NULL ? fault_message(reporter, fault) : NULL;
	ereport(
		ERROR,
		(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
		 errmsg(
			 "foreign table \"%s\" has more bad values and rows than its reject_limit of %lld",
			 reporter->table->name, (long long) limit),
		 message ? errdetail("One is in %s.", message) : 0,
		 errhint("hivefdw.errors() lists all of them.")));
}

static bool
comes_first(const Tally *tally, int file_number, int64 offset)
{
	return file_number < tally->first_file ||
		   (file_number == tally->first_file && offset < tally->first_offset);
}

static void
offer_as_first(Reporter *reporter, const Fault *fault)
{
	Tally *tally = reporter->tally;
	char description[sizeof(tally->first)];
	const char *whole;
	bool first;

	SpinLockAcquire(&tally->mutex);
	first = comes_first(tally, reporter->file_number, fault->offset);
	SpinLockRelease(&tally->mutex);
	if (!first)
		return;

	whole = describe_fault(reporter, fault);
	strlcpy(description, whole,
			pg_mbcliplen(whole, (int) strlen(whole), sizeof(description) - 1) +
				1);

	SpinLockAcquire(&tally->mutex);
	if (comes_first(tally, reporter->file_number, fault->offset))
	{
		tally->first_file = reporter->file_number;
		tally->first_offset = fault->offset;
		memcpy(tally->first, description, sizeof(description));
	}
	SpinLockRelease(&tally->mutex);
}

void
report_fault(Reporter *reporter, const Fault *fault)
{
	if (reporter->diverted)
	{
		Fault *copy;

		if (reporter->callback == NULL)
			return;
		copy = palloc(sizeof(Fault));
		*copy = *fault;
		copy->problem.reason = pstrdup(fault->problem.reason);
		reporter->pending = lappend(reporter->pending, copy);
		return;
	}
	if (reporter_stops(reporter))
		raise_fault(reporter, fault);

	/* We read forward, so only our first bad batch can hold the first. */
	if (!reporter->has_first)
		offer_as_first(reporter, fault);
	reporter->unflushed++;
	check_reject_limit(reporter, fault);
}

void
report_doubt(Reporter *reporter, Doubt doubt, bool serious, const Fault *fault)
{
	Tally *tally = reporter->tally;
	unsigned voiced;

	if (reporter->diverted && reporter->callback == NULL)
		return;
	if (serious && reporter_stops(reporter))
		raise_fault(reporter, fault);

	SpinLockAcquire(&tally->mutex);
	voiced = tally->doubts;
	tally->doubts |= 1U << doubt;
	SpinLockRelease(&tally->mutex);

	if (!(voiced & (1U << doubt)))
		emit_fault(reporter, WARNING, fault);
}

static int
compare_faults(const ListCell *a, const ListCell *b)
{
	const Fault *left = lfirst(a);
	const Fault *right = lfirst(b);

	if (left->offset != right->offset)
		return left->offset < right->offset ? -1 : 1;
	return (left->column ? left->column->attnum : 0) -
		   (right->column ? right->column->attnum : 0);
}

/* A batch finds its faults column by column; hand them over line by line. */
static void
deliver_pending(Reporter *reporter)
{
	List *pending = reporter->pending;
	ListCell *cell;

	reporter->pending = NIL;
	list_sort(pending, compare_faults);
	foreach(cell, pending)
	{
		const Fault *fault = lfirst(cell);
		BadInput bad = {
			.path = printable_path(fault->file->path),
			.line = line_at(reporter->lines, fault->file, fault->offset),
			.column = fault->column,
			.value = shown_text(reporter, fault, SHOWN_IN_LISTING),
			.reason = fault->problem.reason,
		};

		reporter->callback(reporter->callback_arg, &bad);
	}
}

void
reporter_flush(Reporter *reporter)
{
	Tally *tally = reporter->tally;

	if (reporter->pending != NIL)
		deliver_pending(reporter);
	if (reporter->unflushed == 0)
		return;

	SpinLockAcquire(&tally->mutex);
	tally->count += reporter->unflushed;
	reporter->flushed = tally->count;
	SpinLockRelease(&tally->mutex);

	reporter->unflushed = 0;
	reporter->has_first = true;
	check_reject_limit(reporter, NULL);
}

void
report_tally(Reporter *reporter, const Tally *tally, const TableFile *file)
{
	const char *name = reporter->table->name;
	unsigned long plural = (unsigned long) tally->count;
	long long count = tally->count;
	const char *first =
		place_and(reporter, file, tally->first_offset, tally->first);

	ereport(
		WARNING,
		(errcode(ERRCODE_WARNING),
		 reporter->table->on_error == ON_ERROR_IGNORE ?
			 errmsg_plural(
				 "skipped %lld bad row of foreign table \"%s\", in %s",
				 "skipped %lld bad rows of foreign table \"%s\", the first in %s",
				 plural, count, name, first) :
			 errmsg_plural(
				 "read past %lld bad value or row of foreign table \"%s\", in %s",
				 "read past %lld bad values or rows of foreign table \"%s\", the first in %s",
				 plural, count, name, first),
		 errhint("hivefdw.errors() lists all bad input.")));
}
