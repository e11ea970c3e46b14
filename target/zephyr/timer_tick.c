/* Samples on the kernel's tick. The recording says so, since the samples then miss any work that
 * starts on a tick and ends before the next. */
#include "glue.h"

#include <zephyr/kernel.h>

/* A shorter period has too few whole ticks to dither. */
enum { SHORTEST_DITHERED = 16 };

static uint32_t last_tick;

/* k_timer_start adds a tick to a first timeout, for the one that has already begun. */
static k_timeout_t first_timeout(uint32_t ticks) {
    return K_TICKS(ticks - 1);
}

static void on_expiry(struct k_timer *timer) {
    uint32_t now = sys_clock_tick_get_32();
    scfw_sampler *sampler = k_timer_user_data_get(timer);
    if (sampler->period >= SHORTEST_DITHERED)
        k_timer_start(timer, first_timeout(scfw_next_period(sampler)), K_NO_WAIT);
    scfw_sample_interrupted(sampler, now - last_tick);
    last_tick = now;
}

static K_TIMER_DEFINE(timer, on_expiry, NULL);

uint32_t scfw_timer_hz(void) {
    return CONFIG_SYS_CLOCK_TICKS_PER_SEC;
}

void scfw_timer_start(scfw_sampler *sampler, uint32_t period) {
    scfw_start(sampler, period, "kernel tick");
    last_tick = sys_clock_tick_get_32();
    k_timer_user_data_set(&timer, sampler);
    k_timer_start(&timer, first_timeout(period), K_TICKS(period));
}

void scfw_timer_stop(scfw_sampler *sampler) {
    k_timer_stop(&timer);
    scfw_stop(sampler);
}
