/* Reads the interrupted code's registers from the frame that a Cortex-M saves on an exception. */
#include "scfw_cortex_m.h"

#include "stack.h"

#if SCFW_CORTEX_M

typedef struct {
    uintptr_t r0, r1, r2, r3, r12, lr, pc, xpsr;
} exception_frame;

enum {
    FPU_LOWER_SIZE = 18 * SCFW_WORD, /* s0 to s15, FPSCR and a spare word */
    FPU_UPPER_SIZE = 16 * SCFW_WORD, /* s16 to s31 */
    XPSR_PADDED = 1 << 9,            /* the CPU skipped a word, to align the frame to 8 bytes */
};

#define FPCCR (*(volatile uint32_t *)0xe000ef34)
enum { FPCCR_TREAT_AS_SECURE = 1 << 26 };

/* A frame of the other security state is out of reach, and none of our business. */
static bool is_own_frame(uintptr_t exception_return) {
    if (__ARM_ARCH < 8)
        return true;
    if (!(exception_return & SCFW_EXC_RETURN_PLAIN_STACKING))
        return false;
    bool frame_is_secure = exception_return & SCFW_EXC_RETURN_SECURE_STACK;
    bool handler_is_secure = exception_return & SCFW_EXC_RETURN_SECURE_HANDLER;
    return frame_is_secure == handler_is_secure;
}

static bool saves_upper_fpu_registers(uintptr_t exception_return) {
    if (__ARM_ARCH < 8 || !(exception_return & SCFW_EXC_RETURN_SECURE_STACK))
        return false;
    return FPCCR & FPCCR_TREAT_AS_SECURE;
}

static size_t frame_size(uintptr_t exception_return) {
    if (__ARM_ARCH < 7 || (exception_return & SCFW_EXC_RETURN_NO_FPU_FRAME))
        return sizeof(exception_frame);
    if (saves_upper_fpu_registers(exception_return))
        return sizeof(exception_frame) + FPU_LOWER_SIZE + FPU_UPPER_SIZE;
    return sizeof(exception_frame) + FPU_LOWER_SIZE;
}

static const exception_frame *find_frame(const scfw_cortex_m_entry *entry) {
    if (entry->exception_return & SCFW_EXC_RETURN_PROCESS_STACK)
        return (const exception_frame *)entry->process_stack;
    return (const exception_frame *)entry->main_stack;
}

static size_t padding_size(const exception_frame *frame) {
    return (frame->xpsr & XPSR_PADDED) ? SCFW_WORD : 0;
}

/* This takes the place of scfw_sample, which needs the PC first. Here the PC is on the stack, and
 * may be read only once the frame is known to lie in one. */
void scfw_cortex_m_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry, uint32_t ticks) {
    uintptr_t exception_return = entry->exception_return;
    const exception_frame *frame = find_frame(entry);
    size_t size = frame_size(exception_return);
    if (!sampler->running)
        return;
    sampler->ticks += ticks;

    /* Assigned one by one, since an initializer may call memset. */
    scfw_context context;
    context.sp = (uintptr_t)frame;
    context.frame = entry->r7;
    context.second_link = 0;
    context.in_interrupt = !(exception_return & SCFW_EXC_RETURN_THREAD_MODE);
    context.thread = NULL;
    context.thread_name = NULL;
    context.stack.start = NULL;
    context.stack.end = NULL;
    if (!is_own_frame(exception_return) || !scfw_find_stack(sampler->config, &context, size)) {
        sampler->dropped++;
        return;
    }

    context.pc = frame->pc;
    context.link = frame->lr;
    context.sp += size;
    if (context.sp + SCFW_WORD <= (uintptr_t)context.stack.end)
        context.sp += padding_size(frame);
    sampler->record(sampler, &context);
}

#endif
