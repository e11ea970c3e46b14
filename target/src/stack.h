/* Reading the interrupted stack, for both ways to record. */
#ifndef SCFW_TARGET_SRC_STACK_H
#define SCFW_TARGET_SRC_STACK_H

#include "addresses.h"

/* A sample's flags, as both formats store them. */
enum {
    SCFW_SCANNED = 1 << 0,   /* found by a scan, so some addresses may be stale */
    SCFW_TRUNCATED = 1 << 1, /* the outermost callers are missing */
    SCFW_INTERRUPT = 1 << 2, /* taken in another handler */
    SCFW_LINKED = 1 << 3,    /* the scan's first address is the link register */
};

enum {
    SCFW_WORD = sizeof(uintptr_t),
    /* Covers a usual thread's whole stack, and at about 6 instructions a word still bounds the
     * interrupt. */
    SCFW_DEFAULT_SCAN_WORDS = 1024,
};

/* Asks the firmware about the thread, and leaves in context->stack the range that holds the `size`
 * bytes at context->sp. False if there is none. */
bool scfw_find_stack(const scfw_config *config, scfw_context *context, size_t size);

/* Writes the PC, the link register and the callers, leaf first, and returns how many. `room` is
 * at least 2. Adds to *flags. */
size_t scfw_walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                        size_t room, unsigned *flags);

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
