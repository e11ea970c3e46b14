/* What both ways to encode a stack share. Each put_ function returns the end of what it wrote. */
#ifndef SCFW_TARGET_SRC_COMPACT_ENCODE_H
#define SCFW_TARGET_SRC_COMPACT_ENCODE_H

#include "compact.h"

/* No entry starts with this byte. */
enum { END_OF_ENTRIES = 0 };

static inline uint8_t *put_byte(uint8_t *out, uintptr_t byte) {
    *out = (uint8_t)byte;
    return out + 1;
}

static inline uint8_t *put_varint(uint8_t *out, uintptr_t value) {
    while (value >= SCFW_VARINT_MORE) {
        out = put_byte(out, value | SCFW_VARINT_MORE);
        value >>= SCFW_VARINT_BITS;
    }
    return put_byte(out, value);
}

/* The distance between two code addresses, without their Thumb bits. A step back is inverted, which
 * makes it small and odd. */
static inline uintptr_t code_step(uintptr_t from, uintptr_t to) {
    uintptr_t from_halfword = from / 2;
    uintptr_t to_halfword = to / 2;
    uintptr_t step = (to_halfword - from_halfword) * 2;
    return to_halfword < from_halfword ? ~step : step;
}

/* A sample starts with how many entries it shares with the one before, and its kind if that is
 * another. */
static inline uint8_t *put_head(scfw_compact *recording, uint8_t *out, unsigned shared,
                                unsigned kind) {
    enum { KIND_FOLLOWS = 1, SHARED_SHIFT = 1 };
    unsigned head = shared << SHARED_SHIFT;
    if (kind == recording->last_kind)
        return put_byte(out, head);
    recording->last_kind = kind;
    out = put_byte(out, head | KIND_FOLLOWS);
    return put_varint(out, kind);
}

#endif
