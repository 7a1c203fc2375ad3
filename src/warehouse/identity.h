/*
 * identity.h
 *		Tells this database from every copy of it.
 */
#ifndef HIVEFDW_IDENTITY_H
#define HIVEFDW_IDENTITY_H

/* Ids and digests are this many lower-case hexadecimal digits. */
#define ID_LENGTH 32

extern char *random_id(void);
extern bool is_valid_id(const char *text);

/* Returns a digest of "text" that no other database or cluster can produce. */
extern char *identity_digest(const char *text);

/* Returns the digest that another database of this cluster would produce. */
extern char *database_digest(Oid database, const char *text);

#endif /* HIVEFDW_IDENTITY_H */
