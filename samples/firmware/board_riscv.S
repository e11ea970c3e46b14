#if __riscv_xlen == 64
#define SAVE sd
#define LOAD ld
#define WORD 8
#else
#define SAVE sw
#define LOAD lw
#define WORD 4
#endif
#define REGISTERS 1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
#define SOFT_BIT 8
#define ENABLE_BIT 8

    .option arch, +zicsr
    .section .vectors, "ax"
    .global reset
    .type reset, @function
reset:
    la sp, stack_end
    la t0, vectors + 1
    csrw mtvec, t0
    csrs mie, SOFT_BIT
    csrs mstatus, ENABLE_BIT
    li s0, 0
    call start
1:  j 1b
    .size reset, . - reset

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
    .option pop

    .type soft_interrupt_handler, @function
soft_interrupt_handler:
    addi sp, sp, -32 * WORD
    .irp n, REGISTERS
    SAVE x\n, \n * WORD(sp)
    .endr
    csrr t0, mepc
    SAVE t0, 0(sp)
    li t0, 0x2000000
    sw zero, 0(t0)
    mv a0, sp
    li s0, 0
    csrc mie, SOFT_BIT
    csrs mstatus, ENABLE_BIT
    call soft_interrupt
    csrc mstatus, ENABLE_BIT
    csrs mie, SOFT_BIT
    mv sp, a0
    LOAD t0, 0(sp)
    csrw mepc, t0
    li t0, 0x1880 /* return to machine mode, with interrupts on */
    csrs mstatus, t0
    .irp n, REGISTERS
    LOAD x\n, \n * WORD(sp)
    .endr
    addi sp, sp, 32 * WORD
    mret
    .size soft_interrupt_handler, . - soft_interrupt_handler
