/* The SVC handler returns to z_arm_do_syscall, in thread mode and on the privileged stack. It saves
 * the caller's SP and LR there, but keeps the PC in r8. So this reads the PC from the frame that
 * the CPU has left on the caller's stack. */
#include "../src/addresses.h"
#include "glue.h"
#include "user_mode.h"

/* At the top of the privileged stack. */
typedef struct {
    uintptr_t arguments[3]; /* the last ones of the call's handler */
    uintptr_t sp, lr;
} system_call_frame;

enum {
    FRAME_ALIGNMENT = 8,
    FPU_FRAME_SIZE = sizeof(struct __basic_sf) + 18 * sizeof(uintptr_t), /* s0 to s15, FPSCR, 0 */
    SVC_SIZE = 2,
    SVC_SYSTEM_CALL = 0xdf00 | _SVC_CALL_SYSTEM_CALL, /* svc #n    11011111 nnnnnnnn */
    /* In bytes; z_arm_do_syscall has about 100. What follows it makes no system calls. */
    LONGEST_ENTRY_CODE = 256,
};

void z_arm_do_syscall(void);

uintptr_t scfw_thread_r8;

scfw_range scfw_privileged_stack(const struct k_thread *thread) {
    if (thread->arch.priv_stack_start == 0)
        return (scfw_range){0};
    const char *start = (const char *)thread->arch.priv_stack_start;
    return (scfw_range){.start = start, .end = start + CONFIG_PRIVILEGED_STACK_SIZE};
}

static bool follows_system_call(uintptr_t address) {
    if (address % SVC_SIZE != 0)
        return false;
    if (!scfw_is_code(scfw_zephyr_console.setup->config, address, SVC_SIZE))
        return false;
    return *(const uint16_t *)(address - SVC_SIZE) == SVC_SYSTEM_CALL;
}

/* The address of the svc, if the CPU's frame below the caller's SP has this size. Otherwise 0. */
static uintptr_t find_svc(const scfw_context *caller, size_t frame_size) {
    uintptr_t sp = caller->sp;
    if (sp > (uintptr_t)caller->stack.end || sp < (uintptr_t)caller->stack.start + frame_size)
        return 0;
    const struct __basic_sf *frame = (void *)ROUND_DOWN(sp - frame_size, FRAME_ALIGNMENT);
    if (frame->lr != caller->link || !follows_system_call(frame->pc))
        return 0;
    return frame->pc - SVC_SIZE;
}

static uintptr_t find_svc_in_frame(const scfw_context *caller) {
    uintptr_t address = find_svc(caller, sizeof(struct __basic_sf));
    if (IS_ENABLED(CONFIG_FPU_SHARING) && address == 0)
        return find_svc(caller, FPU_FRAME_SIZE);
    return address;
}

/* z_arm_do_syscall runs its last 20 instructions on the caller's stack. An interrupt there
 * overwrites the CPU's frame, but finds the PC back in r8. */
static bool is_returning(const scfw_context *kernel, const system_call_frame *saved) {
    uintptr_t start = (uintptr_t)z_arm_do_syscall - SCFW_THUMB_BIT;
    if (kernel->pc < start || kernel->pc >= start + LONGEST_ENTRY_CODE)
        return false;
    return kernel->link == saved->lr && follows_system_call(scfw_thread_r8);
}

bool scfw_find_system_call(scfw_context *kernel, scfw_context *caller) {
    scfw_range privileged = scfw_privileged_stack(kernel->thread);
    if (!privileged.end)
        return false;
    const system_call_frame *saved = (const system_call_frame *)privileged.end - 1;
    caller->link = saved->lr;
    caller->sp = saved->sp;
    caller->stack = scfw_own_stack(kernel->thread);

    if (scfw_is_on_privileged_stack(kernel)) {
        kernel->stack.end = (const void *)MAX((uintptr_t)saved, kernel->sp);
        caller->pc = find_svc_in_frame(caller);
        return true;
    }
    if (!is_returning(kernel, saved))
        return false;
    kernel->stack.end = (const void *)kernel->sp;
    caller->pc = scfw_thread_r8 - SVC_SIZE;
    return true;
}
