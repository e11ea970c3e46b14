/* Call stacks found on the target: by frame pointers, or on Cortex-M by a scan. */
#include "stack.h"

#if SCFW_CORTEX_M

/* This ends a handler's stack. An EXC_RETURN to another handler does not, since it is more often
 * left over from an earlier sample. */
static bool returns_to_thread(uintptr_t word) {
    uintptr_t mode = word & (SCFW_EXC_RETURN_THREAD_MODE | SCFW_EXC_RETURN_RESERVED);
    return scfw_is_exception_return(word) && mode == SCFW_EXC_RETURN_THREAD_MODE;
}

/* GCC's Thumb frame pointers form no chain, so this keeps every return address in the link
 * register and on the stack. The host prunes the stale ones. */
size_t scfw_walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                        size_t room, unsigned *flags) {
    const uintptr_t *next_slot = (const uintptr_t *)context->sp;
    const uintptr_t *end = scfw_scan_end(config, context, flags);
    size_t count = 1;
    out[0] = context->pc;
    *flags |= SCFW_SCANNED;

    uintptr_t word = context->link;
    while (!(context->in_interrupt && returns_to_thread(word))) {
        if (scfw_is_return_address(config, word)) {
            bool is_link_register = (uintptr_t)next_slot == context->sp;
            if (is_link_register)
                *flags |= SCFW_LINKED;
            out[count] = word;
            count++;
        }
        if (count == room) {
            *flags |= SCFW_TRUNCATED;
            break;
        }
        if (next_slot == end)
            break;
        word = *next_slot;
        next_slot++;
    }
    return count;
}

#else

/* What a function's prologue saves. */
typedef struct {
    uintptr_t caller_frame;
    uintptr_t return_address;
} frame_record;

#ifdef __aarch64__
/* x29 points at the record, and a leaf function saves all of it or nothing. */
enum { RECORD_OFFSET = 0, LEAF_SAVES_HALF_A_RECORD = false };
#else
/* s0 points just above the record. */
enum { RECORD_OFFSET = sizeof(frame_record), LEAF_SAVES_HALF_A_RECORD = true };
#endif

/* A thread's first frame may keep any frame pointer, but it lies this close to the top. */
enum { ROOT_FRAME_SIZE = 8 * SCFW_WORD };

/* Pointer authentication signs a return address in its upper bits. */
static uintptr_t without_signature(uintptr_t address) {
#ifdef __aarch64__
    register uintptr_t x30 __asm__("x30") = address;
    __asm__("hint #7" : "+r"(x30)); /* xpaclri, which is a nop before Armv8.3 */
    return x30;
#else
    return address;
#endif
}

/* A RISC-V leaf function saves only its caller's frame pointer, in the return address's place.
 * Returns that if it is there, and otherwise `frame`. */
static uintptr_t skip_leaf_frame(uintptr_t frame, uintptr_t sp, uintptr_t top) {
    if (frame <= sp || frame > top || frame % SCFW_WORD != 0)
        return frame;
    uintptr_t saved = ((const uintptr_t *)frame)[-1];
    return saved > frame && saved <= top ? saved : frame;
}

/* The first address from which a record would reach past the stack's top. */
static uintptr_t record_limit(uintptr_t top) {
    if (top < sizeof(frame_record))
        return 0;
    return top - sizeof(frame_record) + 1;
}

static bool record_fits(uintptr_t address, uintptr_t lowest, uintptr_t limit) {
    return address >= lowest && address < limit && address % SCFW_WORD == 0;
}

/* For a walk that has read the stack below `lowest`, and stopped at the value `last`. */
static bool reached_root(const scfw_context *context, uintptr_t lowest, uintptr_t last) {
    if (!context->stack.start)
        return false;
    if ((uintptr_t)context->stack.end - lowest <= ROOT_FRAME_SIZE)
        return true;
    /* Start-up code ends the chain with 0. Before the first record, a 0 is only data. */
    return last == 0 && lowest != context->sp;
}

size_t scfw_walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                        size_t room, unsigned *flags) {
    uintptr_t lowest = context->sp; /* rises with each record, so that a walk cannot loop */
    uintptr_t top = (uintptr_t)context->stack.end;
    uintptr_t frame = context->frame;
    uintptr_t *end = out + room;

    out[0] = context->pc;
    out[1] = without_signature(context->link);
    uintptr_t *next = out + 1;
    if (scfw_is_code(config, out[1], 0))
        next++;
    if (LEAF_SAVES_HALF_A_RECORD)
        frame = skip_leaf_frame(frame, lowest, top);

    uintptr_t limit = record_limit(top);
    while (next < end && record_fits(frame - RECORD_OFFSET, lowest, limit)) {
        const frame_record *record = (const frame_record *)(frame - RECORD_OFFSET);
        uintptr_t address = without_signature(record->return_address);
        if (!scfw_is_code(config, address, 0)) {
            frame = address; /* a return address of 0 ends the chain as well */
            break;
        }
        *next = address;
        next++;
        frame = record->caller_frame;
        lowest = (uintptr_t)(record + 1);
    }
    if (next == end || !reached_root(context, lowest, frame))
        *flags |= SCFW_TRUNCATED;
    return (size_t)(next - out);
}

#endif
