/* Samples on AArch64's virtual timer. */
#include "scfw_aarch64.h"

#include "port.h"

#ifdef __aarch64__

/* Values of CNTV_CTL_EL0. */
enum { TIMER_OFF = 0, TIMER_ON = 1 };

/* The port knows a sampler that it drives by this very string. */
static const char clock_name[] = "CNTV";

static void set_control(uint64_t control) {
    __asm__ volatile("msr cntv_ctl_el0, %0\n"
                     "isb" /* takes effect before the next instruction */
                     :
                     : "r"(control)
                     : "memory");
}

static uint64_t read_time(void) {
    uint64_t time;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(time));
    return time;
}

static uint64_t read_due_time(void) {
    uint64_t due;
    __asm__ volatile("mrs %0, cntv_cval_el0" : "=r"(due));
    return due;
}

/* Sets the next interrupt to a period after `start`, or to as many periods as reach the future. */
static void set_next_interrupt(scfw_sampler *sampler, uint64_t start) {
    uint64_t due = scfw_next_due_time(sampler, start, read_time());
    __asm__ volatile("msr cntv_cval_el0, %0\nisb" : : "r"(due) : "memory");
}

void scfw_aarch64_start(scfw_sampler *sampler, uint32_t period) {
    uint64_t now = read_time();
    scfw_start(sampler, period, clock_name);
    sampler->last_due = (uint32_t)now;
    set_next_interrupt(sampler, now);
    set_control(TIMER_ON);
}

void scfw_aarch64_stop(scfw_sampler *sampler) {
    set_control(TIMER_OFF);
    scfw_stop(sampler);
}

void scfw_aarch64_timer_interrupt(scfw_sampler *sampler, uintptr_t pc, uintptr_t sp, uintptr_t x29,
                                  uintptr_t x30) {
    /* Outside a recording, nothing else would ever clear the interrupt. */
    if (!sampler->running) {
        set_control(TIMER_OFF);
        return;
    }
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
    uint64_t due = read_due_time();
    uint32_t ticks = (uint32_t)due - sampler->last_due;
    sampler->last_due = (uint32_t)due;
    set_next_interrupt(sampler, due);
    scfw_sample(sampler, &context, ticks);

    /* A sample that outlasts the period must not starve the firmware. */
    uint64_t now = read_time();
    if (now >= read_due_time())
        set_next_interrupt(sampler, now);
}

bool scfw_read_port_timer(const scfw_sampler *sampler, scfw_timer_reading *reading) {
    if (sampler->clock_name != clock_name)
        return false;
    reading->since_due = (uint32_t)read_time() - sampler->last_due;
    return true;
}

void scfw_aarch64_allow_interrupts(scfw_scan *scan, void *argument) {
    set_control(TIMER_OFF);
    __asm__ volatile("msr daifclr, #2" : : : "memory"); /* unmasks IRQs */
    scan(argument);
    __asm__ volatile("msr daifset, #2" : : : "memory");
    set_control(TIMER_ON);
}

#endif
