/* Masks the calling CPU's interrupts for a moment. The two calls may nest. */
#ifndef SCFW_TARGET_SRC_INTERRUPT_MASK_H
#define SCFW_TARGET_SRC_INTERRUPT_MASK_H

#include "stack.h"

/* CSR instructions are spelled as in port_riscv.c. mstatus is number 0x300. */
enum { SCFW_RISCV_INTERRUPTS_ON = 1 << 3 };

/* Returns what scfw_restore_interrupts needs. */
static inline uintptr_t scfw_mask_interrupts(void) {
    uintptr_t before = 0;
#if SCFW_CORTEX_M
    __asm__ volatile("mrs %0, primask\ncpsid i" : "=r"(before) : : "memory");
#elif defined(__riscv)
    __asm__ volatile(".insn i 0x73, 3, %0, %1, 0x300" /* csrrc before, mstatus, bit */
                     : "=r"(before)
                     : "r"(SCFW_RISCV_INTERRUPTS_ON)
                     : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, daif\nmsr daifset, #3" : "=r"(before) : : "memory"); /* IRQ, FIQ */
#endif
    return before;
}

static inline void scfw_restore_interrupts(uintptr_t before) {
#if SCFW_CORTEX_M
    __asm__ volatile("msr primask, %0" : : "r"(before) : "memory");
#elif defined(__riscv)
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" /* csrs mstatus, bit */
                     :
                     : "r"(before & SCFW_RISCV_INTERRUPTS_ON)
                     : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("msr daif, %0" : : "r"(before) : "memory");
#else
    (void)before;
#endif
}

#endif
