/* Samples on a Cortex-M's SysTick. */
#include "scfw_cortex_m.h"

#include "port.h"

#if SCFW_CORTEX_M

typedef struct {
    uint32_t control;
    uint32_t reload;  /* the next period, less 1 */
    uint32_t current; /* a write starts that period at once */
} systick_registers;

#define SYSTICK ((volatile systick_registers *)0xe000e010)
enum { CONTROL_ENABLE = 1 << 0, CONTROL_INTERRUPT = 1 << 1, CONTROL_CPU_CLOCK = 1 << 2 };

/* The interrupt control and state register. */
#define ICSR (*(volatile uint32_t *)0xe000ed04)
enum { ICSR_CLEAR_SYSTICK = 1 << 25, ICSR_SYSTICK_PENDING = 1 << 26 };

/* Three quarters of the timer's 24 bits, which leaves room for the dither. */
enum { LONGEST_PERIOD = (1 << 24) / 4 * 3 };

static volatile struct {
    scfw_sampler *sampler;
    uint32_t period; /* the one that began with the last interrupt */
} active;

void scfw_systick_start(scfw_sampler *sampler, uint32_t period) {
    if (period > LONGEST_PERIOD)
        period = LONGEST_PERIOD;
    active.sampler = sampler;
    scfw_start(sampler, period, "SysTick");
    SYSTICK->reload = period - 1;
    SYSTICK->current = 0;
    SYSTICK->control = CONTROL_ENABLE | CONTROL_INTERRUPT | CONTROL_CPU_CLOCK;
}

void scfw_systick_stop(scfw_sampler *sampler) {
    SYSTICK->control = 0;
    sampler->running = false; /* scfw_stop, without the call */
}

/* Not static, since the handler's assembly calls it by name. */
void scfw_on_systick(const scfw_cortex_m_entry *entry);

__attribute__((used)) void scfw_on_systick(const scfw_cortex_m_entry *entry) {
    scfw_sampler *sampler = active.sampler;
    /* This is the period that has just begun, and not the one that ended: over time, the sum is
     * right. */
    uint32_t ticks = SYSTICK->reload + 1;
    active.period = ticks;
    SYSTICK->reload = scfw_next_period(sampler) - 1;
    scfw_cortex_m_sample(sampler, entry, ticks);

    /* A sample that outlasts the period must not starve the firmware, so the next is skipped. */
    if (ICSR & ICSR_SYSTICK_PENDING) {
        sampler->ticks += SYSTICK->reload + 1;
        ICSR = ICSR_CLEAR_SYSTICK;
    }
}

SCFW_CORTEX_M_HANDLER(scfw_systick_handler, scfw_on_systick)

bool scfw_read_port_timer(const scfw_sampler *sampler, scfw_timer_reading *reading) {
    if (sampler != active.sampler)
        return false;
    uint32_t period = active.period;
    reading->since_due = period - 1 - SYSTICK->current;
    /* The sample outlasted the period, and a longer one has begun. */
    if (reading->since_due >= period)
        reading->since_due = period;
    reading->turn = period;
    reading->counted_ahead = (int32_t)(period - sampler->period);
    return true;
}

#endif
