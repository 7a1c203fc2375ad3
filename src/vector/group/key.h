/*
 * key.h
 *		Values that are grouped on, each reduced to a 64-bit code.
 *
 * Equal values have equal codes, whatever form they come in.  Most codes are
 * exact: no other value has the same.  The rest are hashes, marked by a last
 * byte of all ones, and a match has to be confirmed with key_equals().
 */
#ifndef HIVEFDW_VECTOR_GROUP_KEY_H
#define HIVEFDW_VECTOR_GROUP_KEY_H

#include "fmgr.h"

#include "column/vector.h"

typedef enum KeyKind
{
	KEY_INT,	 /* the value */
	KEY_FLOAT,	 /* its bits, with only one zero and one NaN */
	KEY_NUMERIC, /* digits and scale without trailing zeros, if they fit */
	KEY_TEXT,	 /* bytes and length, up to seven bytes */
	KEY_CHAR,	 /* the same without padding */
	KEY_OTHER	 /* as the type's hash function has it */
} KeyKind;

typedef struct KeyType
{
	KeyKind kind;
	int nwords; /* in a code */
	Oid typid;
	int16 typlen;
	bool typbyval;
	Oid collation;
	FmgrInfo equal;
	FmgrInfo hash;
} KeyType;

#define CODE_IS_HASH 0xFF

/*
 * No valid timestamp has this code, nor any value of another type but bigint.
 * So the code of a bigint has a second word, which is 1 for NULL.
 */
#define CODE_OF_NULL UINT64CONST(0x7FFFFFFFFFFFFFFE)

/* "typid" is a base type, and "equality" an operator that can be hashed. */
extern KeyKind key_kind(Oid typid, Oid equality, Oid collation);
extern KeyType *key_type_create(Oid typid, Oid equality, Oid collation);

/* Do equal values of these two types, which may be domains, have one code? */
extern bool key_types_match(Oid left, Oid right, Oid equality, Oid collation);

/* Set the code at codes[row * stride].  Returns whether any may be a hash. */
extern bool key_encode(KeyType *type, const Vector *vector,
					   const Selection *rows, uint64 *codes, int stride);

extern bool key_equals(KeyType *type, const Vector *vector, int row,
					   Datum other);

static inline bool
key_code_is_hash(const KeyType *type, uint64 code)
{
	return type->kind > KEY_FLOAT && (code & CODE_IS_HASH) == CODE_IS_HASH;
}

static inline bool
key_code_is_null(const KeyType *type, const uint64 *code)
{
	return type->nwords > 1 ? code[1] : code[0] == CODE_OF_NULL;
}

/* One round of hashing.  After two, each bit depends on all of "word". */
static inline uint64
hash_mix(uint64 hash, uint64 word)
{
	hash = (hash ^ word) * UINT64CONST(0x9E3779B97F4A7C15);
	return hash ^ (hash >> 32);
}

#endif /* HIVEFDW_VECTOR_GROUP_KEY_H */
