/* Bounds-checked reading of binary data. A read past the end gives 0 and sets `overrun`. */
#ifndef SCFW_BASE_CURSOR_H
#define SCFW_BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *at;
    size_t left;
    bool big_endian;
    bool overrun;
} cursor;

/* Splits off the next `size` bytes. */
static inline cursor cursor_take(cursor *from, uint64_t size) {
    if (size > from->left) {
        from->left = 0;
        from->overrun = true;
        return *from;
    }
    cursor part = {.at = from->at, .left = (size_t)size, .big_endian = from->big_endian};
    /* An empty cursor may have a null pointer, to which C forbids adding even 0. */
    if (size)
        from->at += size;
    from->left -= (size_t)size;
    return part;
}

/* A number of `size` bytes, at most eight. */
static inline uint64_t cursor_uint(cursor *from, size_t size) {
    cursor part = cursor_take(from, size);
    uint64_t value = 0;
    for (size_t i = 0; i < part.left; i++) {
        size_t next_highest = from->big_endian ? i : size - 1 - i;
        value = value << 8 | part.at[next_highest];
    }
    return value;
}

/* LEB128 has seven bits in each byte, lowest first, and the top bit set on all but the last. */
enum { LEB128_BITS = 7, LEB128_VALUE_MASK = 0x7f, LEB128_CONTINUES = 0x80 };

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(cursor *from) {
    uint64_t value = 0;
    for (unsigned shift = 0; from->left && shift < 64; shift += LEB128_BITS) {
        uint8_t byte = *from->at;
        from->at++;
        from->left--;
        value |= (uint64_t)(byte & LEB128_VALUE_MASK) << shift;
        if (!(byte & LEB128_CONTINUES))
            return value;
    }
    from->overrun = true;
    return 0;
}

/* The lowest `bits` bits, 1 to 64, as a two's complement number: its top bit counts as negative. */
static inline int64_t sign_extend(uint64_t value, unsigned bits) {
    uint64_t sign_bit = (uint64_t)1 << (bits - 1);
    uint64_t lower_bits = value & (sign_bit - 1);
    return (int64_t)(lower_bits - (value & sign_bit));
}

#endif
