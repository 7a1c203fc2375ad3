/*
 * spill.h
 *		Groups that have left their hash table, sorted into partitions.
 *
 * All that belongs to one key ends up in one partition, so each partition can
 * be merged on its own.  This is how groups go to disk when memory is short,
 * and also how parallel workers hand them to each other.
 */
#ifndef HIVEFDW_VECTOR_GROUP_SPILL_H
#define HIVEFDW_VECTOR_GROUP_SPILL_H

#include "storage/fileset.h"

#include "vector/group/group.h"

/* So many levels of partitions can be had from a hash. */
#define MAX_SPILL_DEPTH 6

typedef struct Spill Spill;
typedef struct SharedSpill SharedSpill;

/* Takes sources[row], which last only for the call. */
typedef void (*SpillReader)(void *arg, char **sources, const Selection *rows);

/* For groups that come from a partition at depth - 1, or from none. */
extern Spill *spill_create(const GroupLayout *layout, int depth);

/* The same at depth 0, for several processes.  "id" names its files. */
extern Size shared_spill_size(const GroupLayout *layout, int nwriters);
extern void shared_spill_init(SharedSpill *shared, const GroupLayout *layout,
							  int nwriters, int id);
extern Spill *spill_attach(const GroupLayout *layout, SharedSpill *shared,
						   FileSet *files, int writer);

extern int spill_depth(const Spill *spill);
extern void spill_write(Spill *spill, char *group);

/* Returns how many bytes this process has put on disk. */
extern int64 spill_end_writing(Spill *spill);

/*
 * Once all writers have ended: read a partition that nobody else has taken.
 * Returns false if there is none left.
 */
extern bool spill_read_partition(Spill *spill, SpillReader reader, void *arg);

extern void spill_free(Spill *spill);

#endif /* HIVEFDW_VECTOR_GROUP_SPILL_H */
