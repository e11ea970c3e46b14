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
    cursor part = {from->at, (size_t)size, from->big_endian, false};
    if (size)
        from->at += size;
    from->left -= (size_t)size;
    return part;
}

static inline uint64_t cursor_uint(cursor *from, size_t size) {
    cursor part = cursor_take(from, size);
    uint64_t value = 0;
    for (size_t i = 0; i < part.left; i++)
        value = value << 8 | part.at[from->big_endian ? i : size - 1 - i];
    return value;
}

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(cursor *from) {
    uint64_t value = 0;
    for (unsigned shift = 0; from->left && shift < 64; shift += 7) {
        uint8_t byte = *from->at++;
        from->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    from->overrun = true;
    return 0;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (int64_t)(((value & (sign * 2 - 1)) ^ sign) - sign);
}

#endif
