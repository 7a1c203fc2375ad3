/*
 * infer.h
 *		Works out the header and the columns of a delimited file.
 */
#ifndef HIVEFDW_FORMAT_DELIMITED_INFER_H
#define HIVEFDW_FORMAT_DELIMITED_INFER_H

#include "format/format.h"

/* format.h describes this callback. */
extern InferredSchema *delimited_infer(const TableDesc *table, Store *store,
									   const TableFile *file);

#endif /* HIVEFDW_FORMAT_DELIMITED_INFER_H */
