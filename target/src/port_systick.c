#include "scfw_cortex_m.h"

#include "stack.h"

#if SCFW_THUMB

typedef struct {
    uint32_t control, reload, current;
} systick_registers;

#define SYSTICK ((volatile systick_registers *)0xe000e010)

#define ICSR (*(volatile uint32_t *)0xe000ed04)

enum { RUN_FROM_CPU_CLOCK_WITH_INTERRUPT = 7, CLEAR_PENDING = 1 << 25, IS_PENDING = 1 << 26 };

/* With its dither, this still fits the timer's 24 bits. */
enum { LONGEST_PERIOD = 3 << 22 };

static scfw_sampler *volatile active;

void scfw_systick_start(scfw_sampler *sampler, uint32_t period) {
    if (period > LONGEST_PERIOD)
        period = LONGEST_PERIOD;
    active = sampler;
    scfw_start(sampler, period, "SysTick");
    SYSTICK->reload = period - 1;
    SYSTICK->current = 0;
    SYSTICK->control = RUN_FROM_CPU_CLOCK_WITH_INTERRUPT;
}

void scfw_systick_stop(scfw_sampler *sampler) {
    SYSTICK->control = 0;
    sampler->running = false;
}

void scfw_on_systick(const scfw_cortex_m_entry *entry);

__attribute__((used)) void scfw_on_systick(const scfw_cortex_m_entry *entry) {
    scfw_sampler *sampler = active;
    uint32_t ticks = SYSTICK->reload + 1;
    SYSTICK->reload = scfw_next_period(sampler) - 1;
    scfw_cortex_m_sample(sampler, entry, ticks);
    /* A sample that outlasts the period must not starve the firmware. */
    if (ICSR & IS_PENDING) {
        sampler->ticks += ticks;
        SYSTICK->current = 0;
        ICSR = CLEAR_PENDING;
    }
}

SCFW_CORTEX_M_HANDLER(scfw_systick_handler, scfw_on_systick)

#endif
