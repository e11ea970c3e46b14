/* Keeps compact samples in a ring of groups, and numbers their threads. */
#include "compact.h"

enum {
    GROUP_SAMPLES = 32,
    GROUP_BYTES = 480,
    LARGEST_SAMPLE = 30000,
    SMALLEST_RING = 128,
    KIND_THREAD_SHIFT = 5
};

/* Room is checked once for each word; this much covers a word and all that follows the last. */
enum { RESERVE = 8 * (SCFW_WORD + 2) };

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
    out = state->method->encode(sampler, context, kind, out,
                                out + (room < LARGEST_SAMPLE ? room : LARGEST_SAMPLE));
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

bool scfw_compact_init(scfw_sampler *sampler, const scfw_config *config,
                       const scfw_stack_method *method, uintptr_t *buffer, size_t size) {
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
    state->method = method;
    sampler->random = sampler->random * 69069U + (uint32_t)sampler->ticks + 1;
    state->recording_id = sampler->random + config->cpu;
    describe_code(state, config);
    sampler->config = config;
    sampler->record = record;
    sampler->storage = state;
    sampler->ticks = sampler->dropped = 0;
    return true;
}
