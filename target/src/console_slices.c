/* Decides when the console's steps run: in idle time, and where that is too little, in slices that
 * are short and far apart. */
#include "scale.h"
#include "timed.h"

#if SCFW_REAL_TIME

enum {
    /* With its last step, the kernel's switches, the UART's interrupts and a sample, a slice then
     * delays a thread by less than 200 us at 16 million instructions a second. At 50 it did not. */
    DEFAULT_SLICE_US = 30,
    /* About 1,500 instructions on the slowest CPUs, for a timeout and two thread switches. */
    DEFAULT_SWITCH_US = 100,
    /* Leaves half a percent, of the three that we aim for, to a UART driver's interrupts. */
    DEFAULT_CPU_PERMILLE = 25,
    PERMILLE = 1000,

    /* How often the steps look for new samples. A group takes 32 ms to fill even at 1 kHz. */
    POLL_MS = 20,
    /* How often it is checked that they get time: more than two polls apart. */
    WATCH_MS = 50,
    /* Fewer steps than this between two checks print less than slices would. */
    ENOUGH_STEPS = 32,

    /* A UART without a FIFO takes one byte for the wire, and one to follow it. */
    FEWEST_SENDS = 2,
    /* A slice tries one more send after this many that ended in time. Each try may wait for the
     * UART, so fewer would make long slices common; more would be slow to use a fast driver. */
    QUICK_SLICES_PER_TRY = 16,

    /* At a rate so high that samples alone exceed the budget, slices keep a quarter of it. */
    SAMPLING_PER_SLICE_TIME = 3,
    SHORTEST_REST_MS = 2,
    /* A slice that was preempted for long looks costly, but must not silence the console. */
    LONGEST_REST_MS = 1000,
};

static uint32_t or_default(uint32_t value, uint32_t default_value) {
    return value ? value : default_value;
}

static uint32_t ticks_per_ms(const scfw_real_time_config *real_time) {
    return scfw_at_least(real_time->clock_hz / SCFW_MS_PER_SECOND, 1);
}

static uint32_t ticks_of_us(const scfw_real_time_config *real_time, uint32_t microseconds) {
    return (uint32_t)scfw_scale(microseconds, ticks_per_ms(real_time), SCFW_US_PER_MS);
}

uint32_t scfw_console_step(scfw_console *console) {
    scfw_begin_work(console, SCFW_IDLE_TIME, __builtin_frame_address(0));
    scfw_step_result result = scfw_do_step(console);
    scfw_end_work(console);
    if (result != SCFW_NOTHING_TO_DO) {
        console->idle_steps++;
        return 0;
    }
    console->idle_steps += ENOUGH_STEPS;
    return console->is_active ? POLL_MS * SCFW_US_PER_MS : SCFW_UNTIL_COMMAND;
}

static void start_waiting(scfw_console *console, uint32_t now, uint32_t ticks) {
    console->idle_steps_seen = console->idle_steps;
    console->wait_start = now;
    console->wait_length = ticks;
    console->is_waiting = true;
}

static bool has_waited(const scfw_console *console, uint32_t now) {
    return now - console->wait_start >= console->wait_length;
}

uint32_t scfw_console_until_slice(scfw_console *console) {
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    if (!real_time->clock || !scfw_has_work(console)) {
        console->is_waiting = false;
        return SCFW_UNTIL_COMMAND;
    }
    uint32_t now = real_time->clock();
    if (console->is_waiting && has_waited(console, now)) {
        if (console->idle_steps - console->idle_steps_seen < ENOUGH_STEPS)
            return 0;
        console->is_waiting = false;
    }
    if (!console->is_waiting)
        start_waiting(console, now, WATCH_MS * ticks_per_ms(real_time));

    uint32_t ticks_left = console->wait_length - (now - console->wait_start);
    /* A slice on another CPU may have started a shorter wait meanwhile. */
    if (SCFW_SMP && (ticks_left == 0 || ticks_left > console->wait_length))
        ticks_left = 1;
    uint32_t ms_left = (ticks_left - 1) / ticks_per_ms(real_time) + 1;
    return ms_left * SCFW_US_PER_MS;
}

/* The ticks after which a slice of that length, and the samples since the one before, have kept
 * within the budget. */
static uint32_t rest_after(scfw_console *console, uint32_t slice_ticks) {
    const scfw_real_time_config *real_time = console->real_time;
    uint32_t switch_us = or_default(real_time->switch_us, DEFAULT_SWITCH_US);
    uint32_t cost = slice_ticks + ticks_of_us(real_time, switch_us);
    uint32_t sampling_time = console->sampling_time;
    cost +=
        scfw_at_most(sampling_time - console->sampling_time_seen, cost * SAMPLING_PER_SLICE_TIME);
    console->sampling_time_seen = sampling_time;

    uint32_t permille = or_default(real_time->cpu_permille, DEFAULT_CPU_PERMILLE);
    uint64_t rest = scfw_scale(cost, PERMILLE, permille);
    uint32_t millisecond = ticks_per_ms(real_time);
    return scfw_at_least(scfw_at_most(rest, LONGEST_REST_MS * millisecond),
                         SHORTEST_REST_MS * millisecond);
}

/* A polled UART takes a byte or two at once, and makes the next wait. So slices learn how many
 * sends they can make without that. */
static void adapt_sends(scfw_console *console, uint32_t slice_ticks, uint32_t limit) {
    bool has_waited_for_uart = slice_ticks > limit + limit / 2;
    if (has_waited_for_uart) {
        console->quick_slices = 0;
        if (console->more_sends > 0)
            console->more_sends--;
        return;
    }
    console->quick_slices++;
    if (console->quick_slices == QUICK_SLICES_PER_TRY) {
        console->quick_slices = 0;
        if (console->more_sends < UINT8_MAX)
            console->more_sends++;
    }
}

void scfw_console_slice(scfw_console *console) {
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    if (!real_time->clock)
        return;
    scfw_begin_work(console, SCFW_APPLICATION_TIME, __builtin_frame_address(0));
    uint32_t limit = ticks_of_us(real_time, or_default(real_time->slice_us, DEFAULT_SLICE_US));
    uint32_t longest_step =
        or_default(ticks_of_us(real_time, real_time->longest_step_us), UINT32_MAX);
    unsigned most_sends = FEWEST_SENDS + console->more_sends;
    unsigned sends = 0;
    uint32_t length = 0;
    uint32_t now = real_time->clock();
    scfw_step_result result;
    do {
        uint32_t before = now;
        if (console->unsent_size > 0)
            sends++;
        result = scfw_do_step(console);
        now = real_time->clock();
        length += scfw_at_most(now - before, longest_step);
    } while (result == SCFW_WORKED && length < limit && sends < most_sends);
    if (sends == most_sends)
        adapt_sends(console, length, limit);

    uint32_t rest = rest_after(console, length);
    if (result == SCFW_NOTHING_TO_DO)
        rest = scfw_at_least(rest, POLL_MS * ticks_per_ms(real_time));
    start_waiting(console, now, rest);
    scfw_end_work(console);
}

#endif
