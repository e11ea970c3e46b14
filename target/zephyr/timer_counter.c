/* Samples on the devicetree's "scfw,counter", with a dithered period. */
#include "glue.h"

#include <zephyr/drivers/counter.h>
#include <zephyr/kernel.h>

static const struct device *const counter = DEVICE_DT_GET(DT_CHOSEN(scfw_counter));

enum { ALARM_CHANNEL = 0 };

/* With alarms, the counter's value at the last sample. With a top value, that value. */
static uint32_t last_ticks;

static void schedule_sample(scfw_sampler *sampler);

/* Some counters have alarms, and the others a top value. */
static bool has_alarms(void) {
    return counter_get_num_of_channels(counter) > 0;
}

static uint32_t ticks_between(uint32_t earlier, uint32_t later) {
    uint32_t ticks = counter_is_counting_up(counter) ? later - earlier : earlier - later;
    uint32_t top = counter_get_top_value(counter);
    /* The counter has wrapped, and so has the subtraction. One turn of it puts that right. */
    if (ticks > top)
        ticks += top + 1;
    return ticks;
}

static void on_top(const struct device *device, void *sampler) {
    scfw_sample_interrupted(sampler, last_ticks);
    schedule_sample(sampler);
}

/* An alarm reports the counter's value, so the time in this handler is counted too. */
static void on_alarm(const struct device *device, uint8_t channel, uint32_t now, void *sampler) {
    uint32_t elapsed = ticks_between(last_ticks, now);
    last_ticks = now;
    scfw_sample_interrupted(sampler, elapsed);
    schedule_sample(sampler);
}

static void schedule_sample(scfw_sampler *sampler) {
    uint32_t ticks = scfw_next_period(sampler);
    if (!sampler->running)
        return;
    if (has_alarms()) {
        struct counter_alarm_cfg alarm = {
            .callback = on_alarm, .ticks = ticks, .user_data = sampler};
        counter_set_channel_alarm(counter, ALARM_CHANNEL, &alarm);
    } else {
        struct counter_top_cfg top = {.callback = on_top, .ticks = ticks, .user_data = sampler};
        last_ticks = ticks;
        counter_set_top_value(counter, &top);
    }
}

uint32_t scfw_timer_hz(void) {
    return device_is_ready(counter) ? counter_get_frequency(counter) : 0;
}

void scfw_timer_start(scfw_sampler *sampler, uint32_t period) {
    /* The dither adds up to a quarter, which still fits above two thirds. */
    uint32_t longest = counter_get_max_top_value(counter) / 3 * 2;
    scfw_start(sampler, MIN(period, longest), counter->name);
    counter_start(counter);
    counter_get_value(counter, &last_ticks);
    schedule_sample(sampler);
}

void scfw_timer_stop(scfw_sampler *sampler) {
    scfw_stop(sampler);
    if (has_alarms())
        counter_cancel_channel_alarm(counter, ALARM_CHANNEL);
    counter_stop(counter);
}
