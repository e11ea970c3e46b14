/* Encodes samples in the interrupt. A sample holds only what differs from the one before it. */
#include "compact.h"

enum {
    GROUP_SAMPLES = 32,
    GROUP_BYTES = 480,
    LARGEST_SAMPLE = 30000,
    SMALLEST_RING = 128,
    KIND_SPARSE = 16,
    KIND_THREAD_SHIFT = 5
};
enum { WORD_CODE, WORD_STACK, WORD_EXCEPTION_RETURN };
enum { WALK_MEMORY = 32, WALK_DEPTH = SCFW_SCRATCH_WORDS - WALK_MEMORY };

/* Room is checked once for each word; this much covers a word and all that follows the last. */
enum { RESERVE = 8 * (SCFW_WORD + 2) };

static uint8_t *put_varint(uint8_t *out, uintptr_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

/* The distance in half-words, with its sign in bit 0. */
static uintptr_t code_step(uintptr_t from, uintptr_t to) {
    uintptr_t step = ((to >> 1) - (from >> 1)) << 1;
    return to >> 1 < from >> 1 ? ~step : step;
}

static uint8_t *put_head(scfw_compact *state, uint8_t *out, unsigned shared, unsigned kind) {
    bool is_new_kind = kind != state->last_kind;
    state->last_kind = kind;
    *out++ = (uint8_t)(shared << 1 | is_new_kind);
    return is_new_kind ? put_varint(out, kind) : out;
}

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

/* The next slot down that points into code or higher up the stack, or NULL. */
static const uintptr_t *next_pointer(const scfw_compact *state, const uintptr_t *slot,
                                     const uintptr_t *bottom, uintptr_t top) {
    uintptr_t code_start = state->code_start, code_size = state->code_size;
    while (slot != bottom) {
        uintptr_t word = *--slot;
        if (word <= top && word > (uintptr_t)slot)
            return slot;
        if ((word - code_start <= code_size && (word & 1) == SCFW_THUMB) ||
            scfw_is_exception_return(word))
            return slot;
    }
    return NULL;
}

static uint8_t *put_sparse(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                           uint8_t *out, const uint8_t *limit) {
    scfw_compact *state = sampler->storage;
    const uintptr_t *top = scfw_scan_end(sampler->config, context, &kind), *slot = top,
                    *last_slot = top;
    uintptr_t *known = state->scratch, *known_end = known + state->remembered, last_code = 0;
    uint8_t *head = out;
    unsigned shared = 0;
    out = put_head(state, out, 0, kind | KIND_SPARSE);
    while ((slot = next_pointer(state, slot, (const uintptr_t *)context->sp, (uintptr_t)top)) !=
           NULL) {
        uintptr_t word = *slot, key = (uintptr_t)(last_slot - slot) << 2;
        if (word <= (uintptr_t)top && word > (uintptr_t)slot) {
            if (word % SCFW_WORD)
                continue;
            key |= WORD_STACK;
            word = (word - (uintptr_t)slot) / SCFW_WORD;
        } else if (scfw_is_exception_return(word)) {
            if (!context->in_interrupt)
                continue;
            key |= WORD_EXCEPTION_RETURN;
        } else if (!(known < known_end && known[0] == key && known[1] == word) &&
                   !scfw_is_return_address(sampler->config, word)) {
            continue;
        }
        if (known < known_end && known[0] == key && known[1] == word) {
            shared++;
        } else {
            if (out > limit)
                return NULL;
            known_end = state->scratch;
            out = put_varint(out, key);
            if ((key & 3) != WORD_EXCEPTION_RETURN)
                out = put_varint(out, key & WORD_STACK ? word : code_step(last_code, word));
        }
        if (known < state->scratch + SCFW_SCRATCH_WORDS) {
            *known++ = key;
            *known++ = word;
        }
        if ((key & 3) == WORD_CODE)
            last_code = word;
        last_slot = slot;
    }
    *head |= (uint8_t)(shared << 1);
    state->remembered = (unsigned)(known - state->scratch);
    return out > limit
               ? NULL
               : put_registers(sampler->config, context, out, last_code, last_slot, (uintptr_t)top);
}

static bool is_named(const scfw_thread *thread, const char *name) {
    for (const char *known = thread->name;
         known < thread->name + SCFW_NAME_SIZE - 1 && (*known || *name);)
        if (*known++ != *name++)
            return false;
    return true;
}

/* From 1. A new thread may reuse a finished one's identity, so the name counts too. */
static unsigned thread_number(scfw_compact *state, const scfw_context *context, unsigned limit) {
    const char *name = context->thread_name ? context->thread_name : "";
    scfw_thread *thread = state->threads;
    unsigned count = state->thread_count;
    for (unsigned number = 1; number <= count; number++, thread++)
        if (thread->identity == context->thread && is_named(thread, name))
            return number;
    if (count == limit)
        return 0;
    thread->identity = context->thread;
    for (unsigned i = 0; i < SCFW_NAME_SIZE; i++)
        thread->name[i] = *name && i < SCFW_NAME_SIZE - 1 ? *name++ : '\0';
    SCFW_BARRIER();
    return state->thread_count = count + 1;
}

void scfw_close_group(scfw_compact *state) {
    uint8_t *header = state->ready;
    if (state->group_samples) {
        size_t size = (size_t)(state->next - header) - SCFW_GROUP_HEADER;
        header[0] = (uint8_t)state->group_samples;
        header[1] = (uint8_t)size;
        header[2] = (uint8_t)(size >> 8);
        SCFW_BARRIER();
        state->ready = state->next;
    }
    state->group_samples = state->remembered = state->last_kind = 0;
}

static bool append(const scfw_sampler *sampler, const scfw_context *context, unsigned kind) {
    scfw_compact *state = sampler->storage;
    uint8_t *oldest = state->oldest,
            *out = state->next + (state->group_samples ? 0 : SCFW_GROUP_HEADER);
    ptrdiff_t room = (oldest > state->next ? oldest : state->ring_end) - out - RESERVE;
    if (room <= 0)
        return false;
    out = (state->is_sparse ? put_sparse : put_walked)(
        sampler, context, kind, out, out + (room < LARGEST_SAMPLE ? room : LARGEST_SAMPLE));
    if (!out)
        return false;
    state->next = out;
    state->samples++;
    if (++state->group_samples == GROUP_SAMPLES || out - state->ready >= GROUP_BYTES)
        scfw_close_group(state);
    return true;
}

static void record(scfw_sampler *sampler, const scfw_context *context) {
    scfw_compact *state = sampler->storage;
    unsigned kind = SCFW_INTERRUPT;
    if (!context->in_interrupt)
        kind = context->thread ? thread_number(state, context, sampler->config->thread_limit)
                                     << KIND_THREAD_SHIFT
                               : 0;
    if (append(sampler, context, kind))
        return;
    scfw_close_group(state);
    if (state->oldest > state->ring && state->oldest <= state->next) {
        *state->next = 0;
        SCFW_BARRIER();
        state->ready = state->next = state->ring;
        if (append(sampler, context, kind))
            return;
        scfw_close_group(state);
    }
    state->without_room++;
}

static void describe_code(scfw_compact *state, const scfw_config *config) {
    uintptr_t lowest = UINTPTR_MAX, highest = 0;
    uint32_t *checksum = state->checksums;
    for (const scfw_range *range = config->code; range < config->code + config->code_count;
         range++) {
        uintptr_t at = (uintptr_t)range->start, end = (uintptr_t)range->end;
        if (at < lowest)
            lowest = at;
        if (end > highest)
            highest = end;
        for (unsigned part = 0; part < SCFW_CHECKSUM_PARTS && !config->skips_checksum; part++) {
            uint32_t crc = UINT32_MAX;
            for (size_t left = scfw_checksum_part_size(range); left && at < end; left--)
                crc = scfw_crc_byte(crc, *(const volatile uint8_t *)at++);
            *checksum++ = ~crc;
            state->recording_id ^= crc;
        }
    }
    state->code_start = lowest;
    state->code_size = highest + 1 - lowest;
}

bool scfw_compact_init(scfw_sampler *sampler, const scfw_config *config, scfw_stack_method method,
                       uintptr_t *buffer, size_t size) {
    size_t checksum_count = (size_t)config->code_count * SCFW_CHECKSUM_PARTS;
    scfw_compact *state = (scfw_compact *)buffer;
    sampler->running = false;
    if (size < sizeof *state + config->thread_limit * sizeof(scfw_thread) +
                   checksum_count * sizeof(uint32_t) + SMALLEST_RING)
        return false;
    for (size_t i = 0; i < sizeof *state; i++)
        ((volatile uint8_t *)state)[i] = 0;
    state->threads = (scfw_thread *)(state + 1);
    state->checksums = (uint32_t *)(state->threads + config->thread_limit);
    state->oldest = state->ready = state->next = state->ring =
        (uint8_t *)(state->checksums + checksum_count);
    state->ring_end = (uint8_t *)buffer + size;
#ifdef __aarch64__
    method = SCFW_STACKS_WALKED;
#endif
    state->is_sparse = method != SCFW_STACKS_WALKED;
    sampler->random = sampler->random * 69069U + (uint32_t)sampler->ticks + 1;
    state->recording_id = sampler->random + config->cpu;
    describe_code(state, config);
    sampler->config = config;
    sampler->record = record;
    sampler->storage = state;
    sampler->ticks = sampler->dropped = 0;
    return true;
}
