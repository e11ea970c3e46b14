/* The reset, the interrupt entry and the thread switch for AArch64. */

/* Offsets in a thread's state, which board_aarch64.c describes. */
#define STATE_X30_AND_PC (30 * 8)
#define STATE_SPSR (32 * 8)
#define STATE_SIZE (34 * 8)

/* Saves or loads x0 to x29. */
    .macro each_pair operation
    \operation x0, x1, [sp]
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x9, [sp, #64]
    \operation x10, x11, [sp, #80]
    \operation x12, x13, [sp, #96]
    \operation x14, x15, [sp, #112]
    \operation x16, x17, [sp, #128]
    \operation x18, x19, [sp, #144]
    \operation x20, x21, [sp, #160]
    \operation x22, x23, [sp, #176]
    \operation x24, x25, [sp, #192]
    \operation x26, x27, [sp, #208]
    \operation x28, x29, [sp, #224]
    .endm

    .section .vectors, "ax"
    .global reset
    .type reset, %function
reset:
#ifdef __AARCH64EB__
    /* Set SCTLR_EL1.EE, which makes data big-endian. */
    mrs x0, sctlr_el1
    orr x0, x0, #1 << 25
    msr sctlr_el1, x0
    isb
#endif
    /* The vector table starts here; only its IRQ entry is used. */
    adr x0, reset
    msr vbar_el1, x0
    ldr x0, =stack_end
    mov sp, x0
    /* A frame pointer of 0 ends the call stack. */
    mov x29, #0
    bl start
    /* Ask QEMU to power off. */
    mov w0, #0x84000000
    add w0, w0, #8 /* PSCI SYSTEM_OFF */
    hvc #0
    .size reset, . - reset
    .ltorg

/* The vector for an IRQ at the current level, on its own stack. */
    .org 0x280
    .type interrupt_handler, %function
interrupt_handler:
    /* Save the thread's state on its stack. */
    sub sp, sp, #STATE_SIZE
    each_pair stp
    mrs x0, elr_el1
    stp x30, x0, [sp, #STATE_X30_AND_PC]
    mrs x0, spsr_el1
    str x0, [sp, #STATE_SPSR]
    /* Handle the interrupt, on a call stack of its own. */
    mov x0, sp
    mov x29, #0
    bl dispatch_interrupt
    /* Load the state that came back, and return to it. */
    mov sp, x0
    ldr x0, [sp, #STATE_SPSR]
    msr spsr_el1, x0
    ldp x30, x0, [sp, #STATE_X30_AND_PC]
    msr elr_el1, x0
    each_pair ldp
    add sp, sp, #STATE_SIZE
    eret
    .size interrupt_handler, . - interrupt_handler
