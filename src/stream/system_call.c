#include "stream/system_call.h"

#include <string.h>

/* What is said of one stack, and not of the whole sample. */
enum {
    PART_FLAGS = SAMPLE_TARGET_FLAGS | SAMPLE_UNWOUND | SAMPLE_GUESSED |
                 TRUNCATION_MASK << SAMPLE_TRUNCATION_SHIFT
};

static bool is_divider(uint64_t word) {
    return (word & ~(uint64_t)PART_FLAGS) == CALLER_FOLLOWS;
}

static void split_addresses(const sample *whole, sample_parts *parts) {
    /* Each stack has at least its PC. */
    for (uint32_t i = 1; i + 1 < whole->depth; i++) {
        uint64_t word = whole->addresses[i];
        if (!is_divider(word))
            continue;
        parts->kernel.depth = i;
        parts->caller.addresses = whole->addresses + i + 1;
        parts->caller.depth = whole->depth - i - 1;
        parts->caller.flags = (uint32_t)(word & PART_FLAGS);
        return;
    }
}

sample_parts split_at_system_call(const sample *whole) {
    sample_parts parts = {.kernel = *whole, .caller = blank_sample()};
    if (!(whole->flags & SAMPLE_IN_SYSTEM_CALL))
        return parts;
    parts.kernel.flags &= ~(uint32_t)SAMPLE_IN_SYSTEM_CALL;
    if (!whole->snapshot) {
        split_addresses(whole, &parts);
        return parts;
    }
    parts.caller.snapshot = whole->snapshot->caller;
    parts.caller.flags = whole->snapshot->caller_flags;
    return parts;
}

sample join_at_system_call(const sample_parts *parts, uint64_t buffer[DEPTH_LIMIT]) {
    sample whole = parts->kernel;
    const sample *caller = &parts->caller;
    if (whole.depth + 1 + caller->depth > DEPTH_LIMIT) {
        whole.flags |= SAMPLE_TRUNCATED;
        return whole;
    }
    buffer[whole.depth] = CALLER_FOLLOWS | (caller->flags & PART_FLAGS);
    memcpy(buffer + whole.depth + 1, caller->addresses, caller->depth * sizeof *buffer);
    whole.depth += 1 + caller->depth;
    whole.flags |= SAMPLE_IN_SYSTEM_CALL;
    return whole;
}
