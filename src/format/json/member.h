/*
 * member.h
 *		Reads one member of a nested column, without building the column.
 */
#ifndef HIVEFDW_FORMAT_JSON_MEMBER_H
#define HIVEFDW_FORMAT_JSON_MEMBER_H

#include "format/format.h"

/* format.h describes this callback. */
extern const Vector *json_read_member(FormatReader *arg,
									  const ColumnMember *member,
									  const Selection *rows);

#endif /* HIVEFDW_FORMAT_JSON_MEMBER_H */
