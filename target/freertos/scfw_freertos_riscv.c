/* What the profiler's tasks need from RISC-V. The frame that the kernel saves on a trap differs
 * between its releases and between chips, so a handler in front of the kernel's notes the
 * registers. */
#include "scfw_freertos_glue.h"

#if SCFW_FREERTOS_HAS_TASKS && defined(__riscv)

#include "scfw_freertos.h"

#ifndef SCFW_KERNEL_TRAP_HANDLER
#define SCFW_KERNEL_TRAP_HANDLER freertos_risc_v_trap_handler
#endif
void SCFW_KERNEL_TRAP_HANDLER(void);

enum { MSTATUS_INTERRUPTS_ON = 1 << 3 };

/* Not static, since the handler's assembly fills it in. `sp` is 0 once it has been used. */
extern scfw_freertos_registers scfw_freertos_interrupted;
__attribute__((used)) scfw_freertos_registers scfw_freertos_interrupted;

static void replace_trap_handler(void (*old_handler)(void), void (*new_handler)(void)) {
    uintptr_t current;
    __asm__ volatile("csrr %0, mtvec" : "=r"(current));
    if (current == (uintptr_t)old_handler)
        __asm__ volatile("csrw mtvec, %0" : : "r"(new_handler) : "memory");
}

void scfw_freertos_port_start(void) {
    replace_trap_handler(SCFW_KERNEL_TRAP_HANDLER, scfw_freertos_trap_handler);
}

void scfw_freertos_port_stop(void) {
    replace_trap_handler(scfw_freertos_trap_handler, SCFW_KERNEL_TRAP_HANDLER);
}

void scfw_freertos_on_alarm(void) {
    if (scfw_freertos_has_timer())
        scfw_freertos_handle_alarm(&scfw_freertos_interrupted);
    scfw_freertos_interrupted.sp = 0;
}

void scfw_freertos_port_sample(scfw_sampler *sampler, const scfw_freertos_registers *registers,
                               uint32_t ticks) {
    /* The trap did not come through our handler. */
    if (registers->sp == 0) {
        scfw_sample(sampler, NULL, ticks);
        return;
    }
    uintptr_t pc;
    __asm__ volatile("csrr %0, mepc" : "=r"(pc));
    scfw_context context = {
        .pc = pc,
        .link = registers->ra,
        .sp = registers->sp,
        .frame = registers->s0,
        .second_link = registers->t0,
        .in_interrupt = false, /* the kernel's handlers do not nest */
        .thread = registers->task,
    };
    scfw_sample(sampler, &context, ticks);
}

void scfw_freertos_port_describe(scfw_context *context) {
    scfw_freertos_describe_task(context, context->thread);
}

/* A critical section looks the same, and the FromISR functions are safe there too. */
bool scfw_freertos_port_may_be_in_interrupt(void) {
    uintptr_t status;
    __asm__ volatile("csrr %0, mstatus" : "=r"(status));
    return !(status & MSTATUS_INTERRUPTS_ON);
}

#if __riscv_xlen == 64
#define SAVE "sd"
#define LOAD "ld"
#define WORD "8"
#define MACHINE_TIMER_CAUSE "0x8000000000000007"
#else
#define SAVE "sw"
#define LOAD "lw"
#define WORD "4"
#define MACHINE_TIMER_CAUSE "0x80000007"
#endif

/* The frame holds t0, t1, and the other registers that a C function may change. It is smaller than
 * the kernel's, so no task needs more stack. */
#ifdef __riscv_32e
#define OTHER_REGISTERS "ra, t2, a0, a1, a2, a3, a4, a5"
#define FRAME_SIZE "10*" WORD
#else
#define OTHER_REGISTERS "ra, t2, a0, a1, a2, a3, a4, a5, a6, a7, t3, t4, t5, t6"
#define FRAME_SIZE "16*" WORD
#endif

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)

/* clang-format off */
#define FOR_OTHER_REGISTERS(operation) \
    ".set .Lscfw_slot, 2\n" \
    ".irp name, " OTHER_REGISTERS "\n" \
    operation " \\name, .Lscfw_slot*" WORD "(sp)\n" \
    ".set .Lscfw_slot, .Lscfw_slot + 1\n" \
    ".endr\n"

#define DROP_FRAME \
    LOAD " t0, 0*" WORD "(sp)\n" \
    LOAD " t1, 1*" WORD "(sp)\n" \
    "addi sp, sp, " FRAME_SIZE "\n"

/* Some chips ignore the low six bits of mtvec. */
__attribute__((naked, aligned(64), used)) void scfw_freertos_trap_handler(void) {
    __asm__ volatile(
        "addi sp, sp, -" FRAME_SIZE "\n"
        SAVE " t0, 0*" WORD "(sp)\n"
        SAVE " t1, 1*" WORD "(sp)\n"

        /* Fill in the scfw_freertos_registers. */
        "lla t1, scfw_freertos_interrupted\n"
        SAVE " ra, 0*" WORD "(t1)\n"
        SAVE " t0, 1*" WORD "(t1)\n"
        SAVE " s0, 2*" WORD "(t1)\n"
        "addi t0, sp, " FRAME_SIZE "\n"
        SAVE " t0, 3*" WORD "(t1)\n"
        LOAD " t0, pxCurrentTCB\n"
        SAVE " t0, 4*" WORD "(t1)\n"

#ifdef SCFW_FREERTOS_CAN_SHARE_MTIME
        /* Every trap is the kernel's, but for the machine timer's while it has an alarm. */
        "csrr t0, mcause\n"
        "li t1, " MACHINE_TIMER_CAUSE "\n"
        "bne t0, t1, 1f\n"
        "lbu t0, scfw_freertos_mtime_has_alarm\n"
        "beqz t0, 1f\n"

        /* Call C on the kernel's stack for interrupts, which keeps the task's sp meanwhile. */
        FOR_OTHER_REGISTERS(SAVE)
        "mv t0, sp\n"
        LOAD " sp, xISRStackTop\n"
        "addi sp, sp, -16\n"
        SAVE " t0, 0(sp)\n"
        "call scfw_freertos_on_mtime\n"
        LOAD " sp, 0(sp)\n"
        "mv t0, a0\n"
        FOR_OTHER_REGISTERS(LOAD)

        /* Go back to the task, unless a tick is due. */
        "bnez t0, 1f\n"
        DROP_FRAME
        "mret\n"
#endif

        "1:\n"
        DROP_FRAME
        "j " NAME_OF(SCFW_KERNEL_TRAP_HANDLER) "\n");
}
/* clang-format on */

#endif
