/* The timer's interrupt in a recording of version 2: which samples to take, and what each stands
 * for. */
#include "random.h"
#include "scale.h"
#include "timed.h"

#if SCFW_REAL_TIME

enum {
    /* The most time units in a period. With half more for the dither, an interval is a byte. */
    UNITS_PER_PERIOD = 84,
    /* An eighth of the ring is left out of the plan, for samples larger than the mean. */
    RING_PARTS = 8,
};

/* The item for a sample in the profiler's own code, or 0 for any other. */
static unsigned own_item(const scfw_console *console, const scfw_context *context) {
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    if (context->in_interrupt)
        return 0;
    /* A thread that preempts the console has another stack. */
    const scfw_console *printer = scfw_first_cpu(console);
    uintptr_t working_stack = printer->working_stack;
    if (working_stack >= context->sp && working_stack < (uintptr_t)context->stack.end)
        return printer->takes_application_time ? SCFW_ITEM_PROFILER
                                               : SCFW_ITEM_PROFILER_IN_IDLE_TIME;
    if (!context->thread)
        return 0;
    if (context->thread == real_time->idle_thread)
        return SCFW_ITEM_PROFILER_IN_IDLE_TIME;
    return context->thread == real_time->slice_thread ? SCFW_ITEM_PROFILER : 0;
}

static uint32_t periods_left(const scfw_console *console) {
    const scfw_sampler *sampler = &console->sampler;
    unsigned shift = console->timed->recorder.unit_shift;
    if (console->tick_limit == SCFW_NO_TICK_LIMIT)
        return SCFW_OPEN_ENDED;
    if (sampler->ticks >= console->tick_limit)
        return 0;
    uint32_t units = scfw_at_most((console->tick_limit - sampler->ticks) >> shift, UINT32_MAX);
    return units / (sampler->period >> shift);
}

/* Stores one sample for `count` that have fallen due, or counts their periods as lost. */
static void store(scfw_console *console, const scfw_context *context, uint32_t count) {
    scfw_timed *timed = console->timed;
    scfw_compact *recording = console->sampler.storage;
    uint32_t lost_before = recording->without_room;
    console->record(&console->sampler, context);
    if (recording->without_room != lost_before) {
        uint32_t periods = count * timed->weigher.weight;
        recording->without_room = lost_before + periods;
        timed->recorder.gap_periods += periods;
    }
    if (scfw_review_is_due(&timed->weigher, &timed->traffic))
        scfw_review_weight(&timed->weigher, &timed->traffic, periods_left(console));
}

/* Returns how many samples have fallen due, now that so many more periods have passed. The timer
 * keeps its rate, and the sampling slows down by letting interrupts go by. */
static uint32_t count_due_samples(scfw_timed *timed, uint32_t periods) {
    uint32_t waited = timed->recorder.periods_waited + periods;
    timed->traffic.periods += periods;
    timed->recorder.periods_waited = waited % timed->weigher.weight;
    return waited / timed->weigher.weight;
}

/* Samples that the port has dropped never get here, and show only in its count. */
static void note_dropped_samples(scfw_timed_recorder *recorder, const scfw_sampler *sampler) {
    uint32_t dropped = sampler->dropped;
    recorder->gap_periods += dropped - recorder->dropped_seen;
    recorder->dropped_seen = dropped;
}

static unsigned unit_shift_for(uint32_t period) {
    unsigned shift = 0;
    while (period >> shift > UNITS_PER_PERIOD)
        shift++;
    return shift;
}

/* Whether half a period more still fits a timer of 8, 16, 24 or 32 bits that the period fits. */
static bool can_widen_dither(uint32_t period) {
    uint32_t timer_limit = UINT8_MAX;
    while (timer_limit < period)
        timer_limit = timer_limit << 8 | UINT8_MAX;
    return period / 2 <= timer_limit - period;
}

/* Draws evenly from a whole period around the nominal one. Work that repeats as often as the
 * samples do, which at 100 Hz is common, is then met at a new phase each time. With a narrower
 * dither, neighbouring samples see the same part of it, and the margins promise too much. */
static void choose_next_period(scfw_sampler *sampler) {
    uint32_t half = sampler->period / 2;
    uint32_t offset = (uint32_t)((uint64_t)scfw_next_random(sampler) * (2 * half + 1) >> 32);
    sampler->chosen_period = sampler->period - half + offset;
}

