/* Keeps time with a vendor's counter, and works around what their drivers do. */
#include "counter.h"

enum {
    /* A period is rounded to whole ticks. From this many on, the rate is within 5%. */
    SHORTEST_PERIOD = 10,
    /* The clock loses a turn if its interrupt is held up for half of one. This leaves 125 us, and
     * still takes 16 bits at 260 MHz. */
    MOST_TURNS_PER_SECOND = 4000,
    /* Each try doubles the delay, so the last outlasts a slow driver on a fast counter. */
    ALARM_TRIES = 8,
};

const char *scfw_counter_failure(scfw_counter_result result) {
    static const char *const failures[] = {
        [SCFW_COUNTER_WORKS] = "works",
        [SCFW_COUNTER_NOT_READY] = "is not ready; check its clock",
        [SCFW_COUNTER_TOO_SLOW] = "is too slow for this rate; lower the rate or its prescaler",
        [SCFW_COUNTER_TOO_FAST] = "wraps too often; raise its prescaler",
        [SCFW_COUNTER_DOES_NOT_START] = "does not start; choose another",
        [SCFW_COUNTER_CANNOT_BE_READ] = "cannot be read; choose another",
        [SCFW_COUNTER_REFUSES_ALARM] = "refuses an alarm; choose one that is not in use",
        [SCFW_COUNTER_MISSES_ALARMS] = "misses every alarm; choose another",
    };
    return failures[result];
}

/* The ticks since the counter last started again, whichever way it counts. */
static uint32_t position(const scfw_counter *counter) {
    uint32_t value = 0;
    counter->driver->read(&value);
    return counter->counts_up ? value : counter->driver->top() - value;
}

/* Stopping sets an RP2040's counter to 0. Its driver compares 32 bits of the alarm's time with all
 * 64 of the counter, and so finds every alarm missed from 71 minutes on. */
static int restart(scfw_counter *counter) {
    counter->driver->stop();
    int error = counter->driver->start();
    counter->last_position = position(counter);
    return error;
}

scfw_counter_result scfw_counter_start(scfw_counter *counter, uint32_t period) {
    counter->driver_error = 0;
    if (counter->hz == 0)
        return SCFW_COUNTER_NOT_READY;
    if (period < SHORTEST_PERIOD)
        return SCFW_COUNTER_TOO_SLOW;
    if (counter->largest_top < counter->hz / MOST_TURNS_PER_SECOND)
        return SCFW_COUNTER_TOO_FAST;

    counter->driver_error = restart(counter);
    if (counter->driver_error)
        return SCFW_COUNTER_DOES_NOT_START;
    /* After this, position() need not ask. */
    uint32_t value;
    counter->driver_error = counter->driver->read(&value);
    return counter->driver_error ? SCFW_COUNTER_CANNOT_BE_READ : SCFW_COUNTER_WORKS;
}

uint32_t scfw_counter_now(scfw_counter *counter) {
    uint32_t now = position(counter);
    if (now < counter->last_position)
        counter->clock += counter->driver->top() + 1;
    counter->clock += now - counter->last_position;
    counter->last_position = now;
    return counter->clock;
}

/* Half a turn leaves the other half for a late interrupt. ST's and Nordic's drivers notice that an
 * alarm has passed only if its delay is below that. */
uint32_t scfw_counter_longest_delay(const scfw_counter *counter) {
    uint32_t half = counter->largest_top / 2;
    return half > 1 ? half - 1 : 1;
}

/* Returns what the driver's last try did. */
static int try_alarms(const scfw_counter *counter, uint32_t delay) {
    uint32_t longest = scfw_counter_longest_delay(counter);
    for (unsigned tries = 0; tries < ALARM_TRIES; tries++) {
        int result = counter->driver->set_alarm(delay);
        if (result != SCFW_ALARM_MISSED)
            return result;
        delay = delay > longest / 2 ? longest : delay * 2;
    }
    return SCFW_ALARM_MISSED;
}

/* A new top value starts the counter again, so the clock first takes what it has counted. */
static int set_top(scfw_counter *counter, uint32_t delay) {
    scfw_counter_now(counter);
    counter->last_position = 0;
    return counter->driver->set_top(delay);
}

scfw_counter_result scfw_counter_set_alarm(scfw_counter *counter, uint32_t delay) {
    int result = counter->has_alarms ? try_alarms(counter, delay) : set_top(counter, delay);
    if (result == SCFW_ALARM_MISSED) {
        scfw_counter_now(counter);
        counter->driver_error = restart(counter);
        if (counter->driver_error)
            return SCFW_COUNTER_DOES_NOT_START;
        result = try_alarms(counter, delay);
    }
    if (result == SCFW_ALARM_MISSED)
        return SCFW_COUNTER_MISSES_ALARMS;
    counter->driver_error = result;
    return result ? SCFW_COUNTER_REFUSES_ALARM : SCFW_COUNTER_WORKS;
}

void scfw_counter_on_top(scfw_counter *counter) {
    counter->clock += counter->driver->top() + 1 - counter->last_position;
    counter->last_position = 0;
}
