/*
 * group_layout.c
 *		The record that holds one group.
 */
#include "postgres.h"

#include "vector/group/group_layout.h"

void
group_layout_init(GroupLayout *layout, List *keys)
{
	Assert(list_length(keys) <= MAX_GROUP_KEYS);
	memset(layout, 0, sizeof(GroupLayout));
	layout->nkeys = list_length(keys);
	for (int i = 0; i < layout->nkeys; i++)
	{
		layout->keys[i] = list_nth(keys, i);
		layout->key_words[i] = layout->nwords;
		layout->nwords += layout->keys[i]->nwords;
	}

	/* A group takes some room even if it has neither keys nor states. */
	layout->width = (int) sizeof(uint64) * Max(layout->nwords, 1);
	for (int i = 0; i < layout->nkeys; i++)
	{
		const KeyType *type = layout->keys[i];

		if (type->kind == KEY_INT)
			continue;
		layout->key_offsets[i] = group_layout_add(layout, sizeof(Datum));
		if (!type->typbyval)
			group_layout_own(layout, layout->key_offsets[i], type->typlen);
	}
	layout->nowned_keys = list_length(layout->owned);
}

int
group_layout_add(GroupLayout *layout, int size)
{
	int offset = layout->width;

	layout->width += (int) TYPEALIGN(sizeof(uint64), size);
	return offset;
}

OwnedDatum *
group_layout_own(GroupLayout *layout, int offset, int16 typlen)
{
	OwnedDatum *owned = palloc(sizeof(OwnedDatum));

	Assert(offset + (int) sizeof(Datum) <= layout->width);
	*owned = (OwnedDatum){offset, typlen, offset, PG_UINT64_MAX};
	layout->owned = lappend(layout->owned, owned);
	return owned;
}

Datum
group_key(const GroupLayout *layout, const char *group, int key, bool *isnull)
{
	const uint64 *code = group_key_code(layout, group, key);
	int64 value = (int64) *code;
	Vector vector = {.form = FORM_INT, .ints = &value};

	*isnull = key_code_is_null(layout->keys[key], code);
	if (layout->keys[key]->kind == KEY_INT)
		return vector_datum(&vector, 0, layout->keys[key]->typid);
	return *(const Datum *) (group + layout->key_offsets[key]);
}

Vector *
group_key_vector(const GroupLayout *layout, int key, char **groups,
				 const Selection *rows)
{
	const KeyType *type = layout->keys[key];
	int size = rows->rows[rows->count - 1] + 1;
	Vector *vector = palloc(sizeof(Vector));
	int row;

	vector_init(vector,
				type->kind == KEY_INT	? FORM_INT :
				type->kind == KEY_FLOAT ? FORM_FLOAT :
										  FORM_DATUM,
				size);
	foreach_row(row, rows)
	{
		const char *group = groups[row];
		const uint64 *code = group_key_code(layout, group, key);
		const Datum *datum =
			(const Datum *) (group + layout->key_offsets[key]);

		vector->nulls[row] = key_code_is_null(type, code);
		vector->has_nulls |= vector->nulls[row];
		if (vector->form == FORM_INT)
			vector->ints[row] = vector->nulls[row] ? 0 : (int64) *code;
		else if (vector->form == FORM_DATUM)
			vector->datums[row] = *datum;
		else
			vector->floats[row] =
				vector->nulls[row] ? 0 : datum_float(*datum, type->typid);
	}
	return vector;
}
