/* CONFIG_USERSPACE. A user thread has a second, privileged stack, on which its system calls run.
 * The build picks one user_*.c, which also defines scfw_find_system_call. */
#ifndef SCFW_TARGET_ZEPHYR_USER_MODE_H
#define SCFW_TARGET_ZEPHYR_USER_MODE_H

#include "scfw_system_call.h"

#include <zephyr/kernel.h>

/* Without its guard. Empty for a thread that has never been in user mode. */
scfw_range scfw_privileged_stack(const struct k_thread *thread);

/* Not on Cortex-M: if `frame` was saved in user mode, puts user mode's SP into the context. */
void scfw_take_user_sp(const struct arch_esf *frame, scfw_context *context);

/* On Cortex-M: r8 as the outermost handler found it. */
extern uintptr_t scfw_thread_r8;

/* The stack that the thread was created with. */
static inline scfw_range scfw_own_stack(const struct k_thread *thread) {
    uintptr_t start = thread->stack_info.start;
    /* `delta` is what the kernel keeps above the first frame, such as thread-local storage. */
    uintptr_t top = start + thread->stack_info.size - thread->stack_info.delta;
    return (scfw_range){.start = (void *)start, .end = (void *)top};
}

/* The one of the thread's stacks to which `sp` should belong. */
static inline scfw_range scfw_stack_in_use(const struct k_thread *thread, uintptr_t sp) {
#ifdef CONFIG_USERSPACE
    scfw_range privileged = scfw_privileged_stack(thread);
    if (sp >= (uintptr_t)privileged.start && sp < (uintptr_t)privileged.end)
        return privileged;
#endif
    return scfw_own_stack(thread);
}

static inline bool scfw_is_on_privileged_stack(const scfw_context *context) {
    return context->stack.end == scfw_privileged_stack(context->thread).end;
}

/* User mode may put anything into SP, also an address in one of the kernel's stacks. This gives 0,
 * which lies in no stack, for all but the current thread's own. */
static inline uintptr_t scfw_checked_user_sp(uintptr_t sp) {
    scfw_range stack = scfw_own_stack(k_sched_current_thread_query());
    return sp >= (uintptr_t)stack.start && sp <= (uintptr_t)stack.end ? sp : 0;
}

#endif
