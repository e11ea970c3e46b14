/* Call stacks found on the target: by frame pointers, or on Cortex-M by a scan. */
#include "stack.h"

#if SCFW_THUMB

/* An EXC_RETURN to another handler is more often left over from an earlier sample. */
static bool returns_to_thread(uintptr_t word) {
    return scfw_is_exception_return(word) && (word & 0xa) == 8;
}

/* GCC's Thumb frame pointers form no chain. The host prunes the stale addresses. */
size_t scfw_walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                        size_t room, unsigned *flags) {
    const uintptr_t *next = (const uintptr_t *)context->sp,
                    *end = scfw_scan_end(config, context, flags);
    size_t count = 1;
    out[0] = context->pc;
    *flags |= SCFW_SCANNED;
    for (uintptr_t word = context->link; !(context->in_interrupt && returns_to_thread(word));
         word = *next++) {
        if (scfw_is_return_address(config, word)) {
            if ((uintptr_t)next == context->sp)
                *flags |= SCFW_LINKED;
            out[count++] = word;
        }
        if (count == room)
            *flags |= SCFW_TRUNCATED;
        if (count == room || next == end)
            break;
    }
    return count;
}

#else

/* A frame record is the caller's frame pointer, then the return address. */
#ifdef __aarch64__
enum { RECORD_OFFSET = 0 };
#else
enum { RECORD_OFFSET = 2 * SCFW_WORD };
#endif

/* A thread's first frame may keep any frame pointer, but it lies this close to the top. */
enum { ROOT_FRAME_SIZE = 8 * SCFW_WORD };

static uintptr_t without_authentication(uintptr_t address) {
#ifdef __aarch64__
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint #7" : "+r"(link)); /* XPACLRI, a NOP before Armv8.3 */
    return link;
#else
    return address;
#endif
}

size_t scfw_walk_frames(const scfw_config *config, const scfw_context *context, uintptr_t *out,
                        size_t room, unsigned *flags) {
    uintptr_t lowest = context->sp, top = (uintptr_t)context->stack.end, frame = context->frame;
    uintptr_t *next = out, *end = out + room;
    *next++ = context->pc;
    *next = without_authentication(context->link);
    next += scfw_is_code(config, *next, 0);
    if (RECORD_OFFSET != 0 && frame > lowest && frame <= top && frame % SCFW_WORD == 0) {
        /* A RISC-V leaf function saves only the frame pointer, in the return address's place. */
        uintptr_t saved = ((const uintptr_t *)frame)[-1];
        if (saved > frame && saved <= top)
            frame = saved;
    }
    while (next < end) {
        uintptr_t record = frame - RECORD_OFFSET;
        if (record < lowest || record >= top || top - record < 2 * SCFW_WORD || record % SCFW_WORD)
            break;
        *next = without_authentication(((const uintptr_t *)record)[1]);
        if (!scfw_is_code(config, *next, 0)) {
            frame = *next;
            break;
        }
        next++;
        frame = ((const uintptr_t *)record)[0];
        lowest = record + 2 * SCFW_WORD;
    }
    bool reached_root = context->stack.start &&
                        (top - lowest <= ROOT_FRAME_SIZE || (!frame && lowest != context->sp));
    if (next == end || !reached_root)
        *flags |= SCFW_TRUNCATED;
    return (size_t)(next - out);
}

#endif
