/*
 * redact.c
 *		Keeps paths out of the messages to a role that may not read them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "listing/redact.h"
#include "storage/path.h"
#include "table/partition_list.h"
#include "value/printable.h"

#define ELLIPSIS "..."

static bool
may_read_column(const TableDesc *table, const ColumnDesc *column)
{
	return pg_attribute_aclcheck(table->relid, column->attnum, GetUserId(),
								 ACL_SELECT) == ACLCHECK_OK;
}

static bool
may_read_paths(const TableDesc *table)
{
	/* A table that is not in the catalog is the caller's own. */
	if (!OidIsValid(table->relid) ||
		pg_class_aclcheck(table->relid, GetUserId(), ACL_SELECT) ==
			ACLCHECK_OK)
		return true;

	/* A description without columns does not say what the paths hold. */
	if (table->columns == NULL)
		return false;
	for (int level = 0; level < table->npartitions; level++)
	{
		if (!may_read_column(table, table->partitions[level]))
			return false;
	}
	return table->filename == NULL || may_read_column(table, table->filename);
}

const char *
hidden_directory(const TableDesc *table)
{
	if (table->location == NULL || may_read_paths(table))
		return NULL;

	/* A partition with a location of its own may lie anywhere. */
	if (table_has_option(table, PARTITION_LIST_OPTION))
		return "/";
	return glob_base(table->location);
}

const char *
shown_path(const char *hidden, const char *path)
{
	if (hidden != NULL && strcmp(path, hidden) != 0)
		path = path_join(hidden, ELLIPSIS);
	return printable_path(path);
}

/*
 * A path in a message runs to its closing quote.  One that has none, as in a
 * server's reply, is taken to run to the end.
 */
static const char *
end_of_path(const char *text)
{
	for (; *text != '\0'; text++)
	{
		if (text[0] == '"' && strchr(":,. ", text[1]) != NULL)
			break;
	}
	return text;
}

static char *
redact(const char *text, const char *directory)
{
	/* A remote server's reply gives the path without its scheme and host. */
	const char *local = path_in_store(directory);
	const char *prefix = strlen(local) > 1 ? local : directory;
	StringInfoData out;
	const char *found;

	if (prefix[strlen(prefix) - 1] != '/')
		prefix = psprintf("%s/", prefix);
	initStringInfo(&out);
	while ((found = strstr(text, prefix)) != NULL)
	{
		found += strlen(prefix);
		appendBinaryStringInfo(&out, text, (int) (found - text));
		appendStringInfoString(&out, ELLIPSIS);
		text = end_of_path(found);
	}
	appendStringInfoString(&out, text);
	return out.data;
}

/* An error context callback may replace the fields of the current message. */
static void
redact_message(void *arg)
{
	const Redaction *redaction = arg;
	MemoryContext outer = MemoryContextSwitchTo(CurTransactionContext);
	const ErrorData *error = CopyErrorData();
	const char *message;

	if (redaction->column != NULL &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION)
	{
		/* An input function quotes the text that it refuses. */
		message = psprintf("a directory has a bad value for column \"%s\"",
						   redaction->column->name);
		errdetail(
			"The value is shown only to a role that may read the column.");
	}
	else
	{
		message =
			redact(error->message ? error->message : "", redaction->directory);
		if (error->detail != NULL)
			errdetail_internal("%s",
							   redact(error->detail, redaction->directory));
	}
	if (error->hint != NULL)
		errhint("%s", redact(error->hint, redaction->directory));

	/* The administrator still finds the whole message in the server's log. */
	if (error->message != NULL && strcmp(message, error->message) != 0)
	{
		errmsg_internal("%s", message);
		errdetail_log("%s", error->message);
	}
	MemoryContextSwitchTo(outer);
}

void
redaction_begin(Redaction *redaction, const char *hidden)
{
	*redaction = (Redaction){
		.callback = {error_context_stack, redact_message, redaction},
		.directory = hidden,
	};
	if (hidden != NULL)
		error_context_stack = &redaction->callback;
}

void
redaction_end(Redaction *redaction)
{
	Assert(redaction->directory == NULL ||
		   error_context_stack == &redaction->callback);
	error_context_stack = redaction->callback.previous;
}
