/*
 * group.h
 *		A hash table of groups, filled a batch at a time.
 *
 * Groups lie in one array in order of arrival.  A group stays where it is
 * until more are added.
 */
#ifndef HIVEFDW_VECTOR_GROUP_GROUP_H
#define HIVEFDW_VECTOR_GROUP_GROUP_H

#include "vector/group/group_layout.h"

typedef struct GroupTable GroupTable;

/* Keeping within "max_bytes" is up to the caller: see group_table_is_full. */
extern GroupTable *group_table_create(const GroupLayout *layout,
									  Size max_bytes);

/* Set groups[row] to each row's group, made if need be. */
extern void group_table_add(GroupTable *table, const Vector **keys,
							const Selection *rows, char **groups);

/* The same, but with NULL for a row that has none. */
extern void group_table_search(GroupTable *table, const Vector **keys,
							   const Selection *rows, char **groups);

/*
 * Like group_table_add(), with the keys taken from other groups, sources[row].
 * Their layout has the same keys as the table's, and perhaps more after them.
 */
extern void group_table_add_groups(GroupTable *table,
								   const GroupLayout *source_layout,
								   char **sources, const Selection *rows,
								   char **groups);

extern int group_table_count(const GroupTable *table);
extern char *group_table_get(const GroupTable *table, int index);

/* Returns how much memory the groups and their index need. */
extern Size group_table_bytes(const GroupTable *table);

/* Would one more batch of new groups take the table past its limit? */
extern bool group_table_is_full(const GroupTable *table);

/* Keep only the first "count" groups. */
extern void group_table_truncate(GroupTable *table, int count);

/* Replace an owned Datum with a copy of "value". */
extern void group_table_store(GroupTable *table, Datum *place, Datum value,
							  int16 typlen);

/* Its upper half is free for partitioning: the table uses only the lower. */
extern uint64 group_hash(const GroupLayout *layout, const char *group);

#endif /* HIVEFDW_VECTOR_GROUP_GROUP_H */
