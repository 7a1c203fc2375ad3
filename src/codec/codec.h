/*
 * codec.h
 *		Compression of whole files, in the forms that Hadoop writes.
 *
 * See block.h for the compression of single buffers.
 */
#ifndef HIVEFDW_CODEC_CODEC_H
#define HIVEFDW_CODEC_CODEC_H

typedef enum Codec
{
	CODEC_NONE,
	CODEC_GZIP,
	CODEC_DEFLATE,
	CODEC_BZIP2,
	CODEC_ZSTD,
	CODEC_SNAPPY,
	CODEC_LZ4,
	CODEC_XZ
} Codec;

typedef struct Decoder Decoder;
typedef struct Encoder Encoder;

/* Fills the buffer, and returns less than "size" only at the end of input. */
typedef size_t (*ReadFunction)(void *arg, char *buffer, size_t size);

extern const char *codec_name(Codec codec);
extern bool codec_from_name(const char *name, Codec *codec);

/* Returns the extension with its dot, or "" for CODEC_NONE. */
extern const char *codec_extension(Codec codec);

/*
 * Returns the codec that the extension of a file name stands for, in any
 * letter case, or "otherwise" if it stands for none.
 */
extern Codec codec_for_file(const char *name, Codec otherwise);

/*
 * A decoder decompresses what "read" gives it.  The codec must not be
 * CODEC_NONE. decoder_read() returns fewer bytes than were asked for only at
 * the end of the data.  Damaged or truncated data raise an error that names
 * "path".
 */
extern Decoder *decoder_begin(Codec codec, ReadFunction read, void *arg,
							  const char *path);

/* After this call, truncated data simply end where they were cut. */
extern void decoder_allow_truncation(Decoder *decoder);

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
