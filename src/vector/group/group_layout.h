/*
 * group_layout.h
 *		The record that holds one group.
 *
 * A group is a record of fixed width:
 *
 *		the code of each key (see key.h)
 *		a Datum for each key but integers: the value that was seen first
 *		the states of the aggregates, all zeros to begin with
 */
#ifndef HIVEFDW_VECTOR_GROUP_GROUP_LAYOUT_H
#define HIVEFDW_VECTOR_GROUP_GROUP_LAYOUT_H

#include "nodes/pg_list.h"

#include "vector/group/key.h"

#define MAX_GROUP_KEYS 64

/*
 * A Datum in a group that points to a copy of its own, provided that the word
 * at "flag_offset" has a bit of "flag_mask".  By default, if it is not 0.
 */
typedef struct OwnedDatum
{
	int offset;
	int16 typlen;
	int flag_offset;
	uint64 flag_mask;
} OwnedDatum;

/* NULL if the group holds none there. */
static inline Datum *
owned_datum(const OwnedDatum *owned, char *group)
{
	if (!(*(uint64 *) (group + owned->flag_offset) & owned->flag_mask))
		return NULL;
	return (Datum *) (group + owned->offset);
}

typedef struct GroupLayout
{
	int nkeys;
	KeyType *keys[MAX_GROUP_KEYS];
	int key_words[MAX_GROUP_KEYS];	 /* where its code begins */
	int key_offsets[MAX_GROUP_KEYS]; /* of the Datum; 0 if there is none */
	int nwords;						 /* in all codes */
	int width;
	List *owned; /* OwnedDatums, those of the keys first */
	int nowned_keys;
} GroupLayout;

/* "keys" is a List of KeyTypes. */
extern void group_layout_init(GroupLayout *layout, List *keys);

/* Add a field, and return its offset. */
extern int group_layout_add(GroupLayout *layout, int size);
extern OwnedDatum *group_layout_own(GroupLayout *layout, int offset,
									int16 typlen);

static inline const uint64 *
group_key_code(const GroupLayout *layout, const char *group, int key)
{
	return (const uint64 *) group + layout->key_words[key];
}

extern Datum group_key(const GroupLayout *layout, const char *group, int key,
					   bool *isnull);

/* One key of groups[row], as FORM_INT, FORM_FLOAT or FORM_DATUM. */
extern Vector *group_key_vector(const GroupLayout *layout, int key,
								char **groups, const Selection *rows);

#endif /* HIVEFDW_VECTOR_GROUP_GROUP_LAYOUT_H */
