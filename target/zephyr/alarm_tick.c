/* The kernel's tick. The recording says so, since the samples then miss any work that starts on a
 * tick and ends before the next. */
#include "alarm.h"

#include <zephyr/kernel.h>

static void on_expiry(struct k_timer *timer) {
    scfw_on_alarm();
}

static K_TIMER_DEFINE(timer, on_expiry, NULL);

scfw_alarm_properties scfw_alarm_describe(void) {
    return (scfw_alarm_properties){
        .name = "kernel tick", .hz = CONFIG_SYS_CLOCK_TICKS_PER_SEC, .longest_delay = INT32_MAX};
}

int scfw_alarm_start(void) {
    return 0;
}

void scfw_alarm_stop(void) {
    k_timer_stop(&timer);
}

uint32_t scfw_alarm_now(void) {
    return sys_clock_tick_get_32();
}

int scfw_alarm_set(uint32_t delay) {
    k_timer_start(&timer, K_TICKS(delay), K_NO_WAIT);
    return 0;
}
