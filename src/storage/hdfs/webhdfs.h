/*
 * webhdfs.h
 *		Declarations shared by the files of the WebHDFS store.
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
	HdfsResponse *response;

	int namenode;		   /* index of the NameNode to ask */
	int tried;			   /* NameNodes that failed since the last pause */
	const char *datanode;  /* URL of the redirect; NULL until then */
	const char *shortfall; /* why a range arrived incomplete */
} HdfsCall;

/* webhdfs.c */
extern Store *webhdfs_open(Oid serverid, Oid userid);

/* request.c */
extern HdfsCall *webhdfs_call(RemoteStore *store, const char *method,
							  const char *path, const char *operation);
extern void *webhdfs_custom_call(RemoteStore *store,
								 const HttpMethods *methods, size_t size,
								 const char *method, const char *path);
extern bool webhdfs_prepare(HttpCall *http);
extern HttpVerdict webhdfs_judge(HttpCall *http);

/* read.c */
extern const RemoteRoutine webhdfs_remote_routine;
extern StoreStatus webhdfs_status(Store *store, const char *path,
								  HdfsStatus *result);
extern StoreStatus webhdfs_stat(Store *store, const char *path,
								StoreEntry **entry);
extern StoreStatus webhdfs_get(Store *store, const char *path,
							   StringInfo content);

#endif /* HIVEFDW_STORAGE_HDFS_WEBHDFS_H */
