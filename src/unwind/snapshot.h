/* Reads the words of a stack snapshot. */
#ifndef SCFW_UNWIND_SNAPSHOT_H
#define SCFW_UNWIND_SNAPSHOT_H

#include "stream/sample.h"

static inline bool is_stack_address(uint64_t word) {
    return word >= SNAPSHOT_STACK_TOP - SNAPSHOT_STACK_REACH &&
           word < SNAPSHOT_STACK_TOP + SNAPSHOT_STACK_REACH;
}

static inline bool is_code_word(uint64_t word) {
    return word != SNAPSHOT_NOTHING && word != SNAPSHOT_EXCEPTION_RETURN && !is_stack_address(word);
}

/* A snapshot's words from some address up. */
typedef struct {
    const stack_word *first, *end;
} stack_view;

static inline stack_view stack_of(const stack_snapshot *snapshot) {
    return (stack_view){.first = snapshot->words, .end = snapshot->words + snapshot->word_count};
}

static inline stack_view stack_from(stack_view stack, uint64_t address) {
    while (stack.first < stack.end && stack.first->address < address)
        stack.first++;
    return stack;
}

/* SNAPSHOT_NOTHING if the target did not keep the word. */
static inline uint64_t read_stack_word(stack_view stack, uint64_t address) {
    stack_view rest = stack_from(stack, address);
    if (rest.first == rest.end || rest.first->address != address)
        return SNAPSHOT_NOTHING;
    return rest.first->value;
}

static inline bool has_code_word(stack_view stack) {
    for (const stack_word *word = stack.first; word < stack.end; word++)
        if (is_code_word(word->value))
            return true;
    return false;
}

/* The sample with addresses in place of its snapshot. */
static inline sample with_addresses(const sample *raw, const uint64_t *addresses, size_t count,
                                    uint32_t flags) {
    sample walked = *raw;
    walked.snapshot = NULL;
    walked.addresses = addresses;
    walked.depth = (uint32_t)count;
    walked.flags = flags;
    return walked;
}

#endif
