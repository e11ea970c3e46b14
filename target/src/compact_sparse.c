/* Encodes the registers and the stack words from which the host finds the call stack. */
#include "compact_encode.h"

enum { KIND_SPARSE = 16 };
enum { WORD_CODE, WORD_STACK, WORD_EXCEPTION_RETURN, WORD_NOT_KEPT };

static uint8_t *put_link(const scfw_config *config, uint8_t *out, uintptr_t pc, uintptr_t link) {
    return put_varint(out, scfw_is_return_address(config, link) ? code_step(pc, link) + 2
                                                                : scfw_is_exception_return(link));
}

static uint8_t *put_registers(const scfw_config *config, const scfw_context *context, uint8_t *out,
                              uintptr_t last_code, const uintptr_t *last_slot, uintptr_t top) {
    uintptr_t above = context->frame - context->sp;
    *out++ = 0;
    out = put_varint(out, ((uintptr_t)last_slot - context->sp) / SCFW_WORD);
    out = put_varint(out, code_step(last_code, context->pc));
    out = put_link(config, out, context->pc, context->link);
    out = put_varint(
        out, above <= top - context->sp && above % SCFW_WORD == 0 ? above / SCFW_WORD + 1 : 0);
    return SCFW_THUMB ? out : put_link(config, out, context->pc, context->second_link);
}

/* The stack that a sparse sample is taken from. */
typedef struct {
    const scfw_config *config;
    const uintptr_t *bottom, *top;
    uintptr_t code_start, code_size;
    /* Words this far above `bottom` get a closer look; in a handler all do, for EXC_RETURN. */
    uintptr_t reach;
} stack_scan;

static unsigned kind_of_word(const stack_scan *scan, const uintptr_t *slot, uintptr_t word) {
    if (word <= (uintptr_t)scan->top && word > (uintptr_t)slot)
        return word % SCFW_WORD ? WORD_NOT_KEPT : WORD_STACK;
    if (scfw_is_exception_return(word))
        return WORD_EXCEPTION_RETURN;
    return scfw_is_return_address(scan->config, word) ? WORD_CODE : WORD_NOT_KEPT;
}

/* Most of a sample's time goes here. Returns the next slot down that may be worth keeping, or
 * NULL if there is none from `lowest` up. */
__attribute__((always_inline)) static inline const uintptr_t *
next_candidate(const stack_scan *scan, const uintptr_t *slot, const uintptr_t *lowest) {
    uintptr_t start = scan->code_start, size = scan->code_size, bottom = (uintptr_t)scan->bottom,
              reach = scan->reach;
    while (slot != lowest) {
        uintptr_t word = *--slot;
        if (word - bottom <= reach || (word - start <= size && (word & 1) == SCFW_THUMB))
            return slot;
    }
    return NULL;
}

/* Passes over the remembered pairs of slot and word that still describe the stack from its top.
 * As a function of its own, it keeps its loop's values in registers. */
__attribute__((noinline)) static uintptr_t *skip_unchanged(const stack_scan *scan, uintptr_t *known,
                                                           const uintptr_t *known_end) {
    for (const uintptr_t *slot = scan->top; known != known_end; known += 2) {
        const uintptr_t *expected = (const uintptr_t *)known[0];
        if (expected < scan->bottom || *expected != known[1])
            break;
        while ((slot = next_candidate(scan, slot, expected + 1)) != NULL)
            if (kind_of_word(scan, slot, *slot) != WORD_NOT_KEPT)
                return known;
        slot = expected;
    }
    return known;
}

__attribute__((noinline)) static const uintptr_t *next_new_candidate(const stack_scan *scan,
                                                                     const uintptr_t *slot) {
    return next_candidate(scan, slot, scan->bottom);
}

static uint8_t *put_sparse(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                           uint8_t *out, const uint8_t *limit) {
    scfw_compact *state = sampler->storage;
    const uintptr_t *top = scfw_scan_end(sampler->config, context, &kind);
    stack_scan scan = {sampler->config,
                       (const uintptr_t *)context->sp,
                       top,
                       state->code_start,
                       state->code_size,
                       SCFW_THUMB && context->in_interrupt ? UINTPTR_MAX
                                                           : (uintptr_t)top - context->sp};
    uintptr_t *known = state->scratch, last_code = 0;
    if (top == state->last_top && (kind | KIND_SPARSE) == state->last_kind)
        known = skip_unchanged(&scan, known, known + state->remembered);
    const uintptr_t *last_slot = known == state->scratch ? top : (const uintptr_t *)known[-2];
    for (const uintptr_t *pair = known; pair != state->scratch && !last_code; pair -= 2)
        if (pair[-1] - pair[-2] > (uintptr_t)top - pair[-2] && !scfw_is_exception_return(pair[-1]))
            last_code = pair[-1];
    out = put_head(state, out, (unsigned)(known - state->scratch) / 2, kind | KIND_SPARSE);

    for (const uintptr_t *slot = last_slot; (slot = next_new_candidate(&scan, slot)) != NULL;) {
        uintptr_t word = *slot;
        unsigned word_kind = kind_of_word(&scan, slot, word);
        if (word_kind == WORD_NOT_KEPT)
            continue;
        if (out > limit)
            return NULL;
        out = put_varint(out, (uintptr_t)(last_slot - slot) << 2 | word_kind);
        if (word_kind == WORD_STACK) {
            out = put_varint(out, (word - (uintptr_t)slot) / SCFW_WORD);
        } else if (word_kind == WORD_CODE) {
            out = put_varint(out, code_step(last_code, word));
            last_code = word;
        }
        if (known < state->scratch + SCFW_SCRATCH_WORDS) {
            *known++ = (uintptr_t)slot;
            *known++ = word;
        }
        last_slot = slot;
    }
    state->remembered = (unsigned)(known - state->scratch);
    state->last_top = top;
    return out > limit
               ? NULL
               : put_registers(sampler->config, context, out, last_code, last_slot, (uintptr_t)top);
}

const scfw_stack_method scfw_sparse_stacks = {put_sparse};
