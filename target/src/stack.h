/* Reading the interrupted stack, for both ways to record. */
#ifndef SCFW_TARGET_SRC_STACK_H
#define SCFW_TARGET_SRC_STACK_H

#include "scfw_sampler.h"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define SCFW_THUMB 1
#else
#define SCFW_THUMB 0
#endif

enum { SCFW_SCANNED = 1, SCFW_TRUNCATED = 2, SCFW_INTERRUPT = 4, SCFW_LINKED = 8 };
enum { SCFW_WORD = sizeof(uintptr_t), SCFW_DEFAULT_SCAN_WORDS = 1024 };

/* Asks the caller about the thread, and leaves in context->stack the range that holds the `size`
 * bytes at context->sp. False if there is none. */
bool scfw_find_stack(const scfw_config *config, scfw_context *context, size_t size);

/* Writes the PC, the link register and the callers, leaf first, and returns how many. `room` is
 * at least 2. Adds to *flags. */
size_t scfw_walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                        size_t room, unsigned *flags);

/* Whether the address, and the `before` bytes below it, lie in a code range. */
static inline bool scfw_is_code(const scfw_config *config, uintptr_t address, uintptr_t before) {
    const scfw_range *range = config->code;
    for (unsigned left = config->code_count; left; left--, range++)
        if (address >= (uintptr_t)range->start + before && address <= (uintptr_t)range->end)
            return true;
    return false;
}

static inline bool scfw_is_exception_return(uintptr_t word) {
    return SCFW_THUMB && word >= 0xffffff80U;
}

/* Small numbers look like addresses where flash starts at 0, but few of them follow a call. */
static inline bool scfw_is_return_address(const scfw_config *config, uintptr_t word) {
    if ((word & 1) != SCFW_THUMB || !scfw_is_code(config, word - SCFW_THUMB, 4))
        return false;
    const uint16_t *before = (const uint16_t *)(word - SCFW_THUMB - 4);
#if SCFW_THUMB
    return (before[0] >> 11 == 0x1e && before[1] >> 14 == 3) || before[1] >> 7 == 0x8f;
#elif defined(__riscv)
    return (before[0] & 0x77) == 0x67 || (before[1] & 0xe003) == 0x2001 ||
           (before[1] & 0xf07f) == 0x9002;
#else
    return before != NULL;
#endif
}

/* Where a scan of the stack ends. Adds to *flags if that is not the stack's top. */
static inline const uintptr_t *scfw_scan_end(const scfw_config *config, const scfw_context *context,
                                             unsigned *flags) {
    size_t limit = config->scan_words ? config->scan_words : SCFW_DEFAULT_SCAN_WORDS;
    size_t words = ((uintptr_t)context->stack.end - context->sp) / SCFW_WORD;
    if (words > limit || !context->stack.start)
        *flags |= SCFW_TRUNCATED;
    return (const uintptr_t *)context->sp + (words > limit ? limit : words);
}

#endif
