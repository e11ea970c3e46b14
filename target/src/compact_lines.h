/* Carries bytes in lines of text: a marker, then in base64 the recording's id, the line's number,
 * the bytes and a CRC. Only compact_print.c includes this. */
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
    const scfw_sampler *sampler;
    scfw_compact *recording;
    unsigned length;    /* of the line so far; 0 between lines */
    unsigned limit;     /* the length at which a line gets its CRC */
    unsigned bits;      /* the lowest `bit_count` of them wait to fill a character */
    unsigned bit_count; /* fewer than BASE64_BITS */
    uint32_t crc;
    char text[LONGEST_LINE + 1];
} printer;

static void start_printing(printer *out, const scfw_sampler *sampler) {
    unsigned line_length = sampler->config->line_length;
    if (line_length == 0)
        line_length = DEFAULT_LINE_LENGTH;
    else if (line_length < SHORTEST_LINE)
        line_length = SHORTEST_LINE;

    out->sampler = sampler;
    out->recording = sampler->storage;
    out->length = 0;
    out->limit = line_length - CRC_CHARACTERS;
    out->bits = 0;
    out->bit_count = 0;
}

static void add_character(printer *out, char character) {
    unsigned length = out->length;
    out->length = length + 1;
    out->text[length] = character;
}

static void encode_bits(printer *out, unsigned bits, unsigned count) {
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
static void encode_byte(printer *out, uint32_t value) {
    out->crc = scfw_crc_byte(out->crc, value);
    encode_bits(out, value & 0xff, 8);
}

static void encode_little_endian(printer *out, uint32_t value) {
    for (unsigned i = 0; i < sizeof value; i++) {
        encode_byte(out, value);
        value >>= 8;
    }
}

static void encode_varint(printer *out, uint32_t value) {
    while (value >= SCFW_VARINT_MORE) {
        encode_byte(out, value | SCFW_VARINT_MORE);
        value >>= SCFW_VARINT_BITS;
    }
    encode_byte(out, value);
}

static void start_line(printer *out) {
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

/* Prints the line, if one has been started. */
static void end_line(printer *out) {
    if (out->length == 0)
        return;
    encode_little_endian(out, ~out->crc);
    if (out->bit_count > 0)
        encode_bits(out, 0, BASE64_BITS - out->bit_count);
    out->text[out->length] = '\n';
    out->sampler->config->write(out->text, out->length + 1);
    out->length = 0;
}

/* Takes the lowest byte of `value`, and starts and ends lines as needed. */
static void put_byte(printer *out, unsigned value) {
    if (out->length == 0)
        start_line(out);
    encode_byte(out, value);
    out->continues_record = true;
    if (out->length >= out->limit)
        end_line(out);
}

#endif
