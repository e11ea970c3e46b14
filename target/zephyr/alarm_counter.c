/* The devicetree's "scfw,counter", as a driver for the core's counter. Its errors are
 * scfw_counter_result values. */
#include "../src/counter.h"
#include "alarm.h"
#include "glue.h"

#include <string.h>
#include <zephyr/drivers/counter.h>
#include <zephyr/kernel.h>

#define NODE DT_CHOSEN(scfw_counter)

BUILD_ASSERT(!DT_PROP_OR(NODE, zli, 0),
             "scfw,counter must not have the zli property: such interrupts bypass the sampler");

enum { ALARM_CHANNEL = 0 };

static const struct device *const device = DEVICE_DT_GET(NODE);
static scfw_counter counter;

static int start(void) {
    int error = counter_start(device);
    return error == -EALREADY ? 0 : error;
}

static void stop(void) {
    counter_stop(device);
}

static int read_value(uint32_t *value) {
    return counter_get_value(device, value);
}

static uint32_t read_top(void) {
    return counter_get_top_value(device);
}

static void on_alarm(const struct device *source, uint8_t channel, uint32_t now, void *unused) {
    scfw_on_alarm();
}

static int set_alarm(uint32_t delay) {
    struct counter_alarm_cfg alarm = {.callback = on_alarm, .ticks = delay};
    int error = counter_set_channel_alarm(device, ALARM_CHANNEL, &alarm);
    return error == -ETIME ? SCFW_ALARM_MISSED : error;
}

static void on_top(const struct device *source, void *unused) {
    scfw_counter_on_top(&counter);
    scfw_on_alarm();
}

static int set_top(uint32_t ticks) {
    struct counter_top_cfg top = {.callback = on_top, .ticks = ticks};
    return counter_set_top_value(device, &top);
}

static const scfw_counter_driver driver = {.start = start,
                                           .stop = stop,
                                           .read = read_value,
                                           .top = read_top,
                                           .set_alarm = set_alarm,
                                           .set_top = set_top};

scfw_alarm_properties scfw_alarm_describe(void) {
    /* Once every driver has had its turn, any rate lets a recording get as far as saying why. */
    if (!device_is_ready(device))
        return (scfw_alarm_properties){.name = device->name, .hz = k_is_pre_kernel() ? 0 : 1};
    counter.driver = &driver;
    counter.hz = counter_get_frequency(device);
    counter.largest_top = counter_get_max_top_value(device);
    counter.counts_up = counter_is_counting_up(device);
    counter.has_alarms = counter_get_num_of_channels(device) > 0;
    return (scfw_alarm_properties){.name = device->name,
                                   .hz = counter.hz,
                                   .longest_delay = scfw_counter_longest_delay(&counter)};
}

int scfw_alarm_start(void) {
    return scfw_counter_start(&counter, scfw_zephyr_console.sampler.period);
}

void scfw_alarm_stop(void) {
    if (!counter.driver)
        return;
    if (counter.has_alarms)
        counter_cancel_channel_alarm(device, ALARM_CHANNEL);
    stop();
}

uint32_t scfw_alarm_now(void) {
    return scfw_counter_now(&counter);
}

int scfw_alarm_set(uint32_t delay) {
    return scfw_counter_set_alarm(&counter, delay);
}

static void write_text(const char *text) {
    scfw_write(text, strlen(text));
}

void scfw_write_counter_error(int error) {
    char ending[sizeof " (error -2147483648)\n"] = "\n";
    if (counter.driver_error)
        snprintk(ending, sizeof ending, " (error %d)\n", counter.driver_error);
    write_text("scfw: error: scfw,counter ");
    write_text(scfw_counter_failure(error));
    write_text(ending);
}
