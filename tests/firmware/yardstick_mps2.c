/* The yardstick's clock and wire timer on QEMU's MPS2 machines. */
#include "yardstick_mps2.h"
#include "yardstick.h"

#define CYCLE_COUNTER (*(volatile uint32_t *)0x40028018)
/* The second half of the dual timer. */
#define PACER_LOAD (*(volatile uint32_t *)0x40002020)
#define PACER_CONTROL (*(volatile uint32_t *)0x40002028)

enum { PACER_32_BITS = 1 << 1, PACER_PERIODIC = 1 << 6, PACER_RUNS = 1 << 7 };

/* Has to be shorter than the period of any timer that wakes the CPU. */
#ifndef PACER_US
#define PACER_US 500
#endif

const uint32_t clock_hz = 25000000;

/* With sleep=off, QEMU skips ahead to its next deadline when a periodic timer reloads, before that
 * timer's interrupt has woken the CPU, so that a tick is lost. It does not if another timer is due
 * sooner. The pacer is that timer, and raises no interrupt. */
void clock_start(void) {
    PACER_LOAD = clock_hz / 1000000 * PACER_US;
    PACER_CONTROL = PACER_32_BITS | PACER_PERIODIC | PACER_RUNS;
}

uint32_t clock_now(void) {
    return CYCLE_COUNTER;
}

void wire_timer_set(uint32_t ticks) {
    MPS2_TIMER1->reload = UINT32_MAX;
    MPS2_TIMER1->value = ticks ? ticks : 1;
    MPS2_TIMER1->control = MPS2_TIMER_RUNS | MPS2_TIMER_INTERRUPTS;
}

void wire_timer_cancel(void) {
    MPS2_TIMER1->control = 0;
    MPS2_TIMER1->interrupt_clear = 1;
}
