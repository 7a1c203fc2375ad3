/*
 * object.h
 *		Finds the values of an object in the index, and converts them.
 */
#ifndef HIVEFDW_FORMAT_JSON_OBJECT_H
#define HIVEFDW_FORMAT_JSON_OBJECT_H

#include "format/text/converter.h"
#include "text/json.h"
#include "text/json_index.h"
#include "value/json_keys.h"

/*
 * A value is known by the mark of the colon before it, which is never 0.  A
 * slot holds that mark, or NO_VALUE, or minus the mark if the key is
 * ambiguous.
 */
#define NO_VALUE 0

/*
 * Fill the slots, which must be empty, from the object that a mark opens.
 * Returns the mark that closes it, or -1 if it is malformed.  Of the values in
 * it we check only that their brackets balance.
 */
extern int bind_object(const JsonIndex *index, JsonKeys *keys, int first_mark,
					   int32 *slots);

/* Returns a value without white space.  Its data is NULL for NO_VALUE. */
extern Span value_text(const JsonIndex *index, int mark);

/*
 * Convert the values at slots[row * stride], on behalf of a FieldSource.  With
 * "as_jsonb_text", the column is to hold what the operator ->> gives, and the
 * converter gives up if that is not the text in the file.
 */
extern void convert_values(ColumnConverter *column, const JsonIndex *index,
						   const int32 *slots, int stride,
						   const Selection *rows, bool as_jsonb_text);

#endif /* HIVEFDW_FORMAT_JSON_OBJECT_H */
