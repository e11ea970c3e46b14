#include "scfw_cortex_m.h"

#include "stack.h"

#if SCFW_THUMB

enum {
    RETURN_SECURE_HANDLER = 1 << 0,
    RETURN_PROCESS_STACK = 1 << 2,
    RETURN_THREAD_MODE = 1 << 3,
    RETURN_NO_FPU_FRAME = 1 << 4,
    RETURN_PLAIN_STACKING = 1 << 5,
    RETURN_SECURE_STACK = 1 << 6,
};
enum {
    FRAME_LR = 5,
    FRAME_PC = 6,
    FRAME_XPSR = 7,
    FRAME_SIZE = 32,
    FPU_FRAME_SIZE = 104,
    XPSR_PADDED_BIT = 9
};

/* A frame of the other security state is out of reach, and none of our business. */
static bool is_own_frame(uintptr_t exception_return) {
#if __ARM_ARCH >= 8
    return exception_return & RETURN_PLAIN_STACKING &&
           !(exception_return & RETURN_SECURE_STACK) == !(exception_return & RETURN_SECURE_HANDLER);
#else
    (void)exception_return;
    return true;
#endif
}

static size_t frame_size(uintptr_t exception_return) {
    if (__ARM_ARCH < 7 || exception_return & RETURN_NO_FPU_FRAME)
        return FRAME_SIZE;
    /* With FPCCR.TS set, a secure frame holds s16 to s31 as well. */
    bool holds_all = __ARM_ARCH >= 8 && exception_return & RETURN_SECURE_STACK &&
                     *(volatile uint32_t *)0xe000ef34 >> 26 & 1;
    return FPU_FRAME_SIZE + (holds_all ? 64 : 0);
}

void scfw_cortex_m_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry, uint32_t ticks) {
    uintptr_t exception_return = entry->exception_return;
    const uintptr_t *frame =
        (const uintptr_t *)(exception_return & RETURN_PROCESS_STACK ? entry->process_stack
                                                                    : entry->main_stack);
    size_t size = frame_size(exception_return);
    scfw_context context;
    if (!sampler->running)
        return;
    sampler->ticks += ticks;
    context.sp = (uintptr_t)frame;
    context.frame = entry->r7;
    context.second_link = 0;
    context.in_interrupt = !(exception_return & RETURN_THREAD_MODE);
    context.thread = context.stack.start = context.stack.end = context.thread_name = NULL;
    if (!is_own_frame(exception_return) || !scfw_find_stack(sampler->config, &context, size)) {
        sampler->dropped++;
        return;
    }
    context.pc = frame[FRAME_PC];
    context.link = frame[FRAME_LR];
    context.sp += size;
    if (context.sp + 4 <= (uintptr_t)context.stack.end)
        context.sp += (frame[FRAME_XPSR] >> XPSR_PADDED_BIT & 1) * 4;
    sampler->record(sampler, &context);
}

#endif
