/*
 * transcode.h
 *		From UTF-8 to a table's encoding.
 */
#ifndef HIVEFDW_CODEC_TRANSCODE_H
#define HIVEFDW_CODEC_TRANSCODE_H

#include "lib/stringinfo.h"

#include "text/span.h"

/* Both last as long as the memory context in which they were made. */
typedef struct Transcoder Transcoder;
typedef struct EncodingCheck EncodingCheck;

extern Transcoder *transcoder_create(const char *to, const char *from);

/*
 * Append whole characters in the other encoding; false if one has no place in
 * it.  Text whose data is NULL ends the stream, so that another can begin.
 */
extern bool transcode(Transcoder *transcoder, Span text, StringInfo out);

/* Does the text survive the way there and back? */
extern EncodingCheck *encoding_check_create(const char *encoding);
extern bool encoding_can_hold(EncodingCheck *check, Span text);

#endif /* HIVEFDW_CODEC_TRANSCODE_H */
