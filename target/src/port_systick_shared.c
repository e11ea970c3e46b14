/* Samples on a SysTick that also gives the firmware its tick.
 *
 * Sampling on those ticks would miss all work that starts on one and ends before the next. So a
 * sample has an interrupt of its own: one turn is cut short to end at the sample, and the next to
 * end at the tick. The reload register is left at the firmware's value, so that masked interrupts
 * lose no more ticks than they would without the sampler.
 *
 * Times are in SysTick's ticks since the start, modulo 2^32. */
#include "scfw_cortex_m.h"

#include "interrupt_mask.h"
#include "systick.h"

#if SCFW_CORTEX_M

/* In SysTick's ticks, each of which is at least a cycle. */
enum {
    /* More than it takes to cut a turn, which is some 60 instructions at -O0. */
    CUTTING_TICKS = 256,
    /* Outlasts the few instructions until the reload register is put back. */
    SHORTEST_TURN = 64,
    /* With less between the firmware's ticks, too many samples would fall on those. */
    SHORTEST_SHARED_TURN = 4 * CUTTING_TICKS,
};

static volatile struct {
    scfw_sampler *sampler;            /* NULL once SysTick is the firmware's alone */
    uint32_t old_control, old_reload; /* to put back if the firmware has no tick */
    bool has_tick;
    bool is_stopping;  /* there is nothing left to do but get back in step with the ticks */
    uint32_t turn;     /* the length of a whole one: the firmware's period */
    uint32_t turn_end; /* of the first turn whose interrupt has not begun */
    uint32_t tick_due, sample_due;
} shared;

static bool is_before(uint32_t time, uint32_t other) {
    return (int32_t)(time - other) < 0;
}

/* The counter is at 0 for one tick between turns. A slow clock makes that long enough to meet. */
static uint32_t ticks_left_in_turn(void) {
    uint32_t left = SYSTICK->current;
    return left > 0 ? left : shared.turn;
}

static uint32_t read_time(void) {
    uint32_t left = ticks_left_in_turn();
    if (!(ICSR & ICSR_SYSTICK_PENDING))
        return shared.turn_end - left;
    /* The turn has ended, perhaps only after the first reading. */
    return shared.turn_end + shared.turn - ticks_left_in_turn();
}

/* Starts the counter again, and returns what it had come down to. No instruction both reads and
 * writes it, so the time between the two is taken to be that between two reads. In assembly, so
 * that the accesses are equally far apart. */
static uint32_t restart_counter(void) {
    uint32_t first;
    uint32_t second;
    __asm__ volatile("ldr %0, [%2]\n"
                     "ldr %1, [%2]\n"
                     "str %1, [%2]\n"
                     : "=&l"(first), "=&l"(second)
                     : "l"(&SYSTICK->current)
                     : "memory");
    return second - (first - second);
}

/* Ends this turn just after `due`, unless it ends within `slack` of that anyway. With interrupts
 * masked. */
static void cut_turn(uint32_t due, uint32_t slack) {
    uint32_t left = SYSTICK->current;
    if (left < CUTTING_TICKS || (ICSR & ICSR_SYSTICK_PENDING))
        return;
    uint32_t now = shared.turn_end - left;
    uint32_t length = is_before(due, now + SHORTEST_TURN) ? SHORTEST_TURN : due - now;
    if (length + slack >= left)
        return;

    SYSTICK->reload = length - 1;
    shared.turn_end += length - restart_counter();
    while (SYSTICK->current == 0) { /* until it has taken the short length */
    }
    SYSTICK->reload = shared.turn - 1;
}

static bool is_sampling(void) {
    return !shared.is_stopping && shared.sampler->running;
}

static void plan_next_interrupt(void) {
    uintptr_t mask = scfw_mask_interrupts();
    uint32_t due = shared.has_tick ? shared.tick_due : shared.turn_end;
    if (is_sampling() && is_before(shared.sample_due, due))
        cut_turn(shared.sample_due, 0);
    else
        cut_turn(due, CUTTING_TICKS); /* a cut leaves the ticks late by less than that */
    scfw_restore_interrupts(mask);
}

