/*
 * field_text.h
 *		Works inside a field, on Hive's separators, escapes and invalid UTF-8.
 *
 * In each function, "escape" is a byte value, or negative if there is none.
 */
#ifndef HIVEFDW_FIELD_TEXT_H
#define HIVEFDW_FIELD_TEXT_H

#include "text/span.h"

/*
 * Return the text before the first unescaped separator, and advance *rest past
 * the separator.  If there is none, return all of the text and set rest->data
 * to NULL.
 */
extern Span field_take_item(Span *rest, char separator, int escape);

/* Count the items that field_take_item() would return. */
extern int field_count_items(Span text, char separator, int escape);

/* Remove the escapes.  "out" must have room for text.len bytes. */
extern Span field_unescape(Span text, int escape, char *out);

/* This does the same with the backslash escapes of COPY. */
extern Span field_unescape_copy(Span text, char *out);

/*
 * Put U+FFFD in place of NUL and of each invalid sequence, as Java counts
 * them.  "out" has room for three times text.len bytes.
 */
extern Span field_repair_utf8(Span text, char *out);

/*
 * Returns how many "=" must be appended to make the text padded base64, or -1
 * if it is not base64.  The text must have all of its padding or none.
 */
extern int field_base64_padding(Span text);

#endif /* HIVEFDW_FIELD_TEXT_H */
