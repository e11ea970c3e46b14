/* A clock at BOARD_CLOCK_HZ, and the interrupt mask, on QEMU's MPS2 and "virt" machines. */
#ifndef SCFW_TESTS_FIRMWARE_TEST_CLOCK_H
#define SCFW_TESTS_FIRMWARE_TEST_CLOCK_H

#include <stdint.h>

#if defined(__arm__)
#define TEST_CLOCK_ADDRESS 0x40028018 /* the FPGA's cycle counter */
#define TEST_MASK "cpsid i"
#define TEST_UNMASK "cpsie i\nisb"
#elif defined(__riscv)
#define TEST_CLOCK_ADDRESS 0x200bff8                      /* mtime */
#define TEST_MASK ".insn i 0x73, 7, x0, x8, 0x300"        /* csrci mstatus, 8 */
#define TEST_UNMASK ".insn i 0x73, 6, x0, x8, 0x300\nnop" /* csrsi mstatus, 8 */
#else
#define TEST_MASK "msr daifset, #2"
#define TEST_UNMASK "msr daifclr, #2\nisb"
#endif

__attribute__((always_inline)) static inline uint32_t test_clock(void) {
#ifdef TEST_CLOCK_ADDRESS
    return *(volatile uint32_t *)TEST_CLOCK_ADDRESS;
#else
    uint64_t time;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(time));
    return (uint32_t)time;
#endif
}

/* Inlined, so that its time belongs to its caller. QEMU is slow to read a clock, hence the pause.
 */
__attribute__((always_inline)) static inline void test_spend_us(uint32_t microseconds) {
    enum { PAUSE_TURNS = 60 };
    uint32_t start = test_clock();
    uint32_t ticks = (uint32_t)((uint64_t)microseconds * BOARD_CLOCK_HZ / 1000000);
    while (test_clock() - start < ticks) {
        for (int turn = 0; turn < PAUSE_TURNS; turn++)
            __asm__ volatile("nop");
    }
}

__attribute__((always_inline)) static inline void test_mask_interrupts(void) {
    __asm__ volatile(TEST_MASK : : : "memory");
}

__attribute__((always_inline)) static inline void test_unmask_interrupts(void) {
    __asm__ volatile(TEST_UNMASK : : : "memory");
}

#endif
