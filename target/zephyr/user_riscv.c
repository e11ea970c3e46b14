/* A trap from user mode saves its frame at the top of the privileged stack. */
#include "../src/addresses.h"
#include "glue.h"
#include "user_mode.h"

#include <zephyr/arch/riscv/csr.h>

enum { ECALL_SIZE = 4, ECALL_LOWER_HALF = 0x0073 }; /* ecall    0x00000073 */

scfw_range scfw_privileged_stack(const struct k_thread *thread) {
    if (thread->arch.priv_stack_start == 0)
        return (scfw_range){0};
    uintptr_t start = thread->arch.priv_stack_start + K_KERNEL_STACK_RESERVED;
    uintptr_t top = ROUND_DOWN(start + CONFIG_PRIVILEGED_STACK_SIZE, ARCH_STACK_PTR_ALIGN);
    return (scfw_range){.start = (void *)start, .end = (void *)top};
}

static bool is_from_user_mode(const struct arch_esf *frame) {
    return (frame->mstatus & MSTATUS_MPP) == 0;
}

void scfw_take_user_sp(const struct arch_esf *frame, scfw_context *context) {
    if (is_from_user_mode(frame))
        context->sp = scfw_checked_user_sp(frame->sp);
}

static bool follows_ecall(uintptr_t address) {
    if (!scfw_is_code(scfw_zephyr_console.setup->config, address, ECALL_SIZE))
        return false;
    const uint16_t *halves = (const uint16_t *)(address - ECALL_SIZE);
    return halves[0] == ECALL_LOWER_HALF && halves[1] == 0;
}

bool scfw_find_system_call(scfw_context *kernel, scfw_context *caller) {
    if (!scfw_is_on_privileged_stack(kernel))
        return false;
    const struct arch_esf *frame = (const struct arch_esf *)kernel->stack.end - 1;
    if (kernel->sp > (uintptr_t)frame || !is_from_user_mode(frame))
        return true;
    kernel->stack.end = frame;
    /* The entry code lets interrupts in just before it moves the saved PC past the ecall. */
    caller->pc = follows_ecall(frame->mepc) ? frame->mepc - ECALL_SIZE : frame->mepc;
    caller->link = frame->ra;
    caller->sp = frame->sp;
    caller->frame = frame->s0;
    caller->stack = scfw_own_stack(kernel->thread);
    return true;
}
