#include "scfw_cortex_m.h"

#include "stack.h"

#if SCFW_THUMB

typedef struct {
    uint32_t control, reload, current;
} systick_registers;

#define SYSTICK ((volatile systick_registers *)0xe000e010)

enum { RUN_FROM_CPU_CLOCK_WITH_INTERRUPT = 7 };

static scfw_sampler *volatile active;

void scfw_systick_start(scfw_sampler *sampler, uint32_t period) {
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
}

SCFW_CORTEX_M_HANDLER(scfw_systick_handler, scfw_on_systick)

#endif
