/* Encodes the call stack that the target finds by itself. */
#include "compact_encode.h"

/* The scratch words hold the sample before, root first, and then the new one, leaf first. Samples
 * mostly share their roots, so a third is enough for the one before. */
enum {
    REMEMBERED_DEPTH = SCFW_SCRATCH_WORDS / 3,
    WALK_DEPTH = SCFW_SCRATCH_WORDS - REMEMBERED_DEPTH,
};

/* Added to a step, so that none reads as END_OF_ENTRIES. */
enum { STEP_BIAS = 1 };

static uint8_t *put_walked(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                           uint8_t *out, const uint8_t *limit) {
    scfw_compact *recording = sampler->storage;
    uintptr_t *known = recording->scratch;
    uintptr_t *leaf = known + REMEMBERED_DEPTH;
    uintptr_t *frame = leaf + scfw_walk_frames(sampler->config, context, leaf, WALK_DEPTH, &kind);
    uintptr_t last_address = 0;

    /* From the root, pass over what the sample before had too. */
    const uintptr_t *known_end = known + recording->remembered;
    while (known < known_end && frame > leaf && frame[-1] == *known) {
        last_address = *known;
        known++;
        frame--;
    }
    out = put_head(recording, out, (unsigned)(known - recording->scratch), kind);

    while (frame > leaf) {
        if (out > limit)
            return NULL;
        frame--;
        out = put_varint(out, code_step(last_address, *frame) + STEP_BIAS);
        last_address = *frame;
        if (known < recording->scratch + REMEMBERED_DEPTH) {
            *known = last_address;
            known++;
        }
    }
    recording->remembered = (unsigned)(known - recording->scratch);
    return put_byte(out, END_OF_ENTRIES);
}

static uint8_t *put_walked_sample(const scfw_sampler *sampler, const scfw_context *context,
                                  unsigned kind, uint8_t *out, const uint8_t *limit) {
    return scfw_put_stacks(put_walked, sampler, context, kind, out, limit);
}

const scfw_stack_method scfw_walked_stacks = {.encode = put_walked_sample};
