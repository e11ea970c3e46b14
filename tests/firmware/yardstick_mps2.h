/* The two plain timers of QEMU's MPS2 machines. They count down, and interrupt at zero. */
#ifndef SCFW_TESTS_FIRMWARE_YARDSTICK_MPS2_H
#define SCFW_TESTS_FIRMWARE_YARDSTICK_MPS2_H

#include <stdint.h>

typedef struct {
    volatile uint32_t control, value, reload, interrupt_clear;
} mps2_timer;

#define MPS2_TIMER0 ((mps2_timer *)0x40000000)
#define MPS2_TIMER1 ((mps2_timer *)0x40001000)

enum { MPS2_TIMER0_INTERRUPT = 8, MPS2_TIMER1_INTERRUPT = 9 };
enum { MPS2_TIMER_RUNS = 1 << 0, MPS2_TIMER_INTERRUPTS = 1 << 3 };

#endif
