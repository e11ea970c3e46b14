/* Encodes the call stack that the target finds by itself. */
#include "compact_encode.h"

enum { WALK_MEMORY = 32, WALK_DEPTH = SCFW_SCRATCH_WORDS - WALK_MEMORY };

static uint8_t *put_walked(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                           uint8_t *out, const uint8_t *limit) {
    scfw_compact *state = sampler->storage;
    uintptr_t *known = state->scratch, *frames = known + WALK_MEMORY;
    uintptr_t *next =
                  frames + scfw_walk_frames(sampler->config, context, frames, WALK_DEPTH, &kind),
              last = 0;
    for (uintptr_t *end = known + state->remembered;
         known < end && next > frames && next[-1] == *known; next--)
        last = *known++;
    out = put_head(state, out, (unsigned)(known - state->scratch), kind);
    while (next > frames) {
        if (out > limit)
            return NULL;
        out = put_varint(out, code_step(last, *--next) + 1);
        last = *next;
        if (known < frames)
            *known++ = last;
    }
    state->remembered = (unsigned)(known - state->scratch);
    *out = 0;
    return out + 1;
}

const scfw_stack_method scfw_walked_stacks = {put_walked};
