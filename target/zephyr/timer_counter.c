/* Samples on the devicetree's "scfw,counter", with a dithered period. */
#include "glue.h"

#include <zephyr/drivers/counter.h>
#include <zephyr/kernel.h>

static const struct device *const counter = DEVICE_DT_GET(DT_CHOSEN(scfw_counter));
static uint32_t pending_ticks;

static void arm(scfw_sampler *sampler);

static void on_top(const struct device *device, void *sampler) {
    scfw_sample_interrupted(sampler, pending_ticks);
    arm(sampler);
}

static void on_alarm(const struct device *device, uint8_t channel, uint32_t now, void *sampler) {
    uint32_t since = now - pending_ticks;
    /* An alarm reports the counter's value, so the time in this handler is counted too. */
    if (!counter_is_counting_up(counter))
        since = -since;
    if (since > counter_get_top_value(counter))
        since += counter_get_top_value(counter) + 1;
    pending_ticks = now;
    scfw_sample_interrupted(sampler, since);
    arm(sampler);
}

/* Some counters have alarms, and the others a top value. */
static void arm(scfw_sampler *sampler) {
    uint32_t ticks = scfw_next_period(sampler);
    if (!sampler->running)
        return;
    if (counter_get_num_of_channels(counter)) {
        counter_set_channel_alarm(counter, 0,
                                  &(struct counter_alarm_cfg){
                                      .callback = on_alarm, .ticks = ticks, .user_data = sampler});
    } else {
        pending_ticks = ticks;
        counter_set_top_value(
            counter,
            &(struct counter_top_cfg){.ticks = ticks, .callback = on_top, .user_data = sampler});
    }
}

uint32_t scfw_timer_hz(void) {
    return device_is_ready(counter) ? counter_get_frequency(counter) : 0;
}

void scfw_timer_start(scfw_sampler *sampler, uint32_t period) {
    uint32_t longest = counter_get_max_top_value(counter) / 3 * 2;
    scfw_start(sampler, MIN(period, longest), counter->name);
    counter_start(counter);
    counter_get_value(counter, &pending_ticks);
    arm(sampler);
}

void scfw_timer_stop(scfw_sampler *sampler) {
    scfw_stop(sampler);
    if (counter_get_num_of_channels(counter))
        counter_cancel_channel_alarm(counter, 0);
    counter_stop(counter);
}
