/* The sampler's timer: a clock, and an alarm that goes off once. The build picks one alarm_*.c. */
#ifndef SCFW_TARGET_ZEPHYR_ALARM_H
#define SCFW_TARGET_ZEPHYR_ALARM_H

#include <stdbool.h>
#include <stdint.h>

/* As IRQ_CONNECT takes it on Cortex-M. */
#define SCFW_HIGHEST_INTERRUPT_PRIORITY 0

typedef struct {
    const char *name;
    uint32_t hz;            /* 0 if the timer is not ready */
    uint32_t longest_delay; /* in ticks */
} scfw_alarm_properties;

scfw_alarm_properties scfw_alarm_describe(void);

/* Call the following with interrupts locked, or from scfw_on_alarm. With SMP they concern the
 * calling CPU's own alarm. Those that return an int give 0, or a counter's error. */
int scfw_alarm_start(void);
void scfw_alarm_stop(void);

/* In ticks, modulo 2^32. */
uint32_t scfw_alarm_now(void);

/* `delay` is in ticks from now, and at least 1. */
int scfw_alarm_set(uint32_t delay);

/* The timer's interrupt calls this. */
void scfw_on_alarm(void);

#endif