/* How many interrupts fell due from this one on, until it was let in. */
static uint32_t periods_in_delay(const scfw_sampler *sampler, uint32_t delay) {
    uint32_t until_second = sampler->chosen_period ? sampler->chosen_period : sampler->period;
    if (delay < until_second)
        return 1;
    return 2 + (delay - until_second) / sampler->period;
}

typedef struct {
    scfw_console *console;
    const scfw_context *context;
    scfw_moment entry;
} current_interrupt;

/* All of the interrupt that other interrupts may preempt. */
static void take_sample(void *argument) {
    const current_interrupt *current = argument;
    scfw_console *console = current->console;
    scfw_sampler *sampler = &console->sampler;
    scfw_timed *timed = console->timed;
    scfw_timed_recorder *recorder = &timed->recorder;
    /* The timer may cap the period, so this has to wait until it runs. */
    if (!timed->delays.has_moment) {
        recorder->unit_shift = unit_shift_for(sampler->period);
        recorder->widens_dither = can_widen_dither(sampler->period);
    }

    uint64_t due = sampler->ticks - (uint64_t)(int64_t)current->entry.timer.counted_ahead;
    scfw_delay delay;
    scfw_measure_delay(&timed->delays, sampler, scfw_real_time_of(console), &current->entry,
                       &delay);
    recorder->sleep_ticks += delay.asleep;
    note_dropped_samples(recorder, sampler);

    uint32_t count = count_due_samples(timed, periods_in_delay(sampler, delay.masked));
    if (count > 0) {
        recorder->time = scfw_in_units(recorder, due + delay.asleep);
        recorder->late_count = delay.masked > 0 ? count : 0;
        recorder->own_item = own_item(console, current->context);
        store(console, current->context, count);
    }
    /* A timer that has not asked for a period yet may never do so, and is then not dithered. */
    if (recorder->widens_dither && sampler->dither != 0)
        choose_next_period(sampler);
    /* Here, so that sampling ends on time however late the next step is. */
    if (sampler->ticks >= console->tick_limit)
        sampler->running = false;
}

/* False if the timer cannot be read. */
static bool read_moment(const scfw_console *console, const scfw_real_time_config *real_time,
                        scfw_moment *now) {
    now->timer.since_due = 0;
    now->timer.turn = 0;
    now->timer.counted_ahead = 0;
    now->clock = real_time->clock ? real_time->clock() : 0;
    if (!real_time->ticks_since_due)
        return scfw_read_port_timer(&console->sampler, &now->timer);
    now->timer.since_due = real_time->ticks_since_due();
    return true;
}

static void count_sampling_time(scfw_console *console, const scfw_moment *entry,
                                const scfw_moment *end) {
    scfw_timed *timed = console->timed;
    uint32_t ticks = end->timer.since_due - entry->timer.since_due;
    if (end->timer.since_due < entry->timer.since_due)
        ticks += entry->timer.turn;
    timed->recorder.sampling_ticks += timed->delays.latency + ticks;
    console->sampling_time += end->clock - entry->clock;
}

static void on_interrupt(scfw_sampler *sampler, const scfw_context *context) {
    scfw_console *console = scfw_console_of(sampler);
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    current_interrupt current;
    current.console = console;
    current.context = context;
    console->timed->recorder.reads_timer = read_moment(console, real_time, &current.entry);

    if (real_time->allow_interrupts)
        real_time->allow_interrupts(take_sample, &current);
    else
        scfw_port_allow_interrupts(take_sample, &current);

    scfw_moment end;
    read_moment(console, real_time, &end);
    count_sampling_time(console, &current.entry, &end);
}

/* How many bytes the weights should let wait in the ring. */
static uint32_t usable_room(const scfw_console *console) {
    const scfw_compact *recording = console->sampler.storage;
    uint32_t size = scfw_at_most((size_t)(recording->ring_end - recording->ring), UINT32_MAX);
    uint32_t room = size - size / RING_PARTS;
    /* A group's room is free only once all of it is printed. */
    if (console->streams)
        room -= scfw_at_most(room / 2, SCFW_GROUP_BYTES);
    return room;
}

void scfw_start_timed_recorder(scfw_console *console) {
    scfw_timed *timed = console->timed;
    scfw_compact *recording = console->sampler.storage;
    timed->recorder.method = recording->method;
    recording->method = &scfw_timed_stacks;
    console->record = console->sampler.record;
    console->sampler.record = on_interrupt;

    timed->weigher.weight = 1;
    timed->weigher.streams = console->streams;
    timed->weigher.room = usable_room(console);
}

#endif
