/* Carries bytes in lines of text: a marker, then in base64 the recording's id, the line's number,
 * the bytes and a CRC. */
#ifndef SCFW_TARGET_SRC_COMPACT_LINES_H
#define SCFW_TARGET_SRC_COMPACT_LINES_H

#include "compact.h"

#define LINE_MARKER "@scfw:"

enum {
    DEFAULT_LINE_LENGTH = 126, /* 128 with CR and LF */
    SHORTEST_LINE = 40,        /* below this, the marker, id, number and CRC leave too little */
    LONGEST_LINE = UINT8_MAX,

    BASE64_BITS = 6,
    BASE64_MASK = (1 << BASE64_BITS) - 1,
    /* The CRC's 32 bits with those left waiting, and one since a byte can make two characters. */
    CRC_CHARACTERS = 7,
};

typedef struct {
    bool continues_record; /* whether the next line does */
    scfw_compact *recording;
    char *text;         /* room for a line and its newline */
    unsigned length;    /* of the line so far; 0 between lines */
    unsigned limit;     /* the length at which a line gets its CRC */
    unsigned bits;      /* the lowest `bit_count` of them wait to fill a character */
    unsigned bit_count; /* fewer than BASE64_BITS */
    uint32_t crc;
} line_encoder;

static inline unsigned line_length_of(const scfw_config *config) {
    if (config->line_length == 0)
        return DEFAULT_LINE_LENGTH;
    return config->line_length < SHORTEST_LINE ? SHORTEST_LINE : config->line_length;
}

static inline void start_encoding(line_encoder *out, const scfw_sampler *sampler, char *text) {
    out->recording = sampler->storage;
    out->text = text;
    out->length = 0;
    out->limit = line_length_of(sampler->config) - CRC_CHARACTERS;
    out->bits = 0;
    out->bit_count = 0;
}

static inline void add_character(line_encoder *out, char character) {
    unsigned length = out->length;
    out->length = length + 1;
    out->text[length] = character;
}

static inline void encode_bits(line_encoder *out, unsigned bits, unsigned count) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    bits |= out->bits << count;
    count += out->bit_count;
    while (count >= BASE64_BITS) {
        count -= BASE64_BITS;
        add_character(out, alphabet[(bits >> count) & BASE64_MASK]);
    }
    out->bits = bits;
    out->bit_count = count;
}

/* Takes the lowest byte of `value`. */
static inline void encode_byte(line_encoder *out, uint32_t value) {
    out->crc = scfw_crc_byte(out->crc, value);
    encode_bits(out, value & 0xff, 8);
}

static inline void encode_little_endian(line_encoder *out, uint32_t value) {
    for (unsigned i = 0; i < sizeof value; i++) {
        encode_byte(out, value);
        value >>= 8;
    }
}

static inline void encode_varint(line_encoder *out, uint32_t value) {
    while (value >= SCFW_VARINT_MORE) {
        encode_byte(out, value | SCFW_VARINT_MORE);
        value >>= SCFW_VARINT_BITS;
    }
    encode_byte(out, value);
}

static inline void start_line(line_encoder *out) {
    scfw_compact *recording = out->recording;
    /* `volatile` keeps the compiler from turning the loop into a call to memcpy. */
    const volatile char *marker = LINE_MARKER;
    for (unsigned i = 0; i < sizeof LINE_MARKER - 1; i++)
        out->text[i] = marker[i];
    out->length = sizeof LINE_MARKER - 1;
    out->crc = SCFW_CRC_START;

    encode_little_endian(out, recording->recording_id);
    encode_varint(out, recording->lines_printed * 2 + (out->continues_record ? 1 : 0));
    recording->lines_printed++;
}

/* Returns the size of the line in `text`, with its newline. */
static inline size_t finish_line(line_encoder *out) {
    encode_little_endian(out, ~out->crc);
    if (out->bit_count > 0)
        encode_bits(out, 0, BASE64_BITS - out->bit_count);
    size_t length = out->length;
    out->text[length] = '\n';
    out->length = 0;
    return length + 1;
}

/* Takes the lowest byte of `value`. True if that has filled the line, which must be finished. */
static inline bool add_to_line(line_encoder *out, unsigned value) {
    if (out->length == 0)
        start_line(out);
    encode_byte(out, value);
    out->continues_record = true;
    return out->length >= out->limit;
}

#endif
