/* The devicetree's "scfw,counter". Some counters have alarms, and the others only a top value at
 * which they interrupt and start again. */
#include "alarm.h"

#include <zephyr/drivers/counter.h>
#include <zephyr/kernel.h>

#define NODE DT_CHOSEN(scfw_counter)

BUILD_ASSERT(!DT_PROP_OR(NODE, zli, 0),
             "scfw,counter must not have the zli property: such interrupts bypass the sampler");

enum { ALARM_CHANNEL = 0 };

static const struct device *const counter = DEVICE_DT_GET(NODE);

/* The clock, which has 32 bits even if the counter has fewer, and the position when it was read. */
static uint32_t clock_ticks;
static uint32_t last_position;

static bool has_alarms(void) {
    return counter_get_num_of_channels(counter) > 0;
}

/* The ticks since the counter last started again, whichever way it counts. */
static uint32_t position(void) {
    uint32_t value = 0;
    counter_get_value(counter, &value);
    if (counter_is_counting_up(counter))
        return value;
    return counter_get_top_value(counter) - value;
}

scfw_alarm_properties scfw_alarm_describe(void) {
    if (!device_is_ready(counter))
        return (scfw_alarm_properties){.name = counter->name};
    /* Half a turn leaves the other half for a late sample, before the clock loses a turn. */
    return (scfw_alarm_properties){.name = counter->name,
                                   .hz = counter_get_frequency(counter),
                                   .longest_delay = counter_get_max_top_value(counter) / 2};
}

int scfw_alarm_start(void) {
    /* This sets a Raspberry Pi's counter to 0. Its driver refuses alarms after 71 minutes. */
    counter_stop(counter);
    int error = counter_start(counter);
    if (error && error != -EALREADY)
        return error;
    /* Without a value there is no clock. position() need not ask again. */
    uint32_t value;
    return counter_get_value(counter, &value);
}

void scfw_alarm_stop(void) {
    if (has_alarms())
        counter_cancel_channel_alarm(counter, ALARM_CHANNEL);
    counter_stop(counter);
}

uint32_t scfw_alarm_now(void) {
    uint32_t now = position();
    if (now < last_position)
        clock_ticks += counter_get_top_value(counter) + 1;
    clock_ticks += now - last_position;
    last_position = now;
    return clock_ticks;
}

static void on_alarm(const struct device *device, uint8_t channel, uint32_t now, void *unused) {
    scfw_on_alarm();
}

static void on_top(const struct device *device, void *unused) {
    clock_ticks += counter_get_top_value(counter) - last_position;
    last_position = 0;
    scfw_on_alarm();
}

int scfw_alarm_set(uint32_t delay) {
    if (has_alarms()) {
        struct counter_alarm_cfg alarm = {.callback = on_alarm, .ticks = delay};
        return counter_set_channel_alarm(counter, ALARM_CHANNEL, &alarm);
    }
    /* A new top value starts the counter again, so the clock takes what it has counted. */
    struct counter_top_cfg top = {.callback = on_top, .ticks = delay};
    scfw_alarm_now();
    last_position = 0;
    return counter_set_top_value(counter, &top);
}
