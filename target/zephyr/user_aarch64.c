/* An exception from EL0 saves its frame at the top of the privileged stack. */
#include "user_mode.h"

enum { SVC_SIZE = 4, VECTOR_TABLE_SIZE = 16 * 128 }; /* in bytes */

extern char _vector_table[];

scfw_range scfw_privileged_stack(const struct k_thread *thread) {
    if (!(thread->base.user_options & K_USER))
        return (scfw_range){0};
    const char *top = (const char *)thread->stack_obj + ARCH_THREAD_STACK_RESERVED;
    return (scfw_range){.start = top - CONFIG_PRIVILEGED_STACK_SIZE, .end = top};
}

static bool is_from_user_mode(const struct arch_esf *frame) {
    return (frame->spsr & SPSR_MODE_MASK) == SPSR_MODE_EL0T;
}

/* Of the current thread. The kernel leaves SP_EL0 alone, unless it keeps its safe stack there. */
static uintptr_t user_sp(const struct arch_esf *frame) {
#ifdef CONFIG_ARM64_SAFE_EXCEPTION_STACK
    return frame->sp;
#else
    uintptr_t sp;
    __asm__ volatile("mrs %0, sp_el0" : "=r"(sp));
    return sp;
#endif
}

void scfw_take_user_sp(const struct arch_esf *frame, scfw_context *context) {
    if (is_from_user_mode(frame))
        context->sp = scfw_checked_user_sp(user_sp(frame));
}

static bool is_in_vector_table(uintptr_t address) {
    uintptr_t start = (uintptr_t)_vector_table;
    return address >= start && address < start + VECTOR_TABLE_SIZE;
}

bool scfw_find_system_call(scfw_context *kernel, scfw_context *caller) {
    if (!scfw_is_on_privileged_stack(kernel))
        return false;
    const struct arch_esf *frame = (const struct arch_esf *)kernel->stack.end - 1;
    if (kernel->sp > (uintptr_t)frame || !is_from_user_mode(frame))
        return true;
    kernel->stack.end = frame;
    /* It is left from a call that the vector has made on its way to the entry code. */
    if (is_in_vector_table(kernel->link))
        kernel->link = 0;
    caller->pc = frame->elr - SVC_SIZE;
    caller->link = frame->lr;
    caller->sp = user_sp(frame);
    caller->frame = frame->fp;
    caller->stack = scfw_own_stack(kernel->thread);
    return true;
}
