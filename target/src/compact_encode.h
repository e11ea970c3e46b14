/* What both ways to encode a stack share. Each put_ function returns the end of what it wrote. */
#ifndef SCFW_TARGET_SRC_COMPACT_ENCODE_H
#define SCFW_TARGET_SRC_COMPACT_ENCODE_H

#include "compact.h"
#include "scfw_system_call.h"

/* No entry starts with this byte. */
enum { END_OF_ENTRIES = 0 };

/* In a kind, above the thread's 8 bits: this stack made a system call, and the kernel's follows. */
enum { SCFW_KIND_CALLER = 1 << 13 };

/* As scfw_stack_method.encode, for one stack. */
typedef uint8_t *scfw_stack_encoder(const scfw_sampler *sampler, const scfw_context *context,
                                    unsigned kind, uint8_t *out, const uint8_t *limit);

/* Calls `put_stack` for each of the sample's stacks, of which a system call has two. */
#if SCFW_SYSTEM_CALLS
uint8_t *scfw_put_stacks(scfw_stack_encoder *put_stack, const scfw_sampler *sampler,
                         const scfw_context *context, unsigned kind, uint8_t *out,
                         const uint8_t *limit);
#else
#define scfw_put_stacks(put_stack, ...) put_stack(__VA_ARGS__)
#endif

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
