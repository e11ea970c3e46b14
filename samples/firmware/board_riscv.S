/* The reset, the vectors and the thread switch for RISC-V. */
#if __riscv_xlen == 64
#define SAVE sd
#define LOAD ld
#define WORD 8
#else
#define SAVE sw
#define LOAD lw
#define WORD 4
#endif
/* All but zero, sp, gp and tp. */
#define REGISTERS 1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define SOFT_BIT (1 << 3)   /* of mie */
#define ENABLE_BIT (1 << 3) /* of mstatus */
#define RETURN_TO_MACHINE_MODE (3 << 11) /* mstatus.MPP */
#define RETURN_ENABLED (1 << 7)          /* mstatus.MPIE */
#define SOFT_INTERRUPT_PENDING 0x2000000

    .option arch, +zicsr
    .section .vectors, "ax"
    .global reset
    .type reset, @function
reset:
    la sp, stack_end
    /* The 1 selects a vector for each interrupt. */
    la t0, vectors + 1
    csrw mtvec, t0
    csrs mie, SOFT_BIT
    csrs mstatus, ENABLE_BIT
    /* A frame pointer of 0 ends the call stack. */
    li s0, 0
    call start
1:  j 1b
    .size reset, . - reset

/* Four bytes for each cause: 3 is the soft interrupt, 7 the timer, and 11 the devices. */
    .option push
    .option norvc
    .balign 64
vectors:
    .rept 3
    j .
    .endr
    j soft_interrupt_handler
    .rept 3
    j .
    .endr
    j scfw_riscv_timer_handler
    .rept 3
    j .
    .endr
    j external_interrupt_handler
    .option pop

/* For firmware that enables no device's interrupt. */
    .weak external_interrupt_handler
external_interrupt_handler:
    j .

    .type soft_interrupt_handler, @function
soft_interrupt_handler:
    /* Save the thread's state on its stack: the PC, then each xN in word N. */
    addi sp, sp, -32 * WORD
    .irp n, REGISTERS
    SAVE x\n, \n * WORD(sp)
    .endr
    csrr t0, mepc
    SAVE t0, 0(sp)
    /* Acknowledge the interrupt. */
    li t0, SOFT_INTERRUPT_PENDING
    sw zero, 0(t0)
    /* Ask for the next thread, and meanwhile let only the timer interrupt. */
    mv a0, sp
    li s0, 0
    csrc mie, SOFT_BIT
    csrs mstatus, ENABLE_BIT
    call soft_interrupt
    csrc mstatus, ENABLE_BIT
    csrs mie, SOFT_BIT
    /* Load its state, and return to it. */
    mv sp, a0
    LOAD t0, 0(sp)
    csrw mepc, t0
    li t0, RETURN_TO_MACHINE_MODE | RETURN_ENABLED
    csrs mstatus, t0
    .irp n, REGISTERS
    LOAD x\n, \n * WORD(sp)
    .endr
    addi sp, sp, 32 * WORD
    mret
    .size soft_interrupt_handler, . - soft_interrupt_handler