/* Counting from the last due time keeps masked time from shifting the samples after it. */
static void plan_sample(scfw_sampler *sampler) {
    uint32_t due = shared.sample_due + scfw_next_period(sampler);
    uint32_t now = read_time();
    while (!is_before(now, due) && sampler->period > 0)
        due += sampler->period;
    shared.sample_due = due;
}

static void take_sample(scfw_sampler *sampler, const scfw_cortex_m_entry *entry) {
    uint32_t ticks = shared.sample_due - sampler->last_due;
    sampler->last_due = shared.sample_due;
    scfw_cortex_m_sample(sampler, entry, ticks);
    plan_sample(sampler);
}

/* Firmware sets SysTick up again when it changes the CPU's clock. `now` is the end of its first
 * new turn. */
static void follow_new_period(uint32_t now) {
    uint32_t turn = SYSTICK->reload + 1;
    if (turn == shared.turn)
        return;
    shared.turn = turn;
    shared.tick_due = now;
    shared.has_tick = true;
}

static bool is_in_step_with_ticks(uint32_t turn_start) {
    int32_t lateness = (int32_t)(turn_start - shared.tick_due);
    return lateness >= 0 && lateness <= CUTTING_TICKS;
}

void scfw_on_shared_systick(const scfw_cortex_m_entry *entry, void (*tick)(void)) {
    scfw_sampler *sampler = shared.sampler;
    if (!sampler) {
        tick();
        return;
    }
    uint32_t turn_start = shared.turn_end;
    follow_new_period(turn_start);
    shared.turn_end = turn_start + shared.turn;

    if (is_sampling() && !is_before(read_time(), shared.sample_due))
        take_sample(sampler, entry);
    if (shared.has_tick && !is_before(read_time(), shared.tick_due)) {
        if (shared.is_stopping && is_in_step_with_ticks(turn_start))
            shared.sampler = NULL;
        shared.tick_due += shared.turn;
        tick();
    }
    if (shared.sampler)
        plan_next_interrupt();
}

static bool read_timer(const scfw_sampler *sampler, scfw_timer_reading *reading) {
    if (sampler != shared.sampler)
        return false;
    reading->since_due = read_time() - sampler->last_due;
    reading->turn = shared.turn;
    return true;
}

/* Learns the firmware's period and phase, or starts a SysTick that it does not use. */
static void join_firmware(void) {
    const uint32_t ticking = SYSTICK_ENABLE | SYSTICK_INTERRUPT;
    shared.old_control = SYSTICK->control;
    shared.old_reload = SYSTICK->reload;
    shared.has_tick = (shared.old_control & ticking) == ticking;
    if (!shared.has_tick) {
        SYSTICK->reload = SYSTICK_LONGEST_TURN - 1;
        SYSTICK->current = 0;
        SYSTICK->control = ticking | SYSTICK_CPU_CLOCK;
    }
    shared.turn = SYSTICK->reload + 1;
    shared.turn_end = 0;
    shared.tick_due = 0;
}

void scfw_shared_systick_start(scfw_sampler *sampler, uint32_t period) {
    uintptr_t mask = scfw_mask_interrupts();
    /* Just after a stop, the times of the last recording still hold. */
    if (!shared.sampler)
        join_firmware();
    shared.sampler = sampler;
    shared.is_stopping = false;
    scfw_read_shared_systick = read_timer;
    /* The second name makes the host warn. */
    scfw_start(sampler, period, shared.turn >= SHORTEST_SHARED_TURN ? "SysTick" : "kernel tick");
    sampler->last_due = read_time();
    shared.sample_due = sampler->last_due;
    plan_sample(sampler);
    plan_next_interrupt();
    scfw_restore_interrupts(mask);
}

void scfw_shared_systick_stop(scfw_sampler *sampler) {
    uintptr_t mask = scfw_mask_interrupts();
    scfw_stop(sampler);
    scfw_read_shared_systick = NULL;
    shared.is_stopping = true;
    if (shared.sampler && !shared.has_tick) {
        SYSTICK->control = shared.old_control;
        SYSTICK->reload = shared.old_reload;
        SYSTICK->current = 0;
        ICSR = ICSR_CLEAR_SYSTICK;
        shared.sampler = NULL;
    }
    scfw_restore_interrupts(mask);
}

#endif
