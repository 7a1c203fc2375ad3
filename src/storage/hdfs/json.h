/*
 * json.h
 *		The JSON documents with which WebHDFS answers.
 */
#ifndef HIVEFDW_STORAGE_HDFS_JSON_H
#define HIVEFDW_STORAGE_HDFS_JSON_H

#include "storage/store.h"

/*
 * A FileStatus.  The entry has no path, and its name may be "".  Its version
 * is "ID-TIME LENGTH".
 */
typedef struct HdfsStatus
{
	StoreEntry entry;
	int permission;
} HdfsStatus;

/* The fields of all the kinds that we use. */
typedef struct HdfsAnswer
{
	char *exception; /* NULL unless it is a RemoteException */
	char *message;
	List *statuses;	 /* of HdfsStatus */
	int64 remaining; /* entries after this page; -1 if not a listing */
	bool is_false;	 /* {"boolean": false} */
} HdfsAnswer;

/* NULL if the document is malformed, or a FileStatus lacks something. */
extern HdfsAnswer *webhdfs_parse_answer(const char *data, size_t size);

#endif /* HIVEFDW_STORAGE_HDFS_JSON_H */
