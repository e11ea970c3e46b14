/* Tells how late an interrupt is by its timer, and what that timer has missed by another clock. */
#include "timed_delay.h"

#include "scale.h"

enum {
    /* The way into the interrupt varies with caches and the interrupted instruction. Twice the
     * shortest is taken for on time, which hides only sections shorter than that way itself. */
    LATENCY_FACTOR = 2,
    /* Two readings of a counter can each be a tick off. */
    ROUNDING_TICKS = 2,
    /* The timer and the clock may differ by a 32nd, about 3%, as two RC oscillators can. */
    DRIFT_PARTS = 32,
};

static bool is_late(const scfw_delay_meter *meter, uint32_t since_due) {
    return since_due - meter->latency > meter->latency * (LATENCY_FACTOR - 1) + ROUNDING_TICKS;
}

/* Ticks of the timer by which two spans that are really equal can differ, apart from drift. */
static uint32_t reading_error(const scfw_delay_meter *meter, uint32_t timer_hz, uint32_t clock_hz) {
    uint32_t clock_tick = timer_hz / clock_hz + 1;
    return ROUNDING_TICKS * clock_tick + meter->latency;
}

/* A timer that starts again by itself loses whole turns while its interrupt is masked. Sleep
 * seldom comes to that by chance, and to 0 if it does not. */
static uint32_t whole_turns(uint64_t missed, uint32_t turn, uint32_t error) {
    uint32_t padded = scfw_at_most(missed + error, UINT32_MAX);
    uint32_t excess = padded % turn;
    return excess <= 2 * error ? padded - excess : 0;
}

/* Sorts the time by which the clock has outrun the timer into delay->masked and delay->asleep. */
static void compare_with_clock(const scfw_delay_meter *meter, uint32_t timer_hz,
                               const scfw_real_time_config *real_time, const scfw_moment *now,
                               uint32_t timer_span, scfw_delay *delay) {
    bool may_have_lost_turns = delay->masked > 0 && now->timer.turn > 0;
    if (!may_have_lost_turns && !real_time->clock_runs_in_sleep)
        return;
    uint64_t clock_span = scfw_scale(now->clock - meter->last_clock, timer_hz, real_time->clock_hz);
    uint32_t error = reading_error(meter, timer_hz, real_time->clock_hz) + timer_span / DRIFT_PARTS;
    if (clock_span <= (uint64_t)timer_span + error)
        return;

    uint64_t missed = clock_span - timer_span;
    uint32_t lost_turns = may_have_lost_turns ? whole_turns(missed, now->timer.turn, error) : 0;
    if (lost_turns > 0)
        delay->masked += lost_turns;
    else if (real_time->clock_runs_in_sleep)
        delay->asleep = missed;
}

/* The low half of the recording's time. */
static uint32_t timer_time(const scfw_sampler *sampler, const scfw_moment *now) {
    return (uint32_t)sampler->ticks - (uint32_t)now->timer.counted_ahead + now->timer.since_due;
}

void scfw_measure_delay(scfw_delay_meter *meter, scfw_sampler *sampler,
                        const scfw_real_time_config *real_time, const scfw_moment *now,
                        scfw_delay *delay) {
    uint32_t since_due = now->timer.since_due;
    if (!meter->has_moment || since_due < meter->latency)
        meter->latency = since_due;
    uint32_t seen_by_timer = is_late(meter, since_due) ? since_due - meter->latency : 0;
    delay->masked = seen_by_timer;
    delay->asleep = 0;

    if (real_time->clock && meter->has_moment) {
        uint32_t timer_span = timer_time(sampler, now) - meter->last_timer;
        compare_with_clock(meter, sampler->config->clock_hz, real_time, now, timer_span, delay);
    }
    uint32_t lost_turns = delay->masked - seen_by_timer;
    sampler->ticks += lost_turns + delay->asleep;

    meter->longest = scfw_at_least(meter->longest, since_due + lost_turns);
    meter->has_moment = true;
    meter->last_timer = timer_time(sampler, now);
    meter->last_clock = now->clock;
}
