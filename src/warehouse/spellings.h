/*
 * spellings.h
 *		Remembers which names in a large directory stand for the same value.
 */
#ifndef HIVEFDW_SPELLINGS_H
#define HIVEFDW_SPELLINGS_H

#include "storage/store.h"

/*
 * A function that turns any name, such as month=03, into the one that we would
 * write, or into NULL if there is none.
 */
typedef struct Respelling
{
	char *(*usual_name)(void *arg, const char *name);
	void *arg;
	const char *rules; /* differs whenever the function's answers may */
} Respelling;

/* Remembers the subdirectories among a directory's StoreEntries. */
extern void spellings_remember(const char *directory, const List *entries,
							   const Respelling *respelling);

/*
 * Gets the remembered subdirectories that have this usual name.  Returns false
 * if the directory is not remembered.
 */
extern bool spellings_recall(const char *directory,
							 const Respelling *respelling, const char *usual,
							 List **names);

extern void spellings_forget(const char *directory);

#endif /* HIVEFDW_SPELLINGS_H */
