/* The vectors, the reset and the thread switch for Cortex-M, in instructions that an M0 has. */
#define HANDLER_STACK_SIZE 1024
#define STATE_SIZE (26 * 4)
#define STATE_EXC_RETURN (8 * 4)

    .syntax unified
    .thumb
    .section .vectors, "ax"
    /* The first SP and PC, twelve exceptions that are not used, PendSV and SysTick. */
    .word stack_end, reset
    .rept 12
    .word fault
    .endr
    .word soft_interrupt_handler, scfw_systick_handler

/* Threads run on the process stack, and handlers on the main stack's last KiB. */
    .text
    .global reset
    .type reset, %function
reset:
    ldr r0, =stack_end - HANDLER_STACK_SIZE
    msr psp, r0
    /* Set CONTROL.SPSEL, which selects the process stack. */
    movs r0, #2
    msr control, r0
    isb
    bl start
    .size reset, . - reset

    .type fault, %function
fault:
    b fault
    .size fault, . - fault
    .ltorg

/* PendSV. board_cortex_m.c describes a thread's state. */
    .type soft_interrupt_handler, %function
soft_interrupt_handler:
    /* Save r4 to r11 and EXC_RETURN below the exception frame. An M0 stores only r0 to r7. */
    mrs r0, psp
    subs r0, #STATE_SIZE
    mov r1, r0
    stmia r1!, {r4-r7}
    mov r2, r8
    mov r3, r9
    stmia r1!, {r2, r3}
    mov r2, r10
    mov r3, r11
    stmia r1!, {r2, r3}
    mov r2, lr
    stmia r1!, {r2, r3}
#ifdef __ARM_FP
    vstmia r1, {s16-s31}
#endif
    /* Ask for the next thread, and put its EXC_RETURN in the place of ours. */
    push {r0, lr}
    bl soft_interrupt
    ldr r1, [r0, #STATE_EXC_RETURN]
    str r1, [sp, #4]
    /* Load its registers. */
    ldmia r0!, {r4-r7}
    ldmia r0!, {r2, r3}
    mov r8, r2
    mov r9, r3
    ldmia r0!, {r2, r3}
    mov r10, r2
    mov r11, r3
    adds r0, #8 /* past EXC_RETURN and the spare word */
#ifdef __ARM_FP
    vldmia r0, {s16-s31}
#endif
    /* Return through its exception frame, which follows s16 to s31. */
    adds r0, #64
    msr psp, r0
    pop {r0, pc}
    .size soft_interrupt_handler, . - soft_interrupt_handler
