/*
 * import.h
 *		IMPORT FOREIGN SCHEMA, from a Hive Metastore.
 */
#ifndef HIVEFDW_COMMANDS_IMPORT_H
#define HIVEFDW_COMMANDS_IMPORT_H

#include "nodes/parsenodes.h"

extern List *hiveImportForeignSchema(ImportForeignSchemaStmt *statement,
									 Oid serverid);

#endif /* HIVEFDW_COMMANDS_IMPORT_H */
