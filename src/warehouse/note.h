/*
 * note.h
 *		What is remembered about a dropped table.
 */
#ifndef HIVEFDW_NOTE_H
#define HIVEFDW_NOTE_H

#include "storage/store.h"

typedef struct TrashNote
{
	char *table_id;
	char *location; /* where the directory was */
	char *server;
	char *schema;
	char *name;
	Oid owner;
	TimestampTz dropped;
	TimestampTz expires; /* equals "dropped" if there is no retention */

	/*
	 * The SQL for undrop(): CREATE FOREIGN TABLE, then all else.  Each is a
	 * list of the text before the table's name and the text after it.
	 */
	List *statements;
	List *type_shapes; /* Strings that describe the columns' types */

	char *signature; /* proves that this database wrote the above */
} TrashNote;

/* Is the directory kept in the trash, rather than deleted at commit? */
static inline bool
note_has_retention(const TrashNote *note)
{
	return note->expires > note->dropped;
}

extern StringInfo note_format(const TrashNote *note);

/* Returns NULL if the text is no note. */
extern TrashNote *note_parse(const char *text);
extern StoreStatus note_read(Store *store, const char *directory,
							 TrashNote **note);

extern char *note_compute_signature(const TrashNote *note);

/* Returns where the trash keeps a table with this location and id. */
extern char *trash_path(const char *location, const char *table_id);

#endif /* HIVEFDW_NOTE_H */
