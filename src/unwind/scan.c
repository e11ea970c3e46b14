#include "unwind/scan.h"

#include "unwind/snapshot.h"

/* Appends to `count` addresses, and returns the new count. A saved EXC_RETURN ends the list, as
 * what lies above it belongs to the code that was interrupted. */
static size_t append_code_words(stack_view stack, uint64_t *addresses, size_t count) {
    for (const stack_word *word = stack.first; word < stack.end && count < DEPTH_LIMIT; word++) {
        if (word->value == SNAPSHOT_EXCEPTION_RETURN)
            break;
        if (is_code_word(word->value)) {
            addresses[count] = word->value;
            count++;
        }
    }
    return count;
}

sample scan_sample(const sample *raw, uint64_t buffer[DEPTH_LIMIT]) {
    const stack_snapshot *snapshot = raw->snapshot;
    if (!snapshot)
        return *raw;
    uint32_t flags = raw->flags | SAMPLE_SCANNED;
    buffer[0] = snapshot->registers.pc;
    size_t count = 1;

    uint64_t link_register = snapshot->registers.link_register;
    if (is_code_word(link_register)) {
        buffer[count] = link_register;
        count++;
        flags |= SAMPLE_LINKED;
    }
    bool is_handler_itself =
        (raw->flags & SAMPLE_INTERRUPT) && link_register == SNAPSHOT_EXCEPTION_RETURN;
    if (!is_handler_itself)
        count = append_code_words(stack_of(snapshot), buffer, count);
    return with_addresses(raw, buffer, count, flags);
}
