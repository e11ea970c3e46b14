/* Samples on AArch64's virtual timer. */
#include "scfw_aarch64.h"

#ifdef __aarch64__

/* Values of CNTV_CTL_EL0. */
enum { TIMER_OFF = 0, TIMER_ON = 1 };

static void set_timer(uint64_t control, uint64_t ticks) {
    __asm__ volatile("msr cntv_tval_el0, %0\n" /* due this many ticks from now */
                     "msr cntv_ctl_el0, %1\n"
                     "isb" /* takes effect before the next instruction */
                     :
                     : "r"(ticks), "r"(control)
                     : "memory");
}

/* Negative once the interrupt is overdue. */
static int32_t ticks_until_due(void) {
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntv_tval_el0" : "=r"(ticks));
    return (int32_t)ticks;
}

/* Returns the new period plus how late the last one ended: over time, the sum is right. */
static uint32_t set_next_interrupt(scfw_sampler *sampler) {
    uint32_t period = scfw_next_period(sampler);
    uint32_t late = (uint32_t)-ticks_until_due();
    set_timer(TIMER_ON, period);
    return period + late;
}

void scfw_aarch64_start(scfw_sampler *sampler, uint32_t period) {
    scfw_start(sampler, period, "CNTV");
    set_timer(TIMER_ON, period);
}

void scfw_aarch64_stop(scfw_sampler *sampler) {
    set_timer(TIMER_OFF, 0);
    scfw_stop(sampler);
}

void scfw_aarch64_timer_interrupt(scfw_sampler *sampler, uintptr_t pc, uintptr_t sp, uintptr_t x29,
                                  uintptr_t x30) {
    /* Every field is named, since leaving some to be zeroed may call memset. */
    scfw_context context = {
        .pc = pc,
        .link = x30,
        .sp = sp,
        .frame = x29,
        .second_link = 0,
        .in_interrupt = false,
        .thread = NULL,
        .thread_name = NULL,
        .stack = {.start = NULL, .end = NULL},
    };
    uint32_t ticks = set_next_interrupt(sampler);
    scfw_sample(sampler, &context, ticks);

    /* A sample that outlasts the period must not starve the firmware. */
    if (sampler->running && ticks_until_due() <= 0)
        sampler->ticks += set_next_interrupt(sampler);
}

#endif
