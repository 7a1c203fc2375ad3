/*
 * manifest.h
 *		A ChangeSet as a file in its staging directory.
 */
#ifndef HIVEFDW_MANIFEST_H
#define HIVEFDW_MANIFEST_H

#include "warehouse/changeset.h"

/* Writes the manifest for the first time, and does not flush it. */
extern StoreStatus manifest_write(const ChangeSet *set, Store *store);

/* Makes set->record a copy of the manifest, in one step. */
extern StoreStatus manifest_write_record(const ChangeSet *set, Store *store);

/* Replaces the manifest in one step, durably, and its record too. */
extern StoreStatus manifest_replace(const ChangeSet *set, Store *store);

/* *set is NULL unless the status is STORE_OK. */
extern StoreStatus manifest_read(Store *store, const char *location,
								 const char *staging, ChangeSet **set);

extern StoreStatus manifest_read_record(Store *store, const char *location,
										const char *path, ChangeSet **set);

/* Returns NULL if the text is no manifest.  The sources get no store. */
extern ChangeSet *manifest_parse(const char *location, const char *staging,
								 const char *text, size_t length);

#endif /* HIVEFDW_MANIFEST_H */
