/* Writes the part of CBOR (RFC 8949) that the records use.
 *
 * Each of the two printers includes this, and defines `struct printer` and the two functions that
 * are only declared here. Calls through pointers would cost flash and time for every byte. */
#ifndef SCFW_TARGET_SRC_COMPACT_CBOR_H
#define SCFW_TARGET_SRC_COMPACT_CBOR_H

#include "compact.h"

typedef struct printer printer;

/* Takes the lowest byte of `value`. */
static void put_byte(printer *out, unsigned value);
/* The bytes stay as they are until they are printed. */
static void put_span(printer *out, const uint8_t *bytes, size_t size);

/* An item's first byte has its type in the top three bits. */
enum {
    CBOR_UINT = 0 << 5,
    CBOR_BYTES = 2 << 5,
    CBOR_TEXT = 3 << 5,
    CBOR_ARRAY = 4 << 5,
    CBOR_MAP = 5 << 5,
};

/* The other five hold a value or length below 24, or say in how many bytes a larger one follows. */
enum { CBOR_1_BYTE = 24, CBOR_2_BYTES, CBOR_4_BYTES, CBOR_8_BYTES };

static void put_big_endian(printer *out, uint32_t value, unsigned size) {
    while (size > 0) {
        size--;
        put_byte(out, value >> (8 * size));
    }
}

/* `value` is the number itself for CBOR_UINT, and the length of what follows for other types. */
static void put_item(printer *out, unsigned type, uint32_t value) {
    unsigned low_bits = value;
    unsigned size = 0;
    if (value > UINT16_MAX) {
        low_bits = CBOR_4_BYTES;
        size = 4;
    } else if (value > UINT8_MAX) {
        low_bits = CBOR_2_BYTES;
        size = 2;
    } else if (value >= CBOR_1_BYTE) {
        low_bits = CBOR_1_BYTE;
        size = 1;
    }
    put_byte(out, type | low_bits);
    put_big_endian(out, value, size);
}

/* In halves, since a 32-bit core would need a library to shift 64 bits by a variable. */
static void put_uint64(printer *out, uint64_t value) {
    uint32_t high = (uint32_t)(value >> 32);
    uint32_t low = (uint32_t)value;
    if (high == 0) {
        put_item(out, CBOR_UINT, low);
        return;
    }
    put_byte(out, CBOR_UINT | CBOR_8_BYTES);
    put_big_endian(out, high, sizeof high);
    put_big_endian(out, low, sizeof low);
}

static void put_bytes(printer *out, unsigned type, const void *start, size_t size) {
    put_item(out, type, (uint32_t)size);
    put_span(out, start, size);
}

/* NULL counts as empty. `volatile` keeps the compiler from turning the loop into strlen. */
static void put_string(printer *out, unsigned type, const volatile char *string) {
    size_t size = 0;
    while (string && string[size] != '\0')
        size++;
    put_bytes(out, type, (const char *)string, size);
}

/* The printer defines this too. A record starts a line, so that a reader can pick up there after
 * damage. */
static void prepare_for_record(printer *out);

/* A record is an array of its type and its fields. */
static void start_record(printer *out, unsigned type, unsigned field_count) {
    prepare_for_record(out);
    put_byte(out, CBOR_ARRAY | (1 + field_count));
    put_byte(out, type);
}

#endif
