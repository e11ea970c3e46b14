    .syntax unified
    .thumb
    .section .vectors, "ax"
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
    ldr r0, =stack_end - 1024
    msr psp, r0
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

    .type soft_interrupt_handler, %function
soft_interrupt_handler:
    mrs r0, psp
    subs r0, #104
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
    push {r0, lr}
    bl soft_interrupt
    ldr r1, [r0, #32]
    str r1, [sp, #4]
    ldmia r0!, {r4-r7}
    ldmia r0!, {r2, r3}
    mov r8, r2
    mov r9, r3
    ldmia r0!, {r2, r3}
    mov r10, r2
    mov r11, r3
    adds r0, #8
#ifdef __ARM_FP
    vldmia r0, {s16-s31}
#endif
    adds r0, #64
    msr psp, r0
    pop {r0, pc}
    .size soft_interrupt_handler, . - soft_interrupt_handler
