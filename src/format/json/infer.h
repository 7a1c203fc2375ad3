/*
 * infer.h
 *		Recognizes files of JSON lines, and works out their columns.
 */
#ifndef HIVEFDW_FORMAT_JSON_INFER_H
#define HIVEFDW_FORMAT_JSON_INFER_H

#include "format/format.h"

/* format.h describes these callbacks. */
extern bool json_recognize(const TableDesc *table, Store *store,
						   const TableFile *file);
extern InferredSchema *json_infer(const TableDesc *table, Store *store,
								  List *files);

#endif /* HIVEFDW_FORMAT_JSON_INFER_H */
