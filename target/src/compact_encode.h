/* What both ways to encode a stack share. A sample holds only what differs from the one before. */
#ifndef SCFW_TARGET_SRC_COMPACT_ENCODE_H
#define SCFW_TARGET_SRC_COMPACT_ENCODE_H

#include "compact.h"

static inline uint8_t *put_varint(uint8_t *out, uintptr_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

/* The distance in half-words, with its sign in bit 0. */
static inline uintptr_t code_step(uintptr_t from, uintptr_t to) {
    uintptr_t step = ((to >> 1) - (from >> 1)) << 1;
    return to >> 1 < from >> 1 ? ~step : step;
}

static inline uint8_t *put_head(scfw_compact *state, uint8_t *out, unsigned shared, unsigned kind) {
    bool is_new_kind = kind != state->last_kind;
    state->last_kind = kind;
    *out++ = (uint8_t)(shared << 1 | is_new_kind);
    return is_new_kind ? put_varint(out, kind) : out;
}

#endif
