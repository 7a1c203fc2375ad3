/*
 * codec.h
 *		Streaming compression, in the forms that Hadoop writes.
 */
#ifndef HIVEFDW_CODEC_CODEC_H
#define HIVEFDW_CODEC_CODEC_H

#include "storage/store.h"

typedef enum Codec
{
	CODEC_NONE,
	CODEC_GZIP,
	CODEC_DEFLATE,
	CODEC_BZIP2,
	CODEC_ZSTD,
	CODEC_SNAPPY,
	CODEC_LZ4
} Codec;

typedef struct Decoder Decoder;
typedef struct Encoder Encoder;

extern const char *codec_name(Codec codec);
extern const char *codec_extension(Codec codec);
extern bool codec_from_name(const char *name, Codec *codec);

/* By extension, in any letter case; "otherwise" if it has none of ours. */
extern Codec codec_for_file(const char *name, Codec otherwise);

/*
 * Not for CODEC_NONE.  decoder_read() comes back short only at the end of the
 * data; damaged or cut data is an error that names "path".  The caller still
 * owns "input".
 */
extern Decoder *decoder_begin(Codec codec, StoreReader *input,
							  const char *path);
extern size_t decoder_read(Decoder *decoder, char *buffer, size_t size);
extern void decoder_end(Decoder *decoder);

/*
 * An encoder hands its output to "sink" in large pieces, the last of them in
 * encoder_end().  With CODEC_NONE it passes the data straight through.
 */
typedef void (*EncoderSink)(void *arg, const char *data, size_t size);

extern Encoder *encoder_begin(Codec codec, EncoderSink sink, void *arg);
extern void encoder_write(Encoder *encoder, const char *data, size_t size);
extern void encoder_end(Encoder *encoder);

#endif /* HIVEFDW_CODEC_CODEC_H */
