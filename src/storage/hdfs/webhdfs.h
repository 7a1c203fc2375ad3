/*
 * webhdfs.h
 *		Shared by the files of the WebHDFS store.
 */
#ifndef HIVEFDW_STORAGE_HDFS_WEBHDFS_H
#define HIVEFDW_STORAGE_HDFS_WEBHDFS_H

#include "storage/http/remote.h"
#include "storage/hdfs/json.h"

typedef struct HdfsStore
{
	RemoteStore remote;
	List *namenodes; /* their addresses */
	char *user;		 /* or NULL */
} HdfsStore;

typedef struct HdfsCall
{
	RemoteCall remote;
	const char *operation; /* "OP", or "OP&name=value..." */
	bool expect_json;
	bool expect_redirect;
	HdfsAnswer *answer;

	int namenode;		   /* the one to ask */
	int tried;			   /* how many have failed since the last pause */
	const char *datanode;  /* where it sent us; NULL while asking it */
	const char *shortfall; /* why a range came incomplete */
} HdfsCall;

/* webhdfs_request.c */
extern HdfsCall *webhdfs_call(RemoteStore *store, const char *method,
							  const char *path, const char *operation);
extern void *webhdfs_custom_call(RemoteStore *store,
								 const HttpMethods *methods, size_t size,
								 const char *method, const char *path);
extern bool webhdfs_prepare(HttpCall *http);
extern HttpVerdict webhdfs_judge(HttpCall *http);

/* webhdfs_read.c */
extern const RemoteRoutine webhdfs_remote_routine;
extern StoreStatus webhdfs_status(Store *store, const char *path,
								  HdfsStatus *result);
extern StoreStatus webhdfs_stat(Store *store, const char *path,
								StoreEntry **entry);
extern StoreStatus webhdfs_get(Store *store, const char *path,
							   StringInfo content);

#endif /* HIVEFDW_STORAGE_HDFS_WEBHDFS_H */
