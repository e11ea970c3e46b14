/* Samples on a Cortex-M's SysTick, which it takes over. */
#include "scfw_cortex_m.h"

#include "systick.h"

#if SCFW_CORTEX_M

/* A period that is too long for the timer's 24 bits takes several equal turns. Thumb-1 cores, which
 * have the least flash and the slowest clocks, shorten it instead. Both limits leave room for the
 * dither. */
enum {
    SPLITS_PERIODS = __ARM_ARCH_ISA_THUMB == 2,
    LONGEST_PART = SYSTICK_LONGEST_TURN / 2,
    LONGEST_PERIOD = SYSTICK_LONGEST_TURN / 4 * 3,
};

static struct {
    scfw_sampler *sampler;
    uint32_t turn;          /* the length of the one that began with the last sample */
    uint32_t skipped_ticks; /* for the next sample to count */
    uint32_t turns_per_period, turns_left;
} active;

scfw_timer_reader *scfw_read_shared_systick;

static uint32_t turns_per_period(void) {
    return SPLITS_PERIODS ? active.turns_per_period : 1;
}

void scfw_systick_start(scfw_sampler *sampler, uint32_t period) {
    if (SPLITS_PERIODS) {
        active.turns_per_period = period / LONGEST_PART + 1;
        active.turns_left = active.turns_per_period;
    } else if (period > LONGEST_PERIOD) {
        period = LONGEST_PERIOD;
    }
    active.sampler = sampler;
    active.skipped_ticks = 0;
    SYSTICK->reload = period / turns_per_period() - 1;
    SYSTICK->current = 0;
    scfw_start(sampler, period, "SysTick");
    __asm__ volatile("" : : : "memory"); /* the handler must find `active` written */
    SYSTICK->control = SYSTICK_ENABLE | SYSTICK_INTERRUPT | SYSTICK_CPU_CLOCK;
}

void scfw_systick_stop(scfw_sampler *sampler) {
    SYSTICK->control = 0;
    sampler->running = false; /* scfw_stop, without the call */
}

/* Returns whether the turn that has ended was its period's last. */
static bool count_turn(void) {
    if (!SPLITS_PERIODS)
        return true;
    active.turns_left--;
    if (active.turns_left > 0)
        return false;
    active.turns_left = active.turns_per_period;
    return true;
}

/* Not static, since the handler's assembly calls it by name. */
void scfw_on_systick(const scfw_cortex_m_entry *entry);

__attribute__((used)) void scfw_on_systick(const scfw_cortex_m_entry *entry) {
    scfw_sampler *sampler = active.sampler;
    /* Outside a recording, the timer belongs to whoever has started it. */
    if (!sampler || !sampler->running)
        return;
    if (!count_turn())
        return;
    /* This is the period that has just begun, and not the one that ended: over time, the sum is
     * right. */
    active.turn = SYSTICK->reload + 1;
    uint32_t ticks = active.turn * turns_per_period() + active.skipped_ticks;
    active.skipped_ticks = 0;
    SYSTICK->reload = scfw_next_period(sampler) / turns_per_period() - 1;
    scfw_cortex_m_sample(sampler, entry, ticks);

    /* A sample that outlasts the period must not starve the firmware, so the next is skipped. */
    if (ICSR & ICSR_SYSTICK_PENDING) {
        active.skipped_ticks = SYSTICK->reload + 1;
        ICSR = ICSR_CLEAR_SYSTICK;
    }
}

SCFW_CORTEX_M_HANDLER(scfw_systick_handler, scfw_on_systick)

bool scfw_read_port_timer(const scfw_sampler *sampler, scfw_timer_reading *reading) {
    if (scfw_read_shared_systick)
        return scfw_read_shared_systick(sampler, reading);
    if (sampler != active.sampler)
        return false;
    uint32_t turn = active.turn;
    reading->since_due = turn - 1 - SYSTICK->current;
    /* The sample outlasted the turn, and a longer one has begun. */
    if (reading->since_due >= turn)
        reading->since_due = turn;
    reading->turn = turn;
    reading->counted_ahead = (int32_t)(turn * turns_per_period() - sampler->period);
    return true;
}

#endif
