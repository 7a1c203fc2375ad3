/*
 * json_keys.h
 *		Binds the keys of JSON objects to a set of names.
 *
 * The objects of a file nearly always have the same keys in the same order.
 * So we remember each key with the one that followed it, and most lookups are
 * one comparison.
 */
#ifndef HIVEFDW_VALUE_JSON_KEYS_H
#define HIVEFDW_VALUE_JSON_KEYS_H

#include "nodes/pg_list.h"

#include "text/fast_number.h"

#define NO_SLOT (-1)

/* This is one spelling of a key, as it stands in the text. */
typedef struct JsonKey
{
	struct JsonKey *next; /* the key that followed it last time; never NULL */
	uint64 head[2];		  /* its first bytes */
	uint64 head_mask[2];
	Span text;

	int slot; /* of the name that it binds to, or NO_SLOT */

	/*
	 * A reader may note here the punctuation of the key's last nested value.
	 */
	int shape_len;
	uint64 shape[3];
	uint64 shape_mask[3];
} JsonKey;

typedef struct JsonKeys JsonKeys;

/* With "loose", a key that is no name binds to one that names_match() it. */
extern JsonKeys *json_keys_create(bool loose);

/*
 * Add a name in the database's encoding.  Returns "slot", or the slot that the
 * name has already.  A name with NO_SLOT merely keeps its key from others.
 */
extern int json_keys_add(JsonKeys *keys, const char *name, int slot);
extern int json_keys_add_utf8(JsonKeys *keys, Span text, int slot);

/* Returns what counts as the key before the first one of an object. */
extern JsonKey *json_keys_start(JsonKeys *keys);

/*
 * Look up a key that follows "previous".  "text" is a string with its quotes,
 * perhaps with white space around it and a colon at its end.  Returns NULL if
 * it is not that.  The result lasts until the next lookup.
 */
extern JsonKey *json_keys_find(JsonKeys *keys, JsonKey *previous, Span text);

/*
 * Is this key at "text", which lies in a whole text that obeys the padding
 * rule?
 */
static inline bool
json_key_is_at(const JsonKey *key, const char *text, const Span *whole)
{
	const int head = sizeof(key->head);

	return (load_word(text) & key->head_mask[0]) == key->head[0] &&
		   (load_word(text + 8) & key->head_mask[1]) == key->head[1] &&
		   (likely(key->text.len <= head) ||
			(key->text.len <= whole->data + whole->len - text &&
			 memcmp(text + head, key->text.data + head,
					key->text.len - head) == 0));
}

#define AMBIGUOUS_KEYS_REASON                                                 \
	"two keys of the object match the name equally well"
#define AMBIGUOUS_KEYS_HINT                                                   \
	"Spell the name as the key that is meant.  A column can have option \"header_name\" for that."

typedef enum KeyChoice
{
	KEEP_EARLIER_KEY,
	TAKE_LATER_KEY,
	KEYS_ARE_AMBIGUOUS
} KeyChoice;

/*
 * Choose between two keys of one object that bind to the same slot.  An exact
 * key wins, and of two equal keys the later one does, as in jsonb.
 * "ambiguous" says whether that was the choice so far.
 */
extern KeyChoice json_keys_choose(const JsonKeys *keys, Span earlier,
								  Span later, bool ambiguous);

/* Returns a key as text in UTF-8.  Its data is NULL if it is not a string. */
extern Span json_key_name(Span text);

#endif /* HIVEFDW_VALUE_JSON_KEYS_H */
