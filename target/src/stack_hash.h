/* Finds the parts of a stack that are as they were in the sample before, faster than a scan could.
 *
 * The outer frames of a deep stack are not running, and seldom change. A hash of each block of
 * words shows that for under two instructions a word. A change to one word always changes the hash,
 * and changes to several cancel out about once in 2^32. */
#ifndef SCFW_TARGET_SRC_STACK_HASH_H
#define SCFW_TARGET_SRC_STACK_HASH_H

#include "compact.h"

/* Bit 0 stands for the block at the stack's top. */
typedef uint32_t scfw_block_set;

#if SCFW_HASHED_BLOCKS

/* A longer block costs less a word, but leaves more of the unchanged words to the scan. */
enum { SCFW_BLOCK_WORDS = 16 };
/* The innermost frames have nearly always changed, and are not worth hashing. */
enum { SCFW_INNER_BLOCKS = 2 };

/* Odd, so that no bit is lost, and without a pattern: 2^32 divided by the golden ratio. */
#define SCFW_HASH_MULTIPLIER 0x9e3779b1U

static inline uint32_t scfw_hash_block(const uintptr_t *block) {
    uint32_t hash = 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < SCFW_BLOCK_WORDS; i++) {
        uint64_t word = block[i];
        hash = hash * SCFW_HASH_MULTIPLIER + (uint32_t)word;
        if (SCFW_WORD > sizeof hash)
            hash = hash * SCFW_HASH_MULTIPLIER + (uint32_t)(word >> 32);
    }
    return hash;
}

/* For a sample on another stack than the one before. Where threads take turns faster than the
 * samples come, hashing it would be in vain. */
static inline void scfw_forget_blocks(scfw_compact *recording) {
    recording->hashed_blocks = 0;
}

/* For a sample on the same stack. It keeps this stack's hashes for the next. */
__attribute__((noinline)) static scfw_block_set
scfw_find_unchanged_blocks(scfw_compact *recording, const uintptr_t *top, const uintptr_t *bottom) {
    size_t count = (size_t)(top - bottom) / SCFW_BLOCK_WORDS;
    count = count > SCFW_INNER_BLOCKS ? count - SCFW_INNER_BLOCKS : 0;
    if (count > recording->hash_limit)
        count = recording->hash_limit;

    uint32_t *hashes = scfw_hashes_of(recording);
    scfw_block_set unchanged = 0;
    for (size_t left = count; left > 0; left--) {
        uint32_t hash = scfw_hash_block(top - left * SCFW_BLOCK_WORDS);
        unchanged <<= 1;
        if (hash == hashes[left - 1])
            unchanged |= 1;
        hashes[left - 1] = hash;
    }
    unchanged &= recording->hashed_blocks;
    recording->hashed_blocks = (uint16_t)((1U << count) - 1);
    return unchanged;
}

/* Returns the lowest slot down to which all words below `slot` are in blocks of the set. */
static inline const uintptr_t *scfw_skip_blocks(scfw_block_set blocks, const uintptr_t *top,
                                                const uintptr_t *slot) {
    size_t block = (size_t)(top - slot) / SCFW_BLOCK_WORDS;
    while (block < SCFW_HASHED_BLOCKS && ((blocks >> block) & 1)) {
        block++;
        slot = top - block * SCFW_BLOCK_WORDS;
    }
    return slot;
}

#else

static inline void scfw_forget_blocks(scfw_compact *recording) {
    (void)recording;
}

static inline scfw_block_set
scfw_find_unchanged_blocks(scfw_compact *recording, const uintptr_t *top, const uintptr_t *bottom) {
    (void)recording;
    (void)top;
    (void)bottom;
    return 0;
}

static inline const uintptr_t *scfw_skip_blocks(scfw_block_set blocks, const uintptr_t *top,
                                                const uintptr_t *slot) {
    (void)blocks;
    (void)top;
    return slot;
}

#endif

#endif
