/*
 * transcode.c
 *		From UTF-8 to a table's encoding.
 */
#include "postgres.h"

#include <iconv.h>

#include "codec/transcode.h"

/* More than any one character, with its shift sequence or mark, takes. */
#define CHARACTER_ROOM 32

struct Transcoder
{
	iconv_t converter;
	MemoryContextCallback closer;
};

struct EncodingCheck
{
	Transcoder *there;
	Transcoder *back;
	StringInfoData encoded;
	StringInfoData decoded;
};

static void
close_converter(void *converter)
{
	iconv_close(converter);
}

Transcoder *
transcoder_create(const char *to, const char *from)
{
	Transcoder *transcoder = palloc(sizeof(Transcoder));

	transcoder->converter = iconv_open(to, from);
	if ((intptr_t) transcoder->converter == -1)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("could not convert from encoding %s to %s: %m", from, to));
	transcoder->closer.func = close_converter;
	transcoder->closer.arg = transcoder->converter;
	MemoryContextRegisterResetCallback(CurrentMemoryContext,
									   &transcoder->closer);
	return transcoder;
}

bool
transcode(Transcoder *transcoder, Span text, StringInfo out)
{
	char *from = unconstify(char *, text.data);
	size_t from_left = text.len;
	size_t result;

	do
	{
		char *to;
		size_t to_left;

		enlargeStringInfo(out, (int) from_left + CHARACTER_ROOM);
		to = out->data + out->len;
		to_left = out->maxlen - out->len - 1;
		result = iconv(transcoder->converter, from ? &from : NULL, &from_left,
					   &to, &to_left);
		out->len = (int) (to - out->data);
	} while (result == (size_t) -1 && errno == E2BIG);

	return result != (size_t) -1;
}

EncodingCheck *
encoding_check_create(const char *encoding)
{
	EncodingCheck *check = palloc(sizeof(EncodingCheck));

	check->there = transcoder_create(encoding, "UTF-8");
	check->back = transcoder_create("UTF-8", encoding);
	initStringInfo(&check->encoded);
	initStringInfo(&check->decoded);
	return check;
}

static bool
transcode_whole(Transcoder *transcoder, Span text, StringInfo out)
{
	bool converted;

	resetStringInfo(out);
	converted = transcode(transcoder, text, out);
	return transcode(transcoder, span_make(NULL, 0), out) && converted;
}

/* iconv puts a similar character in place of some, and does not say so. */
bool
encoding_can_hold(EncodingCheck *check, Span text)
{
	StringInfo encoded = &check->encoded;
	StringInfo decoded = &check->decoded;

	return transcode_whole(check->there, text, encoded) &&
		   transcode_whole(check->back, span_make(encoded->data, encoded->len),
						   decoded) &&
		   span_equal(text, span_make(decoded->data, decoded->len));
}
