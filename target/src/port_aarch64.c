#include "scfw_aarch64.h"

#ifdef __aarch64__

static void set_timer(uint64_t control, uint64_t ticks) {
    __asm__ volatile("msr cntv_tval_el0, %0\nmsr cntv_ctl_el0, %1\nisb"
                     :
                     : "r"(ticks), "r"(control)
                     : "memory");
}

static int32_t ticks_until_due(void) {
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntv_tval_el0" : "=r"(ticks));
    return (int32_t)ticks;
}

/* Returns the new period plus how late the last one ended: over time, the sum is right. */
static uint32_t set_next_interrupt(scfw_sampler *sampler) {
    uint32_t period = scfw_next_period(sampler), late = (uint32_t)-ticks_until_due();
    set_timer(1, period);
    return period + late;
}

void scfw_aarch64_start(scfw_sampler *sampler, uint32_t period) {
    scfw_start(sampler, period, "CNTV");
    set_timer(1, period);
}

void scfw_aarch64_stop(scfw_sampler *sampler) {
    set_timer(0, 0);
    scfw_stop(sampler);
}

void scfw_aarch64_timer_interrupt(scfw_sampler *sampler, uintptr_t pc, uintptr_t sp, uintptr_t x29,
                                  uintptr_t x30) {
    scfw_context context = {pc, x30, sp, x29, 0, false, NULL, NULL, {NULL, NULL}};
    scfw_sample(sampler, &context, set_next_interrupt(sampler));
    /* A sample that outlasts the period must not starve the firmware. */
    if (sampler->running && ticks_until_due() <= 0)
        sampler->ticks += set_next_interrupt(sampler);
}

#endif
